package activity

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// The types of bucket.
const (
	windows  = "currentwindow"
	presence = "afkstatus"
	tabs     = "web.tab.current"
	editors  = "app.editor.activity"
)

const largestReply = 256 << 20

// Server is an ActivityWatch. URL is without /api/0, and with an empty Key none is sent.
type Server struct{ URL, Key string }

var client = func() *retryablehttp.Client {
	c := retryablehttp.NewClient()
	c.Logger, c.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	c.RetryMax, c.RetryWaitMin = 2, 50*time.Millisecond
	return c
}()

// get quotes nothing of an answer in its errors, since window titles are private.
func get[T any](ctx context.Context, server Server, path string) (reply T, err error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/api/0"+path, nil)
	var response *http.Response
	if err == nil {
		if server.Key != "" {
			request.Header.Set("Authorization", "Bearer "+server.Key)
		}
		response, err = client.Do(request)
	}
	if response != nil {
		defer response.Body.Close()
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	switch {
	case err != nil:
		return reply, fmt.Errorf("the server cannot be reached (%w); start ActivityWatch, or correct activitywatch.url", err)
	case response.StatusCode == http.StatusUnauthorized:
		return reply, errors.New("the server answered 401; set activitywatch.key to the api_key in its config.toml")
	case response.StatusCode != http.StatusOK:
		return reply, fmt.Errorf("the server answered %d; restart ActivityWatch, or correct activitywatch.url", response.StatusCode)
	case json.NewDecoder(io.LimitReader(response.Body, largestReply)).Decode(&reply) != nil:
		return reply, errors.New("the answer is cut short, or is not ActivityWatch's JSON; check activitywatch.url")
	}
	return reply, nil
}

type bucket struct{ Type, Hostname string }

// watchers are a server's buckets, by id.
type watchers struct {
	server  Server
	buckets map[string]bucket
	// machines are those that record both windows and presence.
	machines []string
}

func (s Server) watchers(ctx context.Context) (*watchers, error) {
	buckets, err := get[map[string]bucket](ctx, s, "/buckets/")
	if err != nil {
		return nil, err
	}
	w := &watchers{server: s, buckets: buckets}
	all := slices.Collect(maps.Values(buckets))
	for _, b := range all {
		if b.Type == windows && slices.Contains(all, bucket{presence, b.Hostname}) && !slices.Contains(w.machines, b.Hostname) {
			w.machines = append(w.machines, b.Hostname)
		}
	}
	if slices.Sort(w.machines); len(w.machines) == 0 {
		return nil, errors.New("no machine has both a window and an AFK bucket; start aw-watcher-window and aw-watcher-afk")
	}
	return w, nil
}

// events joins the buckets of one type, of one machine or, for "", of all.
func (w *watchers) events(ctx context.Context, kind, machine string, start, end time.Time) (timeline, error) {
	// The margin shows the far side of a gap that lies across either end.
	query := url.Values{
		"start": {start.Add(-2 * longestGap).UTC().Format(time.RFC3339)},
		"end":   {end.Add(2 * longestGap).UTC().Format(time.RFC3339)},
	}
	type event struct {
		Timestamp time.Time
		Duration  float64
		Data      object
	}
	var spans []span
	for _, id := range slices.Sorted(maps.Keys(w.buckets)) {
		if b := w.buckets[id]; b.Type != kind || (machine != "" && b.Hostname != machine) {
			continue
		}
		events, err := get[[]event](ctx, w.server, "/buckets/"+url.PathEscape(id)+"/events?"+query.Encode())
		if err != nil {
			return nil, fmt.Errorf("read the bucket %.80q: %w", id, err)
		}
		for _, e := range events {
			length := time.Duration(max(e.Duration, 0) * float64(time.Second))
			spans = append(spans, span{start: e.Timestamp, end: e.Timestamp.Add(length), audible: string(e.Data["audible"]) == "true", data: e.Data.data()})
		}
	}
	return flatten(closeGaps(spans)), nil
}

// active returns the windows that were in use between start and end, with each instant counted
// once. One that shows an audible tab is in use, if no other is. recorded is false if the server
// has no window at all for that time.
func (w *watchers) active(ctx context.Context, start, end time.Time) (active timeline, recorded bool, err error) {
	var used []span
	var screens []timeline
	for _, machine := range w.machines {
		shown, err := w.events(ctx, windows, machine, start, end)
		if err != nil {
			return nil, false, err
		}
		if len(shown.within(start, end)) == 0 {
			continue
		}
		screens = append(screens, shown)
		states, err := w.events(ctx, presence, machine, start, end)
		if err != nil {
			return nil, false, err
		}
		for _, state := range states {
			if state.data["status"] == "not-afk" {
				used = append(used, shown.within(state.start, state.end)...)
			}
		}
	}
	if len(screens) == 0 {
		return nil, false, nil
	}
	// A browser's bucket often has no hostname, so these are matched by title alone.
	browsed, err := w.events(ctx, tabs, "", start, end)
	if err != nil {
		return nil, false, err
	}
	edited, err := w.events(ctx, editors, "", start, end)
	if err != nil {
		return nil, false, err
	}
	active = flatten(used).detailed(browsed)
	playing := slices.DeleteFunc(slices.Clone(browsed), span.silent)
	for _, shown := range screens {
		active = active.filledFrom(slices.DeleteFunc(shown.detailed(playing), span.silent))
	}
	return active.within(start, end).detailed(edited), true, nil
}

// detailed adds a tab's address, or an editor's file and project, to a window whose title
// names that tab or file. Their watchers also report while another program is in front.
func (t timeline) detailed(details timeline) timeline {
	spans := slices.Clone(t)
	for _, window := range t {
		for _, d := range details.within(window.start, window.end) {
			name := d.data["title"]
			if file := d.data["file"]; file != "" {
				name = file[strings.LastIndexAny(file, `/\`)+1:]
			}
			if name != "" && strings.Contains(window.data["title"], name) {
				d.data = maps.Clone(d.data)
				maps.Copy(d.data, window.data)
				spans = append(spans, d)
			}
		}
	}
	return flatten(spans)
}
