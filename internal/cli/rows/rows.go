// Package rows writes the result of a query as a table or as CSV.
package rows

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"aerie/internal/change/text"
	"aerie/internal/platform/postgres"
)

// widestColumn keeps one long value from padding every other row. That value is shown whole.
const widestColumn = 60

var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`)

// Table gives each row one line, so that no value can pass for another row.
func Table(result postgres.Result) string {
	widths := make([]int, len(result.Columns))
	lines := make([][]string, 0, len(result.Rows)+2)
	for _, row := range withHeader(result) {
		cells := make([]string, len(row))
		for i, value := range row {
			if cells[i] = "NULL"; value != nil {
				cells[i] = text.Reveal(oneLine.Replace(*value))
			}
			widths[i] = max(widths[i], min(shownWidth(cells[i]), widestColumn))
		}
		lines = append(lines, cells)
	}
	var table strings.Builder
	for n, cells := range lines {
		rules := make([]string, len(cells))
		for i, cell := range cells {
			padding := strings.Repeat(" ", max(widths[i]-shownWidth(cell), 0))
			if result.Columns[i].Numeric() {
				cells[i] = padding + cell
			} else if i < len(cells)-1 {
				cells[i] = cell + padding
			}
			rules[i] = strings.Repeat("-", widths[i])
		}
		fmt.Fprintln(&table, strings.Join(cells, " | "))
		if n == 0 {
			fmt.Fprintln(&table, strings.Join(rules, "-+-"))
		}
	}
	return table.String() + "(" + text.Count(len(result.Rows), "row") + ")\n"
}

func shownWidth(s string) (cells int) {
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		default:
			cells++
		}
	}
	return cells
}

var (
	formulaStart = regexp.MustCompile(`^(?:[\t\r\n]|[\s\p{Z}]*[-=+@＝＋－＠])`)
	plainNumber  = regexp.MustCompile(`^[-+]?\d+(?:\.\d+)?$`)
)

// CSV tells NULL from the empty string as Postgres does, by quoting the second.
func CSV(result postgres.Result) string {
	var csv strings.Builder
	for n, row := range withHeader(result) {
		cells := make([]string, len(row))
		for i, value := range row {
			if value == nil {
				continue
			}
			cell := text.Reveal(*value)
			isNumber := (n > 0 && result.Columns[i].Numeric()) || plainNumber.MatchString(cell)
			if !isNumber && formulaStart.MatchString(cell) {
				cell = "'" + cell
			}
			// Some spreadsheets also split at semicolons and tabs.
			if cell == "" || strings.ContainsAny(cell, "\",;\t\r\n") {
				cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
			cells[i] = cell
		}
		fmt.Fprintln(&csv, strings.Join(cells, ","))
	}
	return csv.String()
}

func withHeader(result postgres.Result) [][]*string {
	header := make([]*string, len(result.Columns))
	for i := range result.Columns {
		header[i] = &result.Columns[i].Name
	}
	return append([][]*string{header}, result.Rows...)
}
