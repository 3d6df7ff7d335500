package calendar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const largestFeed = 50 << 20

// Source is where a calendar is read from: an address, or else a file.
type Source struct{ Name, URL, Path string }

// Read returns a calendar's events in a span, and names those that cannot be read. No error has the address, which is the feed's password.
func (s Source) Read(ctx context.Context, from, to time.Time) (events []Event, unread []string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	body, err := s.open(ctx)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	} else if failed, ok := errors.AsType[*fs.PathError](err); ok { // An address may have been given as the path.
		err = fmt.Errorf("its file cannot be opened: %w", failed.Err)
	}
	if err != nil {
		return nil, nil, err
	}
	defer body.Close()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(body, unicode.BOMOverride(unicode.UTF8.NewDecoder())), largestFeed+1))
	if err != nil {
		return nil, nil, err
	}
	if len(content) > largestFeed {
		return nil, nil, fmt.Errorf("it is larger than the limit of %d MiB", largestFeed>>20)
	}
	feed, err := Parse(string(content), from.Location())
	if err != nil {
		return nil, nil, err
	}
	events, unread = feed.Between(from, to)
	for i := range events {
		events[i].Calendar = s.Name
	}
	return events, unread, nil
}

func (s Source) open(ctx context.Context) (io.ReadCloser, error) {
	if s.URL == "" {
		return os.Open(s.Path)
	}
	address, err := url.Parse(s.URL)
	if err != nil || !slices.Contains([]string{"http", "https", "webcal", "webcals"}, address.Scheme) {
		return nil, errors.New("its url must start with https:// or webcal://")
	}
	if strings.HasPrefix(address.Scheme, "webcal") {
		// The address is a password, so it goes in the clear only to this machine.
		isLocal := address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
		address.Scheme = map[bool]string{true: "http", false: "https"}[isLocal && address.Scheme == "webcal"]
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// Go would tell the next server the address in this header.
		if next.Header.Del("Referer"); len(via) >= 10 {
			return errors.New("its server redirects without end")
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("its server answers %d %s", response.StatusCode, http.StatusText(response.StatusCode)), response.Body.Close())
	}
	return response.Body, nil
}

// Mirror is the table calendar_events.
type Mirror struct{ Pool *pgxpool.Pool }

// Replace gives one calendar these events in place of all that it had.
func (m Mirror) Replace(ctx context.Context, name string, events []Event) error {
	return pgx.BeginFunc(ctx, m.Pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM public.calendar_events WHERE calendar = $1`, name); err != nil {
			return err
		}
		_, err := tx.CopyFrom(ctx, pgx.Identifier{"public", "calendar_events"}, []string{"calendar", "title", "location", "starts_at", "ends_at", "all_day", "busy"},
			pgx.CopyFromSlice(len(events), func(i int) ([]any, error) {
				e := events[i]
				return []any{name, e.Title, e.Location, e.Start, e.End, e.AllDay, e.Busy}, nil
			}))
		return err
	})
}

// Between returns the mirrored events of some calendars that lie in a span, in order and in the span's zone.
func (m Mirror) Between(ctx context.Context, names []string, from, to time.Time) ([]Event, error) {
	rows, _ := m.Pool.Query(ctx, `SELECT calendar, title, location, starts_at, ends_at, all_day, busy FROM public.calendar_events
		WHERE calendar = ANY($1) AND starts_at < $3 AND (ends_at > $2 OR starts_at >= $2) ORDER BY calendar, title`, names, from, to)
	events, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Event])
	for i, e := range events {
		events[i].Start, events[i].End = e.Start.In(from.Location()), e.End.In(from.Location())
	}
	Sort(events)
	return events, err
}
