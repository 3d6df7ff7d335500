package known

import (
	"context"
	"fmt"

	"aerie/internal/change"
	"aerie/internal/gate/check"
)

// Loader is the way in which an agent loads some of its files.
type Loader struct {
	Files []string
	// Drops returns what the agent would not load of one of them.
	Drops func(ctx context.Context, file change.Path, source string) []Drop
}

// Drop is a file, or a part of one, that its agent does not load.
type Drop struct {
	Level change.Level
	// Cause is the same for as long as the fault stays, wherever in the file that is.
	Cause string
	// Says follows the file's name in a sentence.
	Says string
}

// misfits returns the keys of a file of settings that do not fit a schema, each with what the agent then does.
func misfits(ctx context.Context, file change.Path, source string, schema *check.Schema, judge func(check.Mismatch) (change.Level, string)) (drops []Drop) {
	for _, m := range check.Mismatches(ctx, file, source, schema) {
		level, then := judge(m)
		if m.Key == "" {
			m.Key = "the whole file"
		}
		drops = append(drops, Drop{level, m.Key + " " + m.Says, fmt.Sprintf("%s %s, so %s", m.Key, m.Says, then)})
	}
	return drops
}
