package daily

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"
	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/daily/status"
)

// Status syncs, and then writes and returns the status page. A source that is down shows as stale, and stops nothing.
func (d *Daily) Status(ctx context.Context) (string, error) {
	syncing, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	_, _ = d.Sync(syncing)
	return d.WriteStatus(ctx)
}

func (d *Daily) statusTask(ctx context.Context) (string, error) {
	_, err := d.Status(ctx)
	return "Wrote " + d.Settings().Status.Path, err
}

// WriteStatus writes status.md from the tables as they are, and returns its text.
// After an error the old page is in place, and the text is there if it could be made.
func (d *Daily) WriteStatus(ctx context.Context) (string, error) {
	page, _, err := d.WriteStatusFor(ctx, "")
	return page, err
}

// WriteStatusFor is WriteStatus with what has changed since one job's last brief. posted makes a brief that was
// written from the page the one that the job's next starts from.
func (d *Daily) WriteStatusFor(ctx context.Context, job string) (page string, posted func(ctx context.Context, answer string) error, err error) {
	if page, posted, err = d.renderStatus(ctx, job); err == nil {
		err = d.save(page)
	}
	return page, posted, err
}

func (d *Daily) save(page string) (err error) {
	file := d.Settings().Status.Path
	if err = os.MkdirAll(filepath.Dir(file), 0o700); err == nil {
		err = renameio.WriteFile(file, []byte(page), 0o600, renameio.WithTempDir(filepath.Dir(file)))
	}
	if err != nil {
		return change.Errorf(change.ErrUnavailable, "%s cannot be written: %v", file, err).Hintf("make its folder writable, or set status.path in aerie.yaml and run aerie reload")
	}
	return nil
}

// RenderStatus returns the status page, and writes nothing.
func (d *Daily) RenderStatus(ctx context.Context) (string, error) {
	page, _, err := d.renderStatus(ctx, "")
	return page, err
}

func (d *Daily) renderStatus(ctx context.Context, job string) (_ string, posted func(context.Context, string) error, _ error) {
	page := d.statusPage()
	lead := func(section status.Section, failure error) {
		if failure != nil {
			section.Failure = text.Mask(failure.Error())
		}
		page.Leading = append(page.Leading, section)
	}
	if len(d.Settings().Calendars) > 0 {
		lead(d.calendarSection(ctx))
	}
	since, unknown := d.since(ctx, job)
	lead(since.Section, unknown)
	page.AgentJobs = d.AgentJobs(ctx)
	rendered, err := page.Render(ctx, d.signals(ctx))
	return rendered, func(ctx context.Context, answer string) error {
		if unknown != nil { // The next brief starts from the one before.
			return nil //nolint:nilerr // The page has said why.
		}
		return d.remember(ctx, job, since, answer)
	}, err
}

func (d *Daily) statusPage() status.Page {
	settings := d.Settings()
	page := status.Page{Reader: d.DB.Reader, Now: d.Now().In(settings.Location), Pending: d.Gate.Pending}
	for _, source := range d.sources(settings) {
		page.Sources = append(page.Sources, source.row)
	}
	return page
}

// signals reads the owner's, by name. What cannot be read becomes a signal that fails.
func (d *Daily) signals(ctx context.Context) (signals []status.Signal) {
	place := d.Settings().Status.Signals
	if place == "" {
		return nil
	}
	var entries []os.DirEntry
	folder, err := d.Files.Locate(place)
	if err == nil {
		entries, err = os.ReadDir(folder.File)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return []status.Signal{{Name: place, Err: fmt.Errorf("%w; correct status.signals in aerie.yaml, and run aerie reload", err)}}
	}
	for _, entry := range entries {
		if entry.IsDir() || !status.IsSignal(entry.Name()) {
			continue
		}
		file, err := d.Gate.Approved.InForce(ctx, path.Join(place, entry.Name()))
		if err == nil && !file.Exists {
			err = errors.New("it is not UTF-8 text, or has not been approved; propose it again")
		}
		signals = append(signals, status.Signal{Name: entry.Name(), Source: file.Text, Err: err})
	}
	return signals
}

func (d *Daily) checkSignal(ctx context.Context, f change.Subject) change.Report {
	if f.Rehearsed {
		return change.Report{}
	}
	return d.trySignal(ctx, nil, f.FileChange)
}

// trySignal runs a file that is a signal, on the database of a rehearsal or, with none, on the live one.
func (d *Daily) trySignal(ctx context.Context, rehearsal *pgx.ConnConfig, f change.FileChange) change.Report {
	place := d.Settings().Status.Signals
	if place == "" || !f.After.Exists {
		return change.Report{}
	}
	for _, spelling := range f.Path.Spellings() {
		name := filepath.Base(spelling)
		if !status.IsSignal(name) {
			continue
		}
		if folder, err := d.Files.Locate(place); err == nil && slices.Contains(folder.Spellings(), filepath.Dir(spelling)) {
			page := d.statusPage()
			page.Rehearsal = rehearsal
			return page.Try(ctx, status.Signal{Name: name, Source: f.After.Text})
		}
	}
	return change.Report{}
}
