package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"aerie/internal/change"
	"aerie/internal/daily/corrections"
	"aerie/internal/daily/status"
	"aerie/internal/gate"
	"aerie/internal/server/api"
)

// WriteStatus writes status.md from the tables as they are, and returns its text.
// After an error the old page is in place, and the text is there if it could be made.
func (s *Service) WriteStatus(ctx context.Context) (string, error) {
	page, err := s.renderStatus(ctx)
	if err != nil {
		return "", err
	}
	file := s.settings.Load().Status.Path
	if err = os.MkdirAll(filepath.Dir(file), 0o700); err == nil {
		err = renameio.WriteFile(file, []byte(page), 0o600, renameio.WithTempDir(filepath.Dir(file)))
	}
	if err != nil {
		return page, change.Errorf(change.ErrUnavailable, "%s cannot be written: %v", file, err).Hintf("make its folder writable, or set status.path in aerie.yaml")
	}
	return page, nil
}

func (s *Service) renderStatus(ctx context.Context) (string, error) {
	return s.statusPage().Render(ctx, s.signals(ctx))
}

func (s *Service) statusPage() status.Page {
	settings := s.settings.Load()
	page := status.Page{Reader: s.db.Reader, Now: s.Now().In(settings.Location), Pending: s.Gate.Pending}
	if settings.Asana != nil {
		page.Sources = append(page.Sources, "asana")
	}
	if settings.ActivityWatch != nil {
		page.Sources = append(page.Sources, "activitywatch")
	}
	return page
}

// signals reads the owner's, by name. What cannot be read becomes a signal that fails.
func (s *Service) signals(ctx context.Context) (signals []status.Signal) {
	place := s.settings.Load().Status.Signals
	if place == "" {
		return nil
	}
	var entries []os.DirEntry
	folder, err := s.files.Locate(place)
	if err == nil {
		entries, err = os.ReadDir(folder.File)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return []status.Signal{{Name: place, Err: fmt.Errorf("%w; check status.signals in aerie.yaml", err)}}
	}
	for _, entry := range entries {
		if entry.IsDir() || !status.IsSignal(entry.Name()) {
			continue
		}
		file, err := s.approved(ctx, path.Join(place, entry.Name()))
		if err == nil && !file.Exists {
			err = errors.New("it is not UTF-8 text, or has not been approved; propose it again")
		}
		signals = append(signals, status.Signal{Name: entry.Name(), Source: file.Text, Err: err})
	}
	return signals
}

func (s *Service) statusChecks() []gate.Check { return []gate.Check{s.checkSignal} }

func (s *Service) checkSignal(ctx context.Context, f change.Subject) change.Report {
	place := s.settings.Load().Status.Signals
	if place == "" || !f.After.Exists {
		return change.Report{}
	}
	for _, spelling := range f.Path.Spellings() {
		name := filepath.Base(spelling)
		if !status.IsSignal(name) {
			continue
		}
		if folder, err := s.files.Locate(place); err == nil && slices.Contains(folder.Spellings(), filepath.Dir(spelling)) {
			return s.statusPage().Try(ctx, status.Signal{Name: name, Source: f.After.Text})
		}
	}
	return change.Report{}
}

// seedSample gives a new sample home its tasks and activity.
func (s *Service) seedSample(ctx context.Context) error {
	if _, err := os.Stat(s.Home.Waiting()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := status.Seed(ctx, s.db.SQL, s.localNow()); err != nil {
		s.Log.WarnContext(ctx, "the sample starts with empty tables", "err", err)
	}
	return nil
}

func (s *Service) daily() api.Daily {
	log := &corrections.Log{Pool: s.db.SQL, Zone: s.zone}
	return api.Daily{
		Status: func(ctx context.Context) (api.StatusPage, error) {
			page, err := s.Status(ctx)
			return api.StatusPage{Path: s.settings.Load().Status.Path, Text: page}, err
		},
		Correct: func(ctx context.Context, c corrections.Correction) (corrections.Row, error) {
			return log.Add(ctx, c, s.Now())
		},
	}
}
