package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"
)

const (
	mostOutput = 16 << 10
	mostSteps  = 10_000
)

var errTooLong = fmt.Errorf("its template writes more than %d KiB; show fewer rows or columns", mostOutput>>10)

// compile makes a template that ends when its writer fails. text/template cannot be
// cancelled, so each loop and each call is made to start with an empty write.
func compile(source string) (*template.Template, error) {
	t, err := template.New("template").Option("missingkey=error").Funcs(template.FuncMap{
		"hours": hours, "number": number, "printf": printf,
		"print": bounded(fmt.Sprint), "println": bounded(fmt.Sprintln),
		"html": bounded(template.HTMLEscaper), "js": bounded(template.JSEscaper), "urlquery": bounded(template.URLQueryEscaper),
	}).Parse(source)
	if err != nil {
		return nil, err
	}
	for _, defined := range t.Templates() {
		meter(defined.Root)
	}
	return t, nil
}

func meter(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch n := node.(type) {
		case *parse.IfNode:
			branch = n.BranchNode
		case *parse.RangeNode:
			branch = n.BranchNode
		case *parse.WithNode:
			branch = n.BranchNode
		}
		meter(branch.List)
		meter(branch.ElseList)
	}
	list.Nodes = append([]parse.Node{&parse.TextNode{NodeType: parse.NodeText}}, list.Nodes...)
}

// output is where a template is stopped.
type output struct {
	ended func() error
	text  strings.Builder
	steps int
}

func (o *output) Write(p []byte) (int, error) {
	o.steps++
	switch {
	case o.steps > mostSteps || o.ended() != nil:
		return 0, errors.New("its template runs too long; do the work in sql")
	case o.text.Len()+len(p) > mostOutput:
		return 0, errTooLong
	}
	return o.text.Write(p)
}

func execute(ctx context.Context, t *template.Template, d data) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, mostTime)
	defer cancel()
	out := &output{ended: ctx.Err}
	err := t.Execute(out, d)
	return strings.TrimSpace(out.text.String()), err
}

// bounded keeps a template from doubling a variable until memory runs out.
func bounded(join func(...any) string) func(...any) (string, error) {
	return func(values ...any) (string, error) {
		if len(values) > 32 {
			return "", errors.New("it takes at most 32 values")
		}
		if s := join(values...); len(s) <= mostOutput {
			return s, nil
		}
		return "", errTooLong
	}
}

var wide = regexp.MustCompile(`%[^a-zA-Z%]*(\d{4}|\*)`)

func printf(format string, values ...any) (string, error) {
	if len(format) > 500 || wide.MatchString(format) {
		return "", errors.New("a format has at most 500 bytes, and widths written out and under 1000")
	}
	return bounded(func(values ...any) string { return fmt.Sprintf(format, values...) })(values...)
}

// number takes NULL for 0.
func number(cell string) (float64, error) {
	n, err := strconv.ParseFloat(cmp.Or(cell, "0"), 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number", cell)
	}
	return n, nil
}

func hours(seconds string) (string, error) {
	n, err := number(seconds)
	return Hours(n), err
}

// Hours writes seconds as "3h 20m".
func Hours(seconds float64) string {
	minutes := int64(math.Round(seconds / 60))
	if minutes < 60 {
		return fmt.Sprintf("%dm", minutes)
	}
	return fmt.Sprintf("%dh %02dm", minutes/60, minutes%60)
}
