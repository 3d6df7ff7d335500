package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"aerie/internal/agents/known"
	"aerie/internal/agents/preset"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/daily/asana"
	"aerie/internal/daily/calendar"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
	"aerie/internal/platform/fspath"
	"aerie/prompts"
)

const briefsFolder = "~/aerie-briefs"

// BriefsList is the list of jobs that is made for a new owner, with the one job morning-brief.
const BriefsList = "briefs:crons.yaml"

func (q Questions) brief(_ context.Context, settings *config.Settings) error {
	if settings.Schedule.File != "" {
		return nil
	}
	q.Say("\nAerie can send a morning brief. Its prompt and its schedule would be two new files in %s.", briefsFolder)
	written, err := q.Text("At what time, such as 7:30? Leave it empty for no brief", "")
	if err != nil || slices.Contains([]string{"", "n", "no"}, strings.ToLower(written)) {
		return cmp.Or(err, errDeclined)
	}
	at, ok := timeOfDay(written)
	if !ok {
		return change.Errorf(change.ErrInvalid, "%q is no time of day", written).Hintf("write it as 7:30")
	}
	dir, err := fspath.Expand(briefsFolder, ".")
	if err != nil {
		return err
	}
	prompt, _ := prompts.Files.ReadFile("morning-brief.md") // It is built in.
	jobs := fmt.Sprintf("crons:\n  - id: morning-brief\n    schedule: \"%d %d * * *\"\n    prompt: \"Run: briefs:morning-brief.md\"\n", at.Minute(), at.Hour())
	if earlier, err := os.ReadFile(filepath.Join(dir, "crons.yaml")); err == nil && string(earlier) != jobs {
		q.Say("%s/crons.yaml is there already, and stays as it is. For a brief at %s, it needs this job:\n%s", briefsFolder, at.Format("15:04"), jobs)
	}
	if err := errors.Join(create(filepath.Join(dir, "morning-brief.md"), prompt), create(filepath.Join(dir, "crons.yaml"), []byte(jobs))); err != nil {
		return err
	}
	if !slices.ContainsFunc(settings.Roots, func(r config.Root) bool { return r.Name == "briefs" }) {
		err = amend.Apply(q.Home, amend.Amendment{Roots: []config.Root{{Name: "briefs", Path: briefsFolder}}, Rules: preset.Lines([]known.Rule{
			{What: "The briefs' prompts, and their schedule.", Match: "briefs:*.md", Tier: change.Free, Label: "prompt", Watch: change.WatchNotify},
			{Match: "briefs:aw-projects.json", Tier: change.Free, Label: "aw", Watch: change.WatchNotify},
			{Match: BriefsList, Tier: change.Approval, Watch: change.WatchNotify},
		})})
	}
	if err != nil {
		return err
	}
	return amend.Set(q.Home, "schedule.file", strconv.Quote(BriefsList))
}

func timeOfDay(written string) (time.Time, bool) {
	written = strings.NewReplacer(" ", "", ".", ":").Replace(strings.ToLower(written))
	for _, form := range []string{"15:04", "15", "3:04pm", "3pm"} {
		if at, err := time.Parse(form, written); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

func (q Questions) asana(ctx context.Context, settings *config.Settings) error {
	if settings.Schedule.File == "" || settings.Asana != nil {
		return nil
	}
	token, err := q.Secret("For your tasks in the brief, paste an Asana personal access token, or leave it empty")
	if err != nil || token == "" {
		return cmp.Or(err, errDeclined)
	}
	client := asana.NewClient()
	client.Base, client.Token = cmp.Or(q.AsanaURL, config.AsanaURL), token
	gids, names, err := client.Workspaces(ctx)
	if err != nil {
		return change.Errorf(change.ErrUnavailable, "%v", err).Hintf("try again, or leave it empty")
	}
	choice := 0
	if len(gids) > 1 {
		if choice, err = q.Choose("Which workspace has your tasks?", 0, names...); err != nil {
			return err
		}
	}
	reference, err := q.keep("asana.token", token)
	if err != nil {
		return err
	}
	entry := fmt.Sprintf("token: %q, workspace: %q", string(reference), gids[choice])
	if q.AsanaURL != "" {
		entry += fmt.Sprintf(", url: %q", q.AsanaURL)
	}
	return amend.Set(q.Home, "asana", "{"+entry+"}")
}

func (q Questions) activity(_ context.Context, settings *config.Settings) error {
	if settings.Schedule.File == "" || settings.ActivityWatch != nil {
		return nil
	}
	runs, err := q.Confirm("Does ActivityWatch run on this machine, to say where your time went?", false)
	if !runs {
		return cmp.Or(err, errDeclined)
	}
	root, _, _ := strings.Cut(settings.Schedule.File, ":")
	return amend.Set(q.Home, "activitywatch", fmt.Sprintf(`{url: "http://localhost:5600", projects: "%s:aw-projects.json"}`, root))
}

func (q Questions) calendar(ctx context.Context, settings *config.Settings) error {
	if settings.Schedule.File == "" || len(settings.Calendars) > 0 {
		return nil
	}
	written, err := q.Secret("For your events in the brief, paste your calendar's private iCal address or the path of an .ics file, or leave it empty")
	if err != nil || written == "" {
		return cmp.Or(err, errDeclined)
	}
	source := calendar.Source{URL: written}
	if !strings.Contains(written, "://") {
		source = calendar.Source{Path: typedPath(written)}
	}
	events, _, err := source.Read(ctx, time.Now(), time.Now().AddDate(0, 0, 7))
	if err != nil {
		return change.Errorf(change.ErrUnavailable, "the calendar cannot be read: %v", err).Hintf("try again, or leave it empty")
	}
	q.Say("It has %s in the next seven days.", text.Count(len(events), "event"))
	if source.URL == "" {
		return amend.Set(q.Home, "calendars", fmt.Sprintf("[{name: calendar, path: %q}]", source.Path))
	}
	reference, err := q.keep("calendar.url", source.URL)
	if err != nil {
		return err
	}
	return amend.Set(q.Home, "calendars", fmt.Sprintf("[{name: calendar, url: %q}]", string(reference)))
}

// typedPath takes a path as a terminal writes one that is dropped on it, too.
func typedPath(written string) string {
	return fspath.Real(strings.ReplaceAll(strings.Trim(written, `"'`), `\ `, " "))
}

func (q Questions) notes(_ context.Context, settings *config.Settings) error {
	hasVault := slices.ContainsFunc(settings.Roots, func(r config.Root) bool { return r.Name == vaultRoot })
	if settings.Schedule.File == "" || len(settings.Notes.Tasks) > 0 {
		return nil
	}
	if hasVault {
		if wanted, err := q.Confirm("Put the checkboxes of your notes in the brief, as tasks?", true); !wanted {
			return cmp.Or(err, errDeclined)
		}
	} else if err := q.addVault(); err != nil {
		return err
	}
	return amend.Set(q.Home, "notes.tasks", `["`+vaultRoot+`:**/*.md"]`)
}

func (q Questions) addVault() error {
	written, err := q.Text("For the checkboxes of Markdown notes as tasks, give their folder, which agents can then read, or leave it empty", "")
	if err != nil || slices.Contains([]string{"", "n", "no"}, strings.ToLower(written)) {
		return cmp.Or(err, errDeclined)
	}
	dir := typedPath(written)
	if !fspath.IsFolder(dir) {
		return change.Errorf(change.ErrNotFound, "there is no folder %s", dir).Hintf("try again, or leave it empty")
	}
	return amend.Apply(q.Home, amend.Amendment{Roots: []config.Root{{Name: vaultRoot, Path: dir}}, Rules: preset.Lines([]known.Rule{vaultSettings})})
}
