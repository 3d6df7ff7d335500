package check

import (
	"context"
	"slices"

	"aerie/internal/change"
)

// Func looks at one file of a plan.
type Func = func(context.Context, change.Subject) change.Report

// Plain makes a Func of one that needs only the file, and has only findings.
func Plain(check func(context.Context, change.FileChange) []change.Finding) Func {
	return func(ctx context.Context, s change.Subject) change.Report {
		return change.Report{Findings: check(ctx, s.FileChange)}
	}
}

// Standing has the checks that also make sense of a file as it stands, with no change to it.
var Standing = []Func{Plain(Syntax), Plain(FrontMatter), Plain(Invisible), Plain(Payload), Plain(Damage), Plain(Mangled), Bytecode}

// All are the checks that every gate runs.
var All = slices.Concat(Standing, []Func{Plain(Credential), Plain(Secrets), Plain(Shrink), Keys})
