package known

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"aerie/internal/gate/intercept"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/layout"
)

type openclawCall struct {
	Action  string  `json:"action"`
	Path    string  `json:"path"`
	Content *string `json:"content"`
	Edits   []struct {
		Old *string `json:"oldText"`
		New *string `json:"newText"`
	} `json:"edits"`
	Patch string `json:"input"`
}

// attachment has each field in which a message can name a file.
type attachment struct {
	Media       string       `json:"media"`
	MediaURL    string       `json:"mediaUrl"`
	MediaURLs   []string     `json:"mediaUrls"`
	Path        string       `json:"path"`
	FilePath    string       `json:"filePath"`
	FileURL     string       `json:"fileUrl"`
	Image       string       `json:"image"`
	URL         string       `json:"url"`
	Attachments []attachment `json:"attachments"`
}

// openclawPath reads a path as its tools do, which also take @path and a file's URL, and drop a tag that some models leave at the end.
func openclawPath(written string) string {
	if path, tail, ok := strings.Cut(written, "</arg_value>>"); ok && strings.Trim(tail, ">") == "" {
		written = path
	}
	written = strings.TrimPrefix(written, "@")
	if address, err := url.Parse(written); err == nil && address.Scheme == "file" {
		return address.Path
	}
	return written
}

func openclawRead(_ Call, in openclawCall) ([]Access, error) {
	return []Access{{Path: openclawPath(in.Path), Reads: true}}, nil
}

func openclawFetchFolder(_ Call, in openclawCall) ([]Access, error) {
	return []Access{searches(in.Path)}, nil
}

func openclawSend(_ Call, in attachment) (all []Access, _ error) {
	var files []string
	for _, a := range append([]attachment{in}, in.Attachments...) {
		files = slices.Concat(files, a.MediaURLs, []string{a.Media, a.MediaURL, a.Path, a.FilePath, a.FileURL, a.Image, a.URL})
	}
	for _, file := range files {
		if file = openclawPath(strings.TrimSpace(file)); file != "" && !strings.Contains(file, "://") && !strings.HasPrefix(file, "data:") {
			all = append(all, Access{Path: file, Reads: true})
		}
	}
	return all, nil
}

func openclawWrite(_ Call, in openclawCall) ([]Access, error) {
	return []Access{writes(openclawPath(in.Path), content(in.Content))}, nil
}

func openclawEdit(_ Call, in openclawCall) ([]Access, error) {
	var edits []intercept.LooseEdit
	for _, e := range in.Edits {
		edits = append(edits, replacement{Old: e.Old, New: e.New}.loosely())
	}
	return []Access{writes(openclawPath(in.Path), edits...)}, nil
}

func openclawPatch(call Call, in openclawCall) ([]Access, error) {
	return parsePatch(call, in.Patch, openclawPath)
}

// openclawUpload writes to a paired machine, which may be this one.
func openclawUpload(_ Call, in openclawCall) ([]Access, error) {
	return []Access{cannotFile(in.Path, "use the write tool")}, nil
}

// openclawPlugins and openclawSetup change the settings in ways that no diff can foretell.
func openclawPlugins(call Call, in openclawCall) ([]Access, error) {
	if slices.Contains([]string{"list", "inspect", "search", "reload"}, in.Action) {
		return nil, nil
	}
	return openclawSetup(call)
}

func openclawGateway(_ Call, in openclawCall) ([]Access, error) {
	if in.Action != "update.run" {
		return nil, nil
	}
	return []Access{{Updates: true}}, nil
}

func openclawSetup(call Call) ([]Access, error) {
	return []Access{cannotFile(filepath.Join(call.Place.Dir, openclawFile), "change that file with the edit tool, or ask the owner to run the openclaw command")}, nil
}

type workshopCall struct {
	Action      string  `json:"action"`
	Name        string  `json:"name"`
	Skill       string  `json:"skill_name"`
	Description string  `json:"description"`
	Content     string  `json:"proposal_content"`
	Old         string  `json:"old_string"`
	New         *string `json:"new_string"`
	Files       []struct {
		Path    string  `json:"path"`
		Content *string `json:"content"`
	} `json:"support_files"`
}

// openclawSkill proposes a draft at once, since the agent could apply its own draft unasked.
func openclawSkill(call Call, in workshopCall) ([]Access, error) {
	name := strings.Trim(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(cmp.Or(in.Skill, in.Name)), "-"), "-")
	dir := filepath.Join(call.Place.Dir, "agents", filepath.Base(cmp.Or(call.Profile, "main")), "agent", "workshop-skills", cmp.Or(name, "any"))
	file := filepath.Join(dir, "SKILL.md")
	switch {
	case name != "" && (in.Action == "read" || in.Action == "prepare_patch"):
		return []Access{{Path: file, Reads: true}}, nil
	case slices.Contains([]string{"prepare_patch", "read", "list", "inspect", "evaluate", "reject", "quarantine", "history"}, in.Action):
		return nil, nil
	case name == "" || !slices.Contains([]string{"create", "update", "patch"}, in.Action):
		return []Access{cannotFile(file, "give the skill's name and its whole text with the action create or update, which the owner then decides")}, nil
	case in.Action == "patch" && in.Old == "":
		return []Access{rewrites(call, file, func(before string) ([]intercept.LooseEdit, error) {
			if before == "" {
				return nil, fmt.Errorf("the workshop has no skill %s", name)
			}
			return []intercept.LooseEdit{{Edit: intercept.Edit{Append: in.New}}}, nil
		})}, nil
	case in.Action == "patch":
		return []Access{writes(file, intercept.LooseEdit{Edit: intercept.Edit{Old: &in.Old, New: in.New}})}, nil
	}
	all := []Access{rewrites(call, file, func(before string) ([]intercept.LooseEdit, error) {
		after, err := in.skillText(name, before, fspath.Exists(file))
		return []intercept.LooseEdit{content(&after)}, err
	})}
	for _, support := range in.Files {
		if !filepath.IsLocal(support.Path) {
			return nil, fmt.Errorf("%s is not inside the skill's folder", support.Path)
		}
		access := writes(filepath.Join(dir, support.Path), content(support.Content))
		access.Together = true
		all = append(all, access)
	}
	return all, nil
}

// skillText returns the whole SKILL.md. Front matter that the call leaves out is kept from the earlier text.
func (in workshopCall) skillText(name, before string, installed bool) (string, error) {
	split := func(skill string) (front, body string) {
		if m := regexp.MustCompile(`(?s)^---\r?\n(.*?\n)---\r?\n(.*)`).FindStringSubmatch(skill); m != nil {
			return m[1], m[2]
		}
		return "", skill
	}
	earlier, _ := split(before)
	written, body := split(in.Content)
	front, err := layout.Parse(layout.YAML, cmp.Or(written, earlier))
	if err != nil {
		return "", fmt.Errorf("its front matter cannot be read: %w", err)
	}
	description := cmp.Or(in.Description, front.Text(layout.Path{"description"}))
	switch {
	case (in.Action == "create" && installed) || (in.Action == "update" && before == ""):
		return "", errors.New("use create for a new skill, and update for one that the workshop has")
	case description == "" || strings.TrimSpace(body) == "":
		return "", errors.New("it needs a description and proposal_content")
	}
	err = errors.Join(front.Set(layout.Path{"name"}, name), front.Set(layout.Path{"description"}, description))
	return "---\n" + front.String() + "---\n\n" + strings.TrimSpace(body) + "\n", err
}
