package known

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/check"
)

func openclawLoaders(p Place) []Loader {
	// OpenClaw also mends some old keys as it starts, so a misfit is only a warning. Its own check follows the yes.
	judge := func(check.Mismatch) (change.Level, string) {
		return change.LevelWarning, "OpenClaw refuses the file, and its gateway does not start"
	}
	return []Loader{{[]string{filepath.Join(p.Dir, openclawFile)}, func(ctx context.Context, file change.Path, source string) []Drop {
		drops := misfits(ctx, file, source, openclawSchemas.of(ctx, p), judge)
		if m := unresolvedInclude().FindStringSubmatch(source); m != nil {
			level, then := judge(check.Mismatch{})
			drops = append(drops, Drop{level, m[0], "it includes " + text.Line(m[1], 100) + ", which is missing or does not parse, so " + then})
		}
		return drops
	}}}
}

// unresolvedInclude matches what is left of one in the whole settings.
var unresolvedInclude = text.LazyRegexp(`[{,]"\$include":("[^"]*")`)

// installedSchema keeps the schema of the version that was last asked for it, which takes seconds.
type installedSchema struct {
	mu      sync.Mutex
	version string
	schema  *check.Schema
}

var openclawSchemas installedSchema

// of returns nil where no OpenClaw is installed, or it does not tell. It is asked in an empty home, so no setting of the agent's has a say.
func (s *installedSchema) of(ctx context.Context, p Place) *check.Schema {
	s.mu.Lock()
	defer s.mu.Unlock()
	version := openclawRelease(p).Number
	if version == s.version {
		return s.schema
	}
	home, err := os.MkdirTemp("", "aerie-schema-")
	if err != nil {
		return nil
	}
	defer os.RemoveAll(home)
	cmd := exec.CommandContext(ctx, "openclaw", "config", "schema")
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "TMPDIR=" + home, "PATH=" + os.Getenv("PATH")}
	schema := new(check.Schema)
	if printed, err := cmd.Output(); err != nil || json.Unmarshal(printed, schema) != nil {
		return nil
	}
	s.version, s.schema = version, schema
	return schema
}
