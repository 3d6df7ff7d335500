package schema

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change/text"
	"aerie/internal/platform/postgres"
)

// script is SQL that can run as one transaction, or one statement that can run in none.
type script struct {
	source     string
	statements []statement
	concurrent bool
	// service lends the right to install an extension.
	service *pgxpool.Pool
}

type statement struct {
	// start and end are offsets in the source. start is that of its first word.
	start, end int
	// words are its first few, in upper case.
	words string
}

// fault is the script's own failure, as against Aerie's or the server's.
type fault struct{ message string }

func (f *fault) Error() string { return f.message }

// serverFault reports whether an error is the server's own, which says nothing about a script.
func serverFault(err error) bool { return postgres.Down(err) || postgres.DiskFault(err) }

// faultAt puts a place in the source before a message.
func (s script) faultAt(offset int, format string, args ...any) error {
	line, column := text.Position(s.source, offset)
	return &fault{fmt.Sprintf("line %d, column %d: %s", line, column, fmt.Sprintf(format, args...))}
}

// explain turns Postgres's error about the text that begins at start into a fault.
func (s script) explain(err error, start int) error {
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || e.SeverityUnlocalized != "ERROR" || serverFault(err) {
		return err
	}
	rest := []rune(s.source[start:])
	offset := start + len(string(rest[:min(max(int(e.Position)-1, 0), len(rest))]))
	said := e.Message
	for _, more := range []string{e.Detail, e.Hint, e.Where} {
		if more != "" {
			said += "; " + more
		}
	}
	return s.faultAt(offset, "%s (SQLSTATE %s)", text.Clip(said, 2000), e.Code)
}

// parse has the server's own parser read the source, so that it is that very version's.
// The same parser settles each semicolon that may stand inside a statement.
func parse(ctx context.Context, conn *pgconn.PgConn, source string) (script, error) {
	s := script{source: source}
	if err := parses(ctx, conn, source); err != nil {
		return s, s.explain(err, 0)
	}
	var next statement
	words := 0
	for at := 0; at < len(source); {
		length, matters := token(source[at:])
		switch word := source[at : at+length]; {
		case word == ";" && words == 0:
		case word == ";" && (!strings.HasPrefix(next.words, "CREATE ") || parses(ctx, conn, source[next.start:at]) == nil):
			s.statements, words = append(s.statements, next), 0
		case matters:
			if words++; words == 1 {
				next = statement{start: at}
			}
			if next.end = at + length; words <= 5 {
				next.words += strings.ToUpper(text.Clip(word, 20)) + " "
			}
		}
		at += length
	}
	if words > 0 {
		s.statements = append(s.statements, next)
	}
	return s, s.admit()
}

// parses asks about syntax alone: the server parses a text whole, and then refuses to
// prepare it, since it holds several statements.
func parses(ctx context.Context, conn *pgconn.PgConn, source string) error {
	_, err := conn.Prepare(ctx, "", source+"\n;SELECT;SELECT", nil)
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		if e.Routine == "exec_parse_message" {
			return nil
		}
		e.Message = strings.Replace(e.Message, "\n;SELECT;SELECT", "", 1)
		if int(e.Position) > utf8.RuneCountInString(source) {
			e.Message = "syntax error at end of input"
		}
	}
	return err
}

var (
	lexeme      = text.LazyRegexp(`^(?s:[eE]'(?:[^'\\]|\\.|''|'[ \t]*[\r\n]\s*')*'|'[^']*'|"[^"]*"|[A-Za-z_[:^ascii:]][\w$[:^ascii:]]*|\$(?:[A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$|.)`)
	blank       = text.LazyRegexp(`^(?:[\s\v]+|--[^\r\n]*)`)
	commentMark = text.LazyRegexp(`/\*|\*/`)
)

// token measures what begins valid SQL, and says whether it is more than space or a comment.
func token(s string) (length int, matters bool) {
	if m := blank().FindString(s); m != "" {
		return len(m), false
	}
	if strings.HasPrefix(s, "/*") {
		for depth := 0; ; {
			mark := commentMark().FindStringIndex(s[length:])
			if mark == nil {
				return len(s), false
			}
			if depth++; s[length+mark[0]] == '*' {
				depth -= 2
			}
			if length += mark[1]; depth == 0 {
				return length, false
			}
		}
	}
	m := lexeme().FindString(s)
	if len(m) > 1 && m[0] == '$' { // a dollar quote runs to the same tag
		return min(2*len(m)+max(strings.Index(s[len(m):], m), 0), len(s)), true
	}
	return len(m), true
}

var (
	begins       = text.LazyRegexp(`^(?:BEGIN (?:WORK |TRANSACTION )?|START TRANSACTION )$`)
	commits      = text.LazyRegexp(`^(?:COMMIT|END) (?:WORK |TRANSACTION )?$`)
	controls     = text.LazyRegexp(`^(?:BEGIN|START|COMMIT|END|ABORT|ROLLBACK|PREPARE TRANSACTION) `)
	toSavepoint  = text.LazyRegexp(`^ROLLBACK (?:WORK |TRANSACTION )?TO `)
	concurrently = text.LazyRegexp(`^(?:CREATE (?:UNIQUE )?|DROP )INDEX CONCURRENTLY `)
	makesPublic  = text.LazyRegexp(`(?i)^CREATE\s+SCHEMA\s+IF\s+NOT\s+EXISTS\s+"?public"?$`)
	fromStdin    = text.LazyRegexp(`(?is)\bFROM\s+STD(?:IN|OUT)\b`)
)

// admit takes off a wrapping BEGIN and COMMIT, and refuses what would end the transaction.
// Postgres itself refuses the rest of what cannot run inside one.
func (s *script) admit() error {
	// People put settings before the wrapper and ANALYZE after it. Both run as well inside.
	first, last := 0, len(s.statements)-1
	for first < last && strings.HasPrefix(s.statements[first].words, "SET ") {
		first++
	}
	for first < last && strings.HasPrefix(s.statements[last].words, "ANALYZE ") {
		last--
	}
	if first < last && begins().MatchString(s.statements[first].words) && commits().MatchString(s.statements[last].words) {
		s.statements = slices.Delete(slices.Delete(s.statements, last, last+1), first, first+1)
	} else {
		s.concurrent = len(s.statements) == 1 && concurrently().MatchString(s.statements[0].words)
	}
	s.statements = slices.DeleteFunc(s.statements, func(st statement) bool { return makesPublic().MatchString(s.source[st.start:st.end]) })
	if len(s.statements) == 0 {
		return &fault{"it has no statement"}
	}
	for _, st := range s.statements {
		verb, _, _ := strings.Cut(st.words, " ")
		switch {
		case controls().MatchString(st.words) && !toSavepoint().MatchString(st.words):
			return s.faultAt(st.start, "%s cannot stand here, since a script runs as one transaction; only a plain BEGIN and COMMIT around all of it may", verb)
		case concurrently().MatchString(st.words) && !s.concurrent:
			return s.faultAt(st.start, "%s INDEX CONCURRENTLY cannot run inside a transaction; propose it alone, with no BEGIN", verb)
		case strings.HasPrefix(st.words, "CREATE SCHEMA "):
			return s.faultAt(st.start, "Aerie rehearses and shows only the schema public; give the tables a prefix there, such as health_. For another schema, %s", howToAdminister)
		case verb == "COPY" && fromStdin().MatchString(s.source[st.start:st.end]):
			return s.faultAt(st.start, "COPY FROM STDIN has no input here; use INSERT")
		}
	}
	return nil
}

// run sends each statement by itself, in a form in which the server takes only one.
func (s script) run(ctx context.Context, conn *pgconn.PgConn) error {
	for _, st := range s.statements {
		if strings.HasPrefix(st.words, "CREATE EXTENSION ") {
			if err := s.installExtension(ctx, conn, st); err != nil {
				return err
			}
			continue
		}
		if _, err := conn.ExecParams(ctx, s.source[st.start:st.end], nil, nil, nil, nil).Close(); err != nil {
			return s.explain(err, st.start)
		}
		if !s.concurrent && conn.TxStatus() != 'T' {
			return s.faultAt(st.start, "this ends the transaction, and a script runs as one")
		}
	}
	return nil
}

// has reports whether some statement begins with these words.
func (s script) has(words string) bool {
	return slices.ContainsFunc(s.statements, func(st statement) bool { return strings.HasPrefix(st.words, words) })
}

// Postgres lets a role install a trusted extension if it may create in the database. The same right
// would let it make schemas, which no rehearsal covers. So a script's role has that right
// only during a CREATE EXTENSION statement that Aerie has written out itself.

var createsExtension = text.LazyRegexp(`(?i)^CREATE\s+EXTENSION\s+((?:IF\s+NOT\s+EXISTS\s+)?(?:\w+|"[\w-]+"))(?:\s+WITH)?(?:\s+SCHEMA\s+(?:public|"public"))?(\s+CASCADE)?$`)

const (
	// howToAdminister ends the refusal of what only an administrator may do.
	howToAdminister = "the owner can run it in: aerie psql --admin"
	mayCreate       = "SELECT pg_catalog.has_database_privilege(pg_catalog.current_database(), 'CREATE'), current_user, pg_catalog.current_database() FROM pg_catalog.pg_am LIMIT 1"
)

// installExtension runs one CREATE EXTENSION in the script's own transaction.
func (s script) installExtension(ctx context.Context, conn *pgconn.PgConn, st statement) (err error) {
	m := createsExtension().FindStringSubmatch(s.source[st.start:st.end])
	if m == nil {
		return s.faultAt(st.start, "an extension can be installed only in public, in its default version; otherwise %s", howToAdminister)
	}
	// Taking a new lock makes the session notice a change of its rights, and the savepoint gives that lock back.
	rights := func() (granted bool, role, database string, err error) {
		results, err := conn.Exec(ctx, "SAVEPOINT aerie_rights; "+mayCreate+"; ROLLBACK TO aerie_rights; RELEASE aerie_rights").ReadAll()
		if err != nil {
			return false, "", "", err
		}
		row := results[1].Rows[0]
		return string(row[0]) == "t", string(row[1]), string(row[2]), nil
	}
	had, role, database, err := rights()
	if err != nil {
		return err
	}
	if !had {
		if _, err := s.service.Exec(ctx, fmt.Sprintf("GRANT CREATE ON DATABASE %s TO %s", postgres.Quote(database), postgres.Quote(role))); err != nil {
			return s.faultAt(st.start, "Aerie's own role may not allow an extension here (%v); %s", err, howToAdminister)
		}
		defer func() {
			if err = errors.Join(err, revokeCreate(context.WithoutCancel(ctx), s.service, database, role)); err != nil {
				return
			}
			var has bool
			if has, _, _, err = rights(); has {
				err = s.faultAt(st.start, "the right to install it could not be taken back in mid-script; propose the extension by itself")
			}
		}()
	}
	_, err = conn.Exec(ctx, "CREATE EXTENSION "+m[1]+" SCHEMA public"+m[2]).ReadAll()
	const noPrivilege = "42501"
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == noPrivilege {
		return s.faultAt(st.start, "%s: only one that Postgres trusts, such as pg_trgm or citext, can be proposed; %s", e.Message, howToAdminister)
	}
	return s.explain(err, st.start)
}

func revokeCreate(ctx context.Context, service *pgxpool.Pool, database, role string) error {
	_, err := service.Exec(ctx, fmt.Sprintf("REVOKE CREATE ON DATABASE %s FROM %s", postgres.Quote(database), postgres.Quote(role)))
	return err
}
