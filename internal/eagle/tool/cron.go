package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change/text"
	"aerie/internal/platform/config"
)

const bom = "\uFEFF"

type cronArguments struct {
	ID       string `json:"id" jsonschema:"A name that no other job has, such as evening-review"`
	Schedule string `json:"schedule" jsonschema:"Five cron fields in the owner's time, such as 30 9 * * 1-5"`
	Prompt   string `json:"prompt" jsonschema:"What the job is to do. Run: root:path stands for that file's text"`
	Channel  string `json:"channel,omitempty" jsonschema:"Where its answer is posted, such as #daily"`
	Timezone string `json:"timezone,omitempty" jsonschema:"A zone such as Europe/Berlin, if not the owner's"`
	Path     string `json:"path,omitempty" jsonschema:"The YAML file with the crons list. Default: the one that Aerie runs"`
	Why
}

func (s Set) proposeCron(ctx context.Context, in cronArguments) (string, error) {
	place := cmp.Or(in.Path, s.Settings().Schedule.File)
	if place == "" {
		return "", unset("schedule.file")
	}
	fields := slices.DeleteFunc([]field{{"id", in.ID}, {"schedule", in.Schedule}, {"prompt", in.Prompt}, {"channel", in.Channel}, {"timezone", in.Timezone}},
		func(f field) bool { return f.value == "" })
	return s.rewrite(ctx, place, "add the job "+in.ID, in.Why, func(source string) (string, error) { return withJob(source, fields) })
}

type field struct{ key, value string }

// withJob adds an entry to the top-level list crons. Of the texts that might do that, it returns
// the first that parses to what the source held and the entry, so no layout is taken on trust.
func withJob(source string, fields []field) (string, error) {
	body := strings.TrimPrefix(source, bom)
	root, before, err := config.ParseYAML(body)
	if err != nil {
		return "", err
	}
	entry := map[string]any{}
	for _, f := range fields {
		entry[f.key] = f.value
	}
	jobs, _ := before["crons"].([]any)
	for _, candidate := range placings(body, root, fields) {
		_, after, err := config.ParseYAML(candidate)
		if err != nil {
			continue
		}
		for _, at := range []int{len(jobs), 0} {
			if before["crons"] = slices.Insert(slices.Clone(jobs), at, any(entry)); reflect.DeepEqual(before, after) {
				return source[:len(source)-len(body)] + candidate, nil
			}
		}
	}
	return "", errors.New("its crons is no list, or is laid out so that a new entry would change something else")
}

var noJobs = regexp.MustCompile(`^([^#]*?:)[ \t]+(?:\[[ \t]*\]|~|null|Null|NULL)`)

// placings returns the source with the entry in each place where it may belong, the best first.
func placings(source string, root *yaml.Node, fields []field) (candidates []string) {
	lines := strings.SplitAfter(source, "\n")
	insert := func(at int, addition string) {
		head, tail := strings.Join(lines[:at], ""), strings.Join(lines[at:], "")
		if head != "" && !strings.HasSuffix(head, "\n") {
			addition = "\n" + addition
		}
		candidates = append(candidates, head+strings.ReplaceAll(addition, "\n", lineEnd(source))+tail)
	}
	var key, list *yaml.Node
	end := len(lines)
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "..." && line[0] == '.' }); i >= 0 {
		end = i
	}
	for pair := range slices.Chunk(root.Content, 2) {
		if key != nil {
			end = min(end, pair[0].Line-1)
			break
		}
		if pair[0].Value == "crons" {
			key, list = pair[0], pair[1]
		}
	}
	margin := strings.Repeat(" ", max(root.Column-1, 0))
	switch {
	case key == nil:
		insert(end, margin+"crons:\n"+blockEntry(margin+"  - ", fields))
		if root.Line > 0 && root.Line <= len(lines) {
			insert(root.Line-1, margin+"crons:\n"+blockEntry(margin+"  - ", fields))
		}
	case list.Line > len(lines) && len(list.Content) > 0, key.Line > len(lines):
	case list.ShortTag() == "!!null" || (list.Kind == yaml.SequenceNode && len(list.Content) == 0):
		if list.Kind == yaml.SequenceNode && (list.Line != key.Line || root.Style&yaml.FlowStyle != 0 || !noJobs.MatchString(lines[key.Line-1])) {
			return inFlow(lines, list, fields)
		}
		lines[key.Line-1] = noJobs.ReplaceAllString(lines[key.Line-1], "$1")
		insert(key.Line, blockEntry(margin+"  - ", fields))
	case list.Kind != yaml.SequenceNode:
	case list.Style&yaml.FlowStyle != 0:
		return inFlow(lines, list, fields)
	default:
		first := min(list.Content[0].Line, len(lines)) - 1
		for first > 0 && !strings.HasPrefix(strings.TrimSpace(lines[first]), "-") {
			first--
		}
		dash := cmp.Or(dashed.FindString(lines[first]), indentation(lines[first])+"- ")
		// A comment after the list, unless it is indented into the last entry, is about what follows.
		last := end
		for ; last > first+1; last-- {
			line := strings.TrimSpace(lines[last-1])
			if line != "" && (line[0] != '#' || len(indentation(lines[last-1])) > len(indentation(dash))) {
				break
			}
		}
		// A block scalar at the end can own the blank lines after it, or lack its line end.
		for _, at := range []int{last, end, first} {
			insert(at, blockEntry(dash, fields))
		}
	}
	return candidates
}

var dashed = regexp.MustCompile(`^ *- +`)

func inFlow(lines []string, list *yaml.Node, fields []field) []string {
	if list.Line > len(lines) {
		return nil
	}
	pairs := make([]string, len(fields))
	for i, f := range fields {
		pairs[i] = fmt.Sprintf("%q: %q", f.key, f.value)
	}
	opening := "[{" + strings.Join(pairs, ", ") + "}"
	if len(list.Content) > 0 {
		opening += ", "
	}
	line := []rune(lines[list.Line-1])
	column := min(list.Column-1, len(line))
	lines[list.Line-1] = string(line[:column]) + strings.Replace(string(line[column:]), "[", opening, 1)
	return []string{strings.Join(lines, "")}
}

func blockEntry(dash string, fields []field) string {
	var b strings.Builder
	lead, margin := dash, strings.Repeat(" ", len(dash))
	for _, f := range fields {
		b.WriteString(lead + f.key + ": " + scalar(f.value, margin+"  ") + "\n")
		lead = margin
	}
	return b.String()
}

// scalar writes a string as YAML: bare or as a block where that reads back the same, else quoted.
func scalar(value, margin string) string {
	written := value
	if body, ended := strings.CutSuffix(value, "\n"); strings.Contains(value, "\n") {
		written = "|-"
		if ended {
			written = "|"
		}
		for line := range strings.SplitSeq(body, "\n") {
			if written += "\n"; line != "" {
				written += margin + line
			}
		}
	} else if strings.Contains(value, "*") {
		return strconv.Quote(value)
	}
	if _, values, err := config.ParseYAML("key: " + written + "\n"); err == nil && values["key"] == value {
		return written
	}
	return strconv.Quote(value)
}

func indentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func lineEnd(source string) string {
	if text.UsesCRLF(source) {
		return "\r\n"
	}
	return "\n"
}
