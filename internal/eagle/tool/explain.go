package tool

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"aerie/internal/change"
	"aerie/internal/feature"
	"aerie/internal/gate/policy"
	"aerie/internal/model"
)

type explainArguments struct {
	Path string `json:"path" jsonschema:"A file or a folder, as root:relative/path. It need not exist"`
}

// Explaining is the tool that tells why a path has its tier. It names the rules, so it is for the owner's conversations only.
func (s Set) Explaining() model.Tool {
	return model.NewTool("explain_path", "Say why a path has its tier, and which lines of aerie.yaml would make it free. "+
		"No proposal can change those rules, so give the owner the lines as they are.", feature.Reads, s.explain)
}

func (s Set) explain(_ context.Context, in explainArguments) (string, error) {
	path, err := s.Files.Locate(in.Path)
	if err != nil {
		return "", err
	}
	root, inRoot := change.RootOf(s.Gate.Roots(), path.File)
	rel, _ := change.Within(root.Dir, path.File)
	glob, sample := policy.Sample(rel)
	if inRoot && glob != rel {
		path = change.Path{Name: root.Name + ":" + glob, File: filepath.Join(root.Dir, sample)}
	}
	v := s.Gate.Judge(path.Spellings()...)
	if v.Barred != "" {
		return fmt.Sprintf("%s %s, so no rule can open it.", path.Name, v.Barred), nil
	}
	said := fmt.Sprintf("%s has the tier %s. The rule that gives it: %s.", path.Name, v.Tier, cmp.Or(v.Rule, "none, and a path that no rule names needs approval"))
	if v.Auto {
		said += " A change to it is applied at once."
	} else if v.Watch == change.WatchRecord {
		said += " What an agent writes there with its own tools is only recorded."
	}
	if s.Gate.Forbids(s.From, path) {
		said += " You are kept out of it by vault_write in SOUL.md, which edit_personality can change."
	}
	if lines := s.Gate.Policy().HowToFree(root.Name, glob, path.File); lines != "" {
		said += fmt.Sprintf("\nTo make it free, the owner edits %s by hand:\n%s", s.Home.Settings(), lines)
	}
	return said, nil
}
