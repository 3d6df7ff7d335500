package daily

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/daily/adoption"
	"aerie/internal/doctor"
	"aerie/internal/feature"
	"aerie/internal/platform/process"
)

// mendTitle is that of the proposal which makes the safe changes to adopted tables.
const mendTitle = "add the columns that Aerie needs"

var mender = change.Actor{ID: "aerie"}

// watchAdopted proposes what the tables need, at the start and whenever that changes.
func (d *Daily) watchAdopted(ctx context.Context) {
	var offered string
	feature.Repeat(d.Log, "the trial of the adopted tables", func(ctx context.Context) error {
		needs, err := d.adopted.Examine(ctx)
		if change.Hint(err) != "" { // The doctor reports it.
			return nil
		}
		if err != nil {
			return err
		}
		script := safeScript(needs)
		if script == offered {
			return nil
		}
		if err := d.proposeMending(ctx, needs); err != nil {
			return err
		}
		offered = script
		return nil
	}, feature.Halfway(time.Minute))(ctx)
}

func safeScript(needs []adoption.Need) (script string) {
	for _, need := range needs {
		for _, statement := range need.Safe {
			script += statement + "\n"
		}
	}
	return script
}

func isMending(p change.Proposal) bool { return p.Title == mendTitle && len(p.Sections) > 0 }

// proposeMending replaces an earlier proposal that no longer fits, and does not repeat one that was rejected.
func (d *Daily) proposeMending(ctx context.Context, needs []adoption.Need) error {
	script := safeScript(needs)
	asked := script == ""
	for _, state := range []change.State{change.Pending, change.Rejected} {
		earlier, _, err := d.Gate.List(ctx, state, 0, 1000)
		if err != nil {
			return err
		}
		for _, p := range earlier {
			switch {
			case !isMending(p):
			case p.Sections[0].Body == script:
				asked = true
			case state == change.Pending && p.Origin.Actor.ID == mender.ID:
				if _, err := d.Gate.Withdraw(ctx, p.ID, change.Decision{By: mender, Reason: "the tables now need something else"}); err != nil {
					return err
				}
			}
		}
	}
	if asked {
		return nil
	}
	_, _, err := d.Gate.Propose(ctx, change.Request{Kind: change.KindSQL, SQL: script, Title: mendTitle, Reason: mendReason(needs), Origin: change.Origin{Actor: mender}})
	return err
}

func mendReason(needs []adoption.Need) string {
	reason := "Aerie cannot write to the tables that were adopted as they are. No row or column is lost. " +
		"On a copy with this script, it tried the writes of both syncs, of corrections, of notes on tasks and of executor runs, and they worked"
	for _, need := range needs {
		if len(need.Fix) > 0 {
			reason += fmt.Sprintf("; but not on %s, for which aerie doctor gives a fix that is yours to decide (%s)", need.Table, need.Conflicts[0])
		}
	}
	return text.Clip(reason+".", change.MaxReason)
}

// waitsForTables reports whether one of these tables is known to refuse Aerie's writes.
func (d *Daily) waitsForTables(ctx context.Context, tables ...string) bool {
	needs, _ := d.adopted.Examine(ctx) // probeAdopted reports the error.
	return slices.ContainsFunc(needs, func(need adoption.Need) bool { return slices.Contains(tables, need.Table) })
}

func (d *Daily) probeAdopted(ctx context.Context) (found []doctor.Diagnosis, err error) {
	needs, err := d.adopted.Examine(ctx)
	switch {
	case errors.Is(err, change.ErrForbidden):
		return []doctor.Diagnosis{doctor.Found(doctor.Fault, change.Hint(err), "%v", err)}, nil
	case change.Hint(err) != "": // No copy could be made, and the writes may work all the same.
		return []doctor.Diagnosis{doctor.Found(doctor.Note, change.Hint(err), "Aerie's writes to your tables could not be tried: %v", err)}, nil
	case err != nil:
		return nil, err
	}
	var lacking []string
	for _, need := range needs {
		if len(need.Safe) > 0 {
			lacking = append(lacking, need.Table)
		}
		if len(need.Fix) == 0 {
			continue
		}
		run, err := d.writeFix(need.Table, strings.Join(slices.Concat(need.Safe, need.Fix), "\n")+"\n")
		if err != nil {
			return nil, err
		}
		how := "this script worked on a copy; read it, and if your own programs can bear it, run: "
		if need.SetAside {
			how = "rename your table, point your own programs to the new name, and then restart aerie serve, which makes its own; to rename it, run: "
		}
		found = append(found, doctor.Found(doctor.Fault, how+run, "%s refuses Aerie's writes: %s", need.Table, strings.Join(need.Conflicts, "; ")))
	}
	if len(lacking) == 0 {
		return found, nil
	}
	pending, _, err := d.Gate.List(ctx, change.Pending, 0, 1000)
	if err != nil {
		return nil, err
	}
	script := safeScript(needs)
	f := doctor.Found(doctor.Fault, "", "Aerie's writes need a change to %s, which loses nothing", strings.Join(lacking, ", "))
	if i := slices.IndexFunc(pending, func(p change.Proposal) bool { return isMending(p) && p.Sections[0].Body == script }); i >= 0 {
		f.Fix, f.Unposted = fmt.Sprintf("approve proposal %[1]d: aerie approve %[1]d", pending[i].ID), true
		if !d.Settings().MayApproveLocally() {
			f.Fix = fmt.Sprintf("approve proposal %[1]d in chat, where show %[1]d posts its card again: go %[1]d", pending[i].ID)
		}
		return append(found, f), nil
	}
	run, err := d.writeFix("all", script)
	f.Fix = "run: " + run
	return append(found, f), err
}

// writeFix puts a script in the home, since the doctor's line is too short for one, and returns the command that runs it.
func (d *Daily) writeFix(name, script string) (command string, err error) {
	file := d.Home.Path("fixes", name+".sql")
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", err
	}
	return "aerie psql < " + process.Quote(file), renameio.WriteFile(file, []byte("BEGIN;\n"+script+"COMMIT;\n"), 0o600, renameio.WithTempDir(filepath.Dir(file)))
}
