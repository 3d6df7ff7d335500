package schema

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
	"aerie/internal/platform/postgres"
)

// rehearsal is all that was learned of a script and its down.
type rehearsal struct {
	payload
	// schema is its structure before and after.
	schema   change.FileChange
	took     time.Duration
	findings []change.Finding
	// sequences are those that the script moved.
	sequences []string
	// restore is the script that puts lost data back, if one was asked for and found.
	restore string
	// dropsView says that it drops a materialized view.
	dropsView bool
	// tried is what Try showed of the files that came with it.
	tried []change.Section
}

// Plan rehearses the script. One that fails gives a plan with an error among its findings.
func (t *Target) Plan(ctx context.Context, req change.Request) (change.Plan, error) {
	return t.PlanWith(ctx, req, nil)
}

// PlanWith is Plan for a script that comes with files, which are tried on the tables that it leaves.
func (t *Target) PlanWith(ctx context.Context, req change.Request, files []change.FileChange) (change.Plan, error) {
	p := payload{SQL: strings.TrimPrefix(req.SQL, "\uFEFF"), Down: strings.TrimPrefix(req.Down, "\uFEFF")}
	plan := change.Plan{Least: change.Approval, Why: "SQL always needs approval", Locks: []string{"sql"}, Again: *p.request(), Rehearsed: true}
	plan.Wording.DiffTitle = "The schema, before and after"
	for _, part := range [][2]string{{"The script", p.SQL}, {"Its down script, which undo proposes", p.Down}} {
		name := strings.ToLower(strings.Split(part[0], ",")[0])
		if err := change.CheckText(name, part[1]); err != nil {
			return plan, err
		}
		if part[1] != "" { // as a file, so that it gets the checks of any text
			plan.Sections = append(plan.Sections, change.Section{Title: part[0], Format: "sql", Body: part[1]})
			plan.Scripts = append(plan.Scripts, change.FileChange{Path: change.Path{Name: name}, After: change.Holding(part[1])})
		}
	}
	r, err := t.rehearse(ctx, t.laneFor(req), 0, p, files)
	if _, failed := errors.AsType[*fault](err); failed {
		plan.Findings = []change.Finding{change.Found(change.LevelError, "sql", "%v", err)}
		return plan, nil
	}
	if err != nil {
		return plan, err
	}
	if r.Lines == "" && len(r.Effects) == 0 && len(r.Objects) == 0 {
		r.findings = append(r.findings, change.Found(change.LevelNote, "sql", "in the rehearsal it changed no table and no row"))
	}
	plan.OtherFiles = []change.FileChange{r.schema}
	plan.Diff, plan.Findings, plan.Destructive = diff.Unified(r.schema.Path.Name, r.schema.Before, r.schema.After), r.findings, r.dropsView || slices.ContainsFunc(r.Effects, effect.destructive)
	if req.Origin.Actor.ID == change.Eagle && req.Origin.For != "" { // Someone who asks to track a thing wants to log it.
		for _, m := range newTable().FindAllStringSubmatch(p.SQL, -1) {
			name := strings.ToLower(m[1])
			if made := "CREATE TABLE public." + name + " ("; !strings.Contains(r.schema.Before.Text, made) && strings.Contains(r.schema.After.Text, made) {
				plan.Wording.LogTables = append(plan.Wording.LogTables, name)
				plan.Findings = append(plan.Findings, change.Found(change.LevelNote, "sql", "rows can then be added to %s without a card, and each can be taken back", name))
			}
		}
	}
	plan.Sections = slices.Concat(plan.Sections, []change.Section{r.section()}, r.tried)
	plan.Payload, err = json.Marshal(r.payload)
	return plan, err
}

func (r rehearsal) section() change.Section {
	s := change.Section{Title: fmt.Sprintf("Rehearsed on a copy with its rows, where it took %d ms", max(r.took.Milliseconds(), 1))}
	if r.StructureOnly {
		s.Title = "Rehearsed on the structure only, with no rows, since the data is past 1 GB. It may take far longer, or fail, on the real rows"
	}
	for _, e := range r.Effects {
		s.Body += e.String() + "\n"
	}
	if s.Body == "" && r.dropsView {
		s.Body = "No row of a table is changed or lost.\n"
	} else if s.Body == "" {
		s.Body = "No row is changed or lost.\n"
	}
	return s
}

// scripts parses both. An error that wraps a *fault is theirs.
func (t *Target) scripts(ctx context.Context, p payload) (up, down script, err error) {
	conn, err := t.DB.SQL.Acquire(ctx)
	if err != nil {
		return up, down, err
	}
	defer conn.Release()
	if up, err = parse(ctx, conn.Conn().PgConn(), p.SQL); err != nil {
		return up, down, fmt.Errorf("the script is refused: %w", err)
	}
	if p.Down != "" {
		if down, err = parse(ctx, conn.Conn().PgConn(), p.Down); err != nil {
			return up, down, fmt.Errorf("the down script is refused: %w", err)
		}
	}
	up.service, down.service = t.DB.Service, t.DB.Service
	return up, down, nil
}

var diffContext = text.LazyRegexp(`(?m)^[ @].*\n`)

// rehearse runs the script and its down on a copy. id is that of the proposal once it has
// been approved, and else 0.
func (t *Target) rehearse(ctx context.Context, l lane, id int64, p payload, files []change.FileChange) (r rehearsal, err error) {
	up, down, err := t.scripts(ctx, p)
	if err != nil {
		return r, err
	}
	err = t.inLane(ctx, l, func(s stage) (err error) {
		r, err = t.rehearseOn(ctx, s, id, p, up, down, files)
		return err
	})
	return r, err
}

func (t *Target) rehearseOn(ctx context.Context, s stage, id int64, p payload, up, down script, files []change.FileChange) (r rehearsal, err error) {
	r.SQL, r.Down = p.SQL, p.Down
	before, err := t.staged(ctx, s)
	if err != nil {
		return r, err
	}
	// Only an approved proposal has the effects of an earlier rehearsal, which say what to keep.
	var back *restorer
	if !s.structureOnly && slices.ContainsFunc(p.Effects, effect.destructive) {
		conn, err := pgx.ConnectConfig(ctx, s.login)
		if err != nil {
			return r, err
		}
		defer conn.Close(ctx)
		if back, err = newRestorer(ctx, conn, p.Effects, id); err != nil {
			return r, err
		}
	}
	m, after, err := t.perform(ctx, s, up)
	if err != nil {
		return r, fmt.Errorf("the script failed in its rehearsal: %w", err)
	}
	if err := t.refuseUnrestorable(ctx, s); err != nil {
		return r, fmt.Errorf("the script is refused: %w", err)
	}
	r.schema, r.took = change.FileChange{Path: change.Path{Name: "schema.sql"}, Before: change.Holding(before), After: change.Holding(after)}, m.took
	r.consequences = consequences{
		Lines: diffContext().ReplaceAllString(diff.Unified(r.schema.Path.Name, r.schema.Before, r.schema.After), ""), Effects: m.effects(up, s.structureOnly),
		StructureOnly: s.structureOnly, Objects: m.objects(),
	}
	r.findings, r.sequences = slices.Concat(m.usedColumns(t.Used), m.unseen(up)), m.movedSequences()
	for _, name := range m.droppedViews() {
		r.dropsView = true
		r.findings = append(r.findings, change.Found(change.LevelWarning, "sql", "it drops the materialized view %s with its rows, which are not saved", name))
	}
	for _, f := range files {
		if t.Try != nil {
			report := t.Try(ctx, s.login, f)
			r.findings, r.tried = append(r.findings, report.Findings...), append(r.tried, report.Sections...)
		}
	}
	if back != nil {
		if r.restore, err = back.script(ctx, m.after.tables, r.Effects, t.saved(id).rows, t.Settings().Timeout); err != nil {
			return r, err
		}
	}
	if p.Down == "" {
		return r, nil
	}
	_, undone, err := t.perform(ctx, s, down)
	if err != nil {
		return r, fmt.Errorf("the down script failed in its rehearsal: %w", err)
	}
	if undone != before {
		r.findings = append(r.findings, change.Found(change.LevelWarning, "down", "the down script does not bring the schema back exactly as it was"))
	}
	return r, nil
}

// staged is the stage's schema, in the names of the live one.
func (t *Target) staged(ctx context.Context, s stage) (string, error) {
	structure, err := t.structure(ctx, s.login)
	return strings.ReplaceAll(structure, s.login.User, t.DB.SQL.Config().ConnConfig.User), err
}

// perform runs a script on the stage and commits it. It returns the schema after that.
func (t *Target) perform(ctx context.Context, s stage, sc script) (m measured, structure string, err error) {
	ctx, cancel := context.WithTimeout(ctx, copyTimeout+t.Settings().Timeout)
	defer cancel()
	ctx, exceeded := context.WithCancelCause(ctx)
	defer exceeded(nil)
	stop, err := t.limitGrowth(ctx, s, exceeded)
	if err != nil {
		return m, "", err
	}
	defer stop()
	// The stage's role owns everything already, and may not hand it to the SQL role.
	handsOver := regexp.MustCompile(`(?is)^ALTER\s[^;]*\sOWNER\s+TO\s+"?` + regexp.QuoteMeta(t.DB.SQL.Config().ConnConfig.User) + `"?$`)
	sc.statements = slices.DeleteFunc(slices.Clone(sc.statements), func(st statement) bool {
		return handsOver.MatchString(sc.source[st.start:st.end]) && !strings.Contains(sc.source[st.start:st.end], ",")
	})
	conn, err := pgx.ConnectConfig(ctx, s.login)
	if err != nil {
		return m, "", err
	}
	defer conn.Close(ctx)
	if _, err = conn.Exec(ctx, "BEGIN"); err == nil {
		m, err = measure(ctx, conn, sc, t.Settings().Timeout, func(string) bool { return !s.structureOnly })
	}
	if err == nil {
		_, err = conn.Exec(ctx, "COMMIT")
		err = sc.explain(err, len(sc.source))
	}
	if tooLarge, ok := errors.AsType[*fault](context.Cause(ctx)); ok {
		err = tooLarge
	}
	if _, known := errors.AsType[*fault](err); err != nil && !known && !postgres.DiskFault(err) && ctx.Err() == nil && t.DB.Service.Ping(ctx) == nil {
		err = &fault{err.Error()} // the server is well, so the script broke its own session
	}
	if f, ok := errors.AsType[*fault](err); ok {
		live := t.DB.SQL.Config().ConnConfig
		f.message = strings.NewReplacer("database "+s.login.User, "database "+live.Database, s.login.User, live.User).Replace(f.message)
	}
	if err != nil {
		return m, "", err
	}
	structure, err = t.staged(ctx, s)
	return m, structure, err
}

// changesRole refuses a transaction that has written to what no rehearsal can show.
// Any role may change its own settings and password, and those would lock Aerie out.
func changesRole(ctx context.Context, conn *pgx.Conn) error {
	var changed bool
	err := conn.QueryRow(ctx, `SELECT EXISTS (
		SELECT FROM pg_catalog.unnest('{pg_catalog.pg_authid,pg_catalog.pg_db_role_setting,pg_catalog.pg_auth_members,pg_catalog.pg_largeobject_metadata,pg_catalog.pg_largeobject}'::pg_catalog.regclass[]) c
		WHERE pg_catalog.pg_stat_get_xact_tuples_inserted(c) + pg_catalog.pg_stat_get_xact_tuples_updated(c) + pg_catalog.pg_stat_get_xact_tuples_deleted(c) > 0)`).Scan(&changed)
	if changed {
		return &fault{"it changes a role or a large object, and a script may change only the schema public"}
	}
	return err
}

// newTable matches a statement that makes a table with a plain name.
var newTable = text.LazyRegexp(`(?i)\bCREATE\s+TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?(?:public\.)?([a-z_]\w*)\s*\(`)
