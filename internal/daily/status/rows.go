package status

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/postgres"
)

const (
	mostRows      = 20
	mostProposals = 10
	mostCell      = 160
	// totalColumn lets a query with a LIMIT say how many rows it would have had.
	totalColumn = "total_rows"
	// A query may end with these two columns: whether the row is snoozed, and how many of all its rows are.
	snoozedColumn, snoozedTotalColumn = "snoozed", "snoozed_rows"
)

// data is what a template sees. All of its text is safe to put in a line of Markdown.
type data struct {
	Rows []map[string]string
	// Snoozed counts the rows that are left out for that reason.
	Snoozed int

	pending func() ([]change.Proposal, error)
}

type waiting struct {
	Shown []proposal
	More  int
}

type proposal struct {
	ID          int64
	Title, Tier string
}

// Proposals is a method so that its failure is that of only the sections which ask.
func (d data) Proposals() (waiting, error) {
	pending, err := d.pending()
	w := waiting{More: max(len(pending)-mostProposals, 0)}
	for _, p := range pending[:len(pending)-w.More] {
		w.Shown = append(w.Shown, proposal{ID: p.ID, Title: Inert(p.Title, mostCell), Tier: string(p.Tier)})
	}
	return w, err
}

// withoutSnoozed takes the snoozed rows out of a result, and says how many the query had.
func withoutSnoozed(result postgres.Result) (_ postgres.Result, snoozed int) {
	last := len(result.Columns) - 1
	if last < 1 || result.Columns[last].Name != snoozedTotalColumn || result.Columns[last-1].Name != snoozedColumn || len(result.Rows) == 0 {
		return result, 0
	}
	snoozed, _ = strconv.Atoi(cell(result.Columns[last], result.Rows[0][last]))
	result.Rows = slices.DeleteFunc(result.Rows, func(row []*string) bool { return cell(result.Columns[last-1], row[last-1]) != "" })
	return result, snoozed
}

// shown returns the rows that a section has room for, and a line about the rest.
func shown(result postgres.Result) (rows []map[string]string, more string) {
	for _, values := range result.Rows[:min(len(result.Rows), mostRows)] {
		row := map[string]string{}
		for i, column := range result.Columns {
			row[column.Name] = cell(column, values[i])
		}
		rows = append(rows, row)
	}
	total, exact := len(result.Rows), result.Truncated == ""
	if len(rows) > 0 {
		if n, err := strconv.Atoi(rows[0][totalColumn]); err == nil && n >= total {
			total, exact = n, true
		}
	}
	switch left := total - len(rows); {
	case !exact:
		more = fmt.Sprintf("…and at least %d more.", left+1)
	case left > 0:
		more = fmt.Sprintf("…and %d more.", left)
	}
	return rows, more
}

// cell makes NULL and false empty, so that a template's `if` reads them as it should.
func cell(column postgres.Column, value *string) string {
	switch {
	case value == nil, column.TypeID == pgtype.BoolOID && *value == "f":
		return ""
	case column.TypeID == pgtype.BoolOID:
		return "true"
	case column.Numeric():
		return text.Clip(*value, mostCell)
	}
	return Inert(text.MaskUnder(column.Name, *value), mostCell)
}

var (
	markup = regexp.MustCompile("[`*\\[\\]<>|~\\\\@$]|\\b_|_\\b|&#?\\w+;|://|(?i)www\\.|^[-+#=]|^\\d+[.)]( |$)")
	unfit  = strings.NewReplacer("`", "ˋ", "|", "¦")
)

// Inert puts anyone's text on one line, with credentials masked. What could be taken for
// Markdown is shown as code, since some chat servers have no backslash escapes.
func Inert(s string, limit int) string {
	if s = text.Line(s, limit); !markup.MatchString(s) {
		return s
	}
	if strings.HasSuffix(s, `\`) {
		s += " "
	}
	return "`" + unfit.Replace(s) + "`"
}
