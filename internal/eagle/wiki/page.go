package wiki

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change"
	"aerie/internal/model"
)

type write struct {
	Path    string `json:"path" jsonschema:"The page, such as vault:wiki/garden.md"`
	Content string `json:"content" jsonschema:"The whole page: YAML front matter with title and sources, then Markdown with [[links]]"`
}

func (in *Ingest) tool() model.Tool {
	return model.NewTool("write_page", "Create a wiki page, or replace all of one. It is applied at once.", false, func(ctx context.Context, w write) (string, error) {
		name, err := in.page(w.Path)
		if err != nil {
			return "", err
		}
		if err := in.write(ctx, name, w.Content); err != nil {
			in.unwritten[name] = err
			return "", err
		}
		delete(in.unwritten, name)
		return name + " holds that now.", nil
	})
}

// page returns the name of the file that written leads to, if that is the task's to write.
func (in *Ingest) page(written string) (string, error) {
	at, err := in.Locate(written)
	if err != nil {
		return "", err
	}
	rel, inVault := strings.CutPrefix(at.Name, Root+":")
	v := in.Gate.Judge(at.Spellings()...)
	if !inVault || !inWiki(rel) || path.Ext(rel) != ".md" || strings.Contains(rel, "/.") || !slices.Contains(v.Writers, Task) || !v.For(Task).Auto {
		return "", change.Errorf(change.ErrForbidden, "%s is not a wiki page that %s may write", written, Task).Hintf("name a .md file under %s:%s", Root, folders[0])
	}
	return at.Name, nil
}

func (in *Ingest) write(ctx context.Context, name, content string) error {
	if !hasFrontMatter(content) {
		return change.Errorf(change.ErrInvalid, "%s lacks valid front matter", name).
			Hintf("begin it with a line ---, YAML with a title and a list of sources, and another ---; quote each [[link]] there")
	}
	p, _, err := in.Gate.Propose(ctx, change.Request{
		Kind: change.KindFiles, Title: "wiki: " + strings.TrimSuffix(path.Base(name), ".md"), Reason: "Folded in from notes that changed.",
		Origin: change.Origin{Actor: change.Actor{ID: Task}, Task: Task}, Edits: []change.Edit{{Path: name, Content: &content}},
	})
	switch {
	case errors.Is(err, change.ErrNoChange):
		return nil
	case err != nil:
		return fmt.Errorf("write %s: %w", name, err)
	case p.State == change.Applied:
		in.written[name] = true
	}
	return p.Unmet(change.Applied)
}

func hasFrontMatter(content string) bool {
	rest, opened := strings.CutPrefix(strings.ReplaceAll(content, "\r\n", "\n"), "---\n")
	head, _, closed := strings.Cut(rest, "\n---\n")
	var front struct {
		Title   string   `yaml:"title"`
		Sources []string `yaml:"sources"`
	}
	return opened && closed && yaml.Unmarshal([]byte(head), &front) == nil && front.Title != "" && len(front.Sources) > 0
}
