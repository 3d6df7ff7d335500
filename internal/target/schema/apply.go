package schema

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/process"
	"aerie/internal/target/schema/store"
)

// checkpoint is what Prepare learned, for Apply and Recover.
type checkpoint struct {
	// Indexes are those before the script, by which a statement with no transaction is judged.
	Indexes []index `json:"indexes"`
	// Sequences are those that the script moves.
	Sequences []string `json:"sequences,omitempty"`
	// Restore is the script that puts lost data back, if there is one that works.
	Restore string `json:"restore,omitempty"`
}

// decode reads what is stored with a proposal that is applying.
func decode(proposal change.Proposal) (p payload, c checkpoint, err error) {
	if err := json.Unmarshal(proposal.Payload, &p); err != nil {
		return p, c, err
	}
	err = json.Unmarshal(proposal.Checkpoint, &c)
	return p, c, err
}

// Prepare rehearses again, since the schema or the rows may have moved.
func (t *Target) Prepare(ctx context.Context, proposal change.Proposal) ([]byte, error) {
	var p payload
	if err := json.Unmarshal(proposal.Payload, &p); err != nil {
		return nil, err
	}
	r, err := t.rehearse(ctx, approvalLane, proposal.ID, p, nil)
	if _, failed := errors.AsType[*fault](err); failed {
		return nil, &change.MovedError{Cause: "the database changed after its card was posted, and now " + err.Error()}
	}
	if err != nil {
		return nil, err
	}
	if _, more := beyond(p.Effects, r.Effects); more || (r.dropsView && !proposal.Destructive) || r.Lines != p.Lines || !slices.Equal(r.Objects, p.Objects) || r.StructureOnly != p.StructureOnly {
		t.replaced.Store(&p.SQL)
		return nil, &change.MovedError{Cause: "the database changed after its card was posted, and so did the consequences", Rebased: p.request()}
	}
	indexes, err := t.indexes(ctx)
	if err != nil {
		return nil, err
	}
	return json.Marshal(checkpoint{Indexes: indexes, Sequences: r.sequences, Restore: r.restore})
}

// Apply runs the script once, as the SQL role.
func (t *Target) Apply(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	t.changing.Lock()
	defer t.changing.Unlock()
	p, c, err := decode(proposal)
	if err != nil {
		return change.Result{}, err
	}
	if _, _, err := t.review(ctx); err != nil {
		return change.Result{}, err
	}
	// Whatever the attempt says, only the server knows whether it was committed.
	return t.settle(ctx, proposal, p, c, t.attempt(ctx, proposal.ID, p, c))
}

// Recover never runs the script: it finds out what became of it.
func (t *Target) Recover(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	t.changing.Lock()
	defer t.changing.Unlock()
	p, c, err := decode(proposal)
	if err != nil {
		return change.Result{}, err
	}
	return t.settle(ctx, proposal, p, c, errors.New("the service stopped before the script was committed, and nothing was changed"))
}

func session(id int64) string { return fmt.Sprint("aerie proposal ", id) }

func (t *Target) attempt(ctx context.Context, id int64, p payload, c checkpoint) error {
	s, _, err := t.scripts(ctx, p)
	if err != nil {
		return err
	}
	t.copying.Lock()
	defer t.copying.Unlock()
	limit := t.Settings().Timeout
	ctx, cancel := context.WithTimeout(ctx, copyTimeout+limit)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, t.live(session(id)))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	stop := t.DB.PreferOverReaders(ctx, conn.PgConn().PID())
	defer stop()
	attempt := store.KeepAttemptParams{ProposalID: id}
	if _, err = conn.Exec(ctx, "BEGIN"); err == nil {
		err = conn.QueryRow(ctx, "SELECT pg_current_xact_id()::text, pid, backend_start FROM pg_stat_activity WHERE pid = pg_backend_pid()").
			Scan(&attempt.Xid, &attempt.Pid, &attempt.BackendStart)
	}
	if err == nil {
		err = store.New(t.DB.Service).KeepAttempt(ctx, attempt)
	}
	if err != nil {
		return err
	}

	// Nobody else writes to the tables at stake from before they are saved until the end.
	var watched []string
	for _, e := range p.Effects {
		if e.destructive() || e.Compared {
			watched = append(watched, e.Table)
		}
	}
	if len(watched) > 0 {
		if _, err := conn.Exec(ctx, "LOCK TABLE "+strings.Join(watched, ", ")+" IN SHARE ROW EXCLUSIVE MODE"); err != nil {
			return err
		}
	}
	if err := t.save(ctx, conn, id, p, c.Restore); err != nil {
		return fmt.Errorf("the tables could not be saved first: %w", err)
	}
	if err := holdSequences(ctx, conn, c.Sequences); err != nil {
		return fmt.Errorf("the sequences could not be held: %w", err)
	}
	m, err := measure(ctx, conn, s, limit, func(name string) bool { return !p.StructureOnly && slices.Contains(watched, name) })
	if err != nil {
		return err
	}
	if e, more := beyond(p.Effects, m.effects(s, false)); more {
		return fmt.Errorf("it was rolled back, since it destroyed more than its card showed: %s", e)
	}
	for _, object := range m.objects() {
		if !s.concurrent && !slices.Contains(p.Objects, object) {
			return fmt.Errorf("it was rolled back, since it changed more than its card showed: %s", object)
		}
	}
	_, err = conn.Exec(ctx, "COMMIT")
	return err
}

// holdSequences makes a rollback take back nextval and setval too, which it otherwise does not.
// Altering a sequence, even to what it is, gives the transaction its own version of it.
func holdSequences(ctx context.Context, conn *pgx.Conn, names []string) error {
	var statements string
	err := conn.QueryRow(ctx, `SELECT coalesce(string_agg(format('ALTER SEQUENCE public.%I INCREMENT %s;', sequencename, increment_by), ''), '')
		FROM pg_catalog.pg_sequences WHERE schemaname = 'public' AND sequencename = ANY ($1) AND pg_has_role(sequenceowner, 'USAGE')`, names).Scan(&statements)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statements)
	return err
}

// settle ends whatever is left of the attempt, and reports its fate. failure is the
// cause to give if it was not committed.
func (t *Target) settle(ctx context.Context, proposal change.Proposal, p payload, c checkpoint, failure error) (change.Result, error) {
	applied, err := t.fate(ctx, proposal.ID, p, c, failure == nil)
	if err == nil && !applied {
		err = t.saved(proposal.ID).remove()
	}
	if err != nil {
		return change.Result{}, fmt.Errorf("%w: %w", change.ErrUnsettled, err)
	}
	if !applied {
		return change.Result{}, failure
	}
	var result change.Result
	if p.Down != "" {
		result.Undo = payload{SQL: p.Down, Down: p.SQL}.request()
	}
	result.Note = t.howToGetBack(proposal.ID, p, c.Restore != "")
	if err := t.addFollowUps(ctx, proposal, p, &result); err != nil {
		return change.Result{}, fmt.Errorf("%w: %w", change.ErrUnsettled, err)
	}
	result.Note = strings.TrimSpace(result.Note)
	return result, nil
}

func (t *Target) fate(ctx context.Context, id int64, p payload, c checkpoint, succeeded bool) (applied bool, err error) {
	if succeeded {
		return true, nil
	}
	// A script goes on after its client has gone, and may hold locks or yet commit.
	waiting, cancel := context.WithTimeout(ctx, process.Limit)
	defer cancel()
	q := store.New(t.DB.Service)
	attempt, err := q.Attempt(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) { // the script is sent only after this row is stored
		return false, nil
	}
	running := 1
	if poll.Until(waiting, func() bool {
		if err == nil {
			err = t.DB.SQL.QueryRow(ctx, "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE pid = $1 AND backend_start = $2",
				attempt.Pid, attempt.BackendStart).Scan(&running)
		}
		return err != nil || running == 0
	}) != nil {
		return false, errors.New("its script is still running")
	}
	if err == nil {
		attempt, err = q.Attempt(ctx, id)
	}
	if err != nil {
		return false, err
	}
	s, _, err := t.scripts(ctx, p)
	if err != nil {
		return false, err
	}
	if live := t.DB.SQL.Config().ConnConfig; s.has("CREATE EXTENSION ") { // It may have been cut off while it had that right.
		if err := revokeCreate(ctx, t.DB.Service, live.Database, live.User); err != nil {
			return false, err
		}
	}
	if s.concurrent {
		return t.indexFate(ctx, c.Indexes)
	}
	return attempt.Committed, nil
}

type index struct {
	Name  string `json:"name"`
	Valid bool   `json:"valid"`
}

func (t *Target) indexes(ctx context.Context) ([]index, error) {
	rows, _ := t.DB.Service.Query(ctx, `SELECT indexrelid::regclass::text, indisvalid FROM pg_index JOIN pg_class c ON c.oid = indexrelid
		WHERE relnamespace = 'public'::regnamespace`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[index])
}

// indexFate judges a CREATE or DROP INDEX CONCURRENTLY. Cut off, each leaves an invalid
// index. Dropping that takes a creation back, and finishes a drop.
func (t *Target) indexFate(ctx context.Context, before []index) (applied bool, err error) {
	now, err := t.indexes(ctx)
	if err != nil {
		return false, err
	}
	applied = len(now) < len(before)
	for _, i := range now {
		if slices.Contains(before, i) {
			continue
		}
		applied = applied || i.Valid || slices.Contains(before, index{i.Name, true})
		if !i.Valid {
			if _, err := t.DB.SQL.Exec(ctx, "DROP INDEX CONCURRENTLY "+i.Name); err != nil {
				return false, err
			}
		}
	}
	return applied, nil
}

var notSlug = text.LazyRegexp(`[^\pL\pN]+`)

// addFollowUps has the script and the schema's page committed, where those have a place, and notes that.
func (t *Target) addFollowUps(ctx context.Context, proposal change.Proposal, p payload, result *change.Result) error {
	description, err := t.describe(ctx)
	if err == nil {
		err = store.New(t.DB.Service).See(ctx, description)
	}
	settings := t.Settings()
	// A script that only changes rows is data, often personal, and no part of the schema's history.
	if settings.Migrations != "" && (p.Lines != "" || len(p.Objects) > 0) {
		slug := []rune(notSlug().ReplaceAllString(strings.ToLower(proposal.Title), "-"))
		name := strings.Replace(t.Now().UTC().Format("20060102150405.000"), ".", "", 1) + "-" + string(slug[:min(len(slug), 50)])
		path := settings.Migrations + "/" + strings.Trim(strings.ReplaceAll(name, "--", "-"), "-") + ".sql"
		result.Note += "\nThe script goes to " + path
		result.FollowUps = append(result.FollowUps, change.FollowUp{SameYes: true, Request: change.Request{
			Kind: change.KindFiles, Quiet: true, Title: proposal.Title, Reason: fmt.Sprint("The script of proposal ", proposal.ID), Edits: []change.Edit{{Path: path, Content: &p.SQL}},
		}})
	}
	if page := t.pageRequest(description); page != nil {
		if page.Quiet = true; p.Lines != "" {
			result.Note += "\nThe new schema goes to " + settings.Page
		}
		result.FollowUps = append(result.FollowUps, change.FollowUp{SameYes: true, Request: *page})
	}
	return err
}
