package tool

import (
	"cmp"
	"context"
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/feature"
	"aerie/internal/platform/layout"
)

// Why is the arguments that every proposal has.
type Why struct {
	Reason   string `json:"reason" jsonschema:"Why, in a sentence that the owner reads beside the diff"`
	Replaces int64  `json:"replaces,omitempty" jsonschema:"The number of your pending proposal that this one revises"`
	Then     string `json:"then,omitempty" jsonschema:"Only if you must go on after the yes: with what"`
}

func (s Set) propose(ctx context.Context, title string, why Why, req change.Request) (string, error) {
	req.Title, req.Reason, req.Replaces, req.Origin = title, why.Reason, s.turn.latest(why.Replaces), s.From
	if err := s.mayTakeBack(ctx, req.Replaces); err != nil {
		return "", err
	}
	p, fresh, err := s.file(ctx, req)
	if err != nil && (p.ID == 0 || p.State.Open()) {
		return "", err
	}
	said := feature.Summary(p)
	if !fresh {
		said = "The same change was proposed already.\n" + said
	} else if p.State == change.Pending && p.Kind == change.KindSet && s.turn.current() == p.ID {
		said += "All the files above are in this one proposal, even one that was refused or had another number a moment ago. Do not propose them again.\n"
	}
	return text.Clip(said+sections(p), feature.PageBytes), nil
}

func (s Set) proposeFile(ctx context.Context, title string, why Why, e change.Edit) (string, error) {
	return s.propose(ctx, title, why, change.Request{Kind: change.KindSet, Edits: []change.Edit{e}})
}

// rewrite proposes what to makes of a file, on the bytes that it was given.
func (s Set) rewrite(ctx context.Context, place, title string, why Why, to func(string) (string, error)) (string, error) {
	files, err := s.reach(ctx)
	if err != nil {
		return "", err
	}
	path, file, err := files.load(place)
	if err != nil {
		return "", err
	}
	soFar, err := s.soFar(ctx, why, path, file)
	if err != nil {
		return "", err
	}
	content, err := to(soFar.Text)
	if err != nil {
		return "", change.Errorf(change.ErrInvalid, "nothing can be added to %s: %s", path.Name, text.Mask(err.Error())).Hintf("read the file, and change it with propose_edit")
	}
	return s.proposeFile(ctx, text.Clip(title, change.MaxTitle), why, change.Edit{Path: path.Spellings()[0], Content: &content, Base: file.Digest()})
}

// Change is the arguments of a change to one file.
type Change struct {
	Path       string  `json:"path" jsonschema:"The file, as root:relative/path, or relative to the current repository"`
	Content    *string `json:"content,omitempty" jsonschema:"All that the file is to hold"`
	Old        *string `json:"old,omitempty" jsonschema:"Text that occurs exactly once in the file"`
	New        *string `json:"new,omitempty" jsonschema:"What replaces old. Empty removes it"`
	Append     *string `json:"append,omitempty" jsonschema:"Lines to add at the end"`
	Delete     bool    `json:"delete,omitempty" jsonschema:"Delete the file or folder"`
	MoveTo     string  `json:"move_to,omitempty" jsonschema:"Move the file or folder to this root:relative/path"`
	Base64     string  `json:"base64,omitempty" jsonschema:"content, for a file that is not text"`
	Executable *bool   `json:"executable,omitempty" jsonschema:"Set or clear the run bit"`
}

func (c Change) edit() (e change.Edit, err error) {
	e = change.Edit{Path: c.Path, Content: c.Content, Old: c.Old, New: c.New, Append: c.Append, Delete: c.Delete, MoveTo: c.MoveTo, Executable: c.Executable}
	if c.Base64 != "" {
		if e.Bytes, err = base64.StdEncoding.DecodeString(c.Base64); err != nil {
			return e, change.Errorf(change.ErrInvalid, "the base64 of %s is damaged: %v", c.Path, err).Hintf("encode the whole file again")
		}
	}
	return e, nil
}

type editArguments struct {
	Change
	Title string `json:"title" jsonschema:"What it does, in a few words: the commit's subject"`
	Why
}

func (s Set) proposeEdit(ctx context.Context, in editArguments) (string, error) {
	e, err := in.edit()
	if err != nil {
		return "", err
	}
	return s.edit(ctx, in.Title, in.Why, e)
}

type personalityArguments struct {
	File  string `json:"file" jsonschema:"SOUL.md, AGENTS.md or USER.md"`
	Old   string `json:"old_string,omitempty" jsonschema:"Text that occurs exactly once. Leave it out to append"`
	New   string `json:"new_string" jsonschema:"What replaces old_string, or is appended"`
	Title string `json:"title,omitempty" jsonschema:"What changes, in a few words"`
	Why
}

func (s Set) editPersonality(ctx context.Context, in personalityArguments) (string, error) {
	name := strings.TrimSuffix(strings.ToUpper(in.File), ".MD") + ".md"
	if !slices.Contains([]string{"SOUL.md", "AGENTS.md", "USER.md"}, name) {
		return "", change.Errorf(change.ErrInvalid, "%q is no personality file", in.File).Hintf("name SOUL.md, AGENTS.md or USER.md, or use propose_edit")
	}
	e := change.Edit{Path: s.Settings().Agent.Personality(name), Append: &in.New}
	if e.Path == "" {
		return "", unset("agent.soul")
	}
	if in.Old != "" {
		e.Old, e.New, e.Append = &in.Old, &in.New, nil
	}
	what := "add “" + strings.TrimSpace(in.New) + "”"
	if in.Old != "" && strings.TrimSpace(in.New) == "" {
		what = "drop “" + strings.TrimSpace(in.Old) + "”"
	} else if in.Old != "" {
		what = "say “" + strings.TrimSpace(in.New) + "”"
	}
	return s.edit(ctx, text.Line(name+": "+cmp.Or(strings.TrimSpace(in.Title), what), 72), in.Why, e)
}

func unset(key string) error {
	return change.Errorf(change.ErrInvalid, "%s is not set, so there is no file to change", key).Hintf("ask the owner to set it in aerie.yaml")
}

type signalArguments struct {
	Name     string `json:"name" jsonschema:"The file's name, such as finished-this-week. An existing one is replaced"`
	Title    string `json:"title" jsonschema:"The section's heading"`
	SQL      string `json:"sql" jsonschema:"One read-only query"`
	Template string `json:"template" jsonschema:"A Go text/template over .Rows, by column name: {{range .Rows}}- {{.name}}\n{{else}}Nothing.{{end}}"`
	Why
}

var signalName = text.LazyRegexp(`^[\pL\pN][\pL\pN_.-]*$`)

func (s Set) proposeSignal(ctx context.Context, in signalArguments) (string, error) {
	folder, name := s.Settings().Status.Signals, strings.TrimSuffix(in.Name, ".yaml")
	if folder == "" {
		return "", unset("status.signals")
	}
	if !signalName().MatchString(name) {
		return "", change.Errorf(change.ErrInvalid, "%q cannot name a signal", in.Name).Hintf("use letters, digits and dashes, as in finished-this-week")
	}
	place := filepath.Join(folder, name+".yaml")
	if strings.HasSuffix(folder, ":") {
		place = folder + name + ".yaml"
	}
	content := layout.Snippet(layout.YAML, nil, mapping([]field{{"title", in.Title}, {"sql", in.SQL}, {"template", in.Template}}))
	return s.edit(ctx, text.Clip("show "+in.Title+" in the status", change.MaxTitle), in.Why, change.Edit{Path: place, Content: &content})
}

type scriptArguments struct {
	Title string `json:"title" jsonschema:"What it does, in a few words"`
	SQL   string `json:"sql" jsonschema:"The script, without BEGIN or COMMIT"`
	Down  string `json:"down,omitempty" jsonschema:"The script that takes it back. Without it there is no undo"`
	Why
}

func (s Set) proposeSQL(ctx context.Context, in scriptArguments) (string, error) {
	return s.propose(ctx, in.Title, in.Why, change.Request{Kind: change.KindSet, SQL: in.SQL, Down: in.Down})
}

type setArguments struct {
	Title string   `json:"title" jsonschema:"What it does, in a few words: the commits' subject"`
	Edits []Change `json:"edits,omitempty" jsonschema:"Changes to files in any roots, each in exactly one way"`
	SQL   string   `json:"sql,omitempty" jsonschema:"A script, without BEGIN or COMMIT"`
	Down  string   `json:"down,omitempty" jsonschema:"The script that takes sql back"`
	Why
}

func (s Set) proposeSet(ctx context.Context, in setArguments) (string, error) {
	reach, err := s.reach(ctx)
	if err != nil {
		return "", err
	}
	req := change.Request{Kind: change.KindSet, SQL: in.SQL, Down: in.Down}
	for _, c := range in.Edits {
		e, err := c.edit()
		if err == nil {
			e, _, err = s.realEdit(ctx, reach, in.Why, e)
		}
		if err != nil {
			return "", err
		}
		if e.Base != "" && slices.ContainsFunc(req.Edits, func(earlier change.Edit) bool { return earlier.Path == e.Path }) && e.Content != nil {
			return "", change.Errorf(change.ErrInvalid, "%s holds a credential, so a set can have only one edit of it", c.Path).Hintf("join its edits into one")
		}
		req.Edits = append(req.Edits, e)
	}
	return s.propose(ctx, in.Title, in.Why, req)
}
