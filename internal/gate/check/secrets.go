package check

import (
	"context"
	"maps"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

var (
	// label matches the name just before a value, as in `"api_key": "` or `--token `.
	label = text.LazyRegexp(`([\w.-]+)["']?(?:[ \t]*[:=][ \t]*|[ \t]+|",[ \t]*)["'\x60]?(?:(?i:bearer|basic) )?$`)
	// masking matches the ways in which agents and their tools show a secret without showing it.
	masking     = text.LazyRegexp(`(?i)\*{3}|•{3}|●{3}|…|\w\.{3}|\.{3}\w|^\.{3}$|x{6}|redacted|[\[<(](?:masked|hidden|secret|removed|omitted)[\]>)]`)
	environment = text.LazyRegexp(`^(?:\$\{?[A-Z_]|(?:env|file|cmd|op|vault):)`)
	holdsSecret = text.LazyRegexp(`(?i)(?:(?:api|access|secret|private|signing|license|auth)[_-]?key|token|secret|pass(?:word|wd|phrase))$`)
	comment     = text.LazyRegexp(`(?:^|\s)(?:#|//)`)
)

// Secrets says what becomes of each credential that a change takes away. One that is overwritten
// with a masked form of itself is refused, since that is never meant and cannot be seen on the card.
func Secrets(ctx context.Context, f change.FileChange) []change.Finding {
	const mostTold = 20
	all := secretsByKey(ctx, f)
	if !slices.ContainsFunc(all, isRefusal) {
		all = append(secretsByLine(f), all...)
	}
	if slices.ContainsFunc(all, isRefusal) {
		all = slices.DeleteFunc(all, func(finding change.Finding) bool { return !isRefusal(finding) })
	}
	var found []change.Finding
	for _, finding := range all {
		if len(found) < mostTold && !slices.Contains(found, finding) {
			found = append(found, finding)
		}
	}
	return found
}

func isRefusal(f change.Finding) bool { return f.Level == change.LevelError }

// secretsByKey compares a file of settings key by key. That finds a secret which only its name gives
// away, one that is not on its name's line, and one that has changed places with another.
func secretsByKey(ctx context.Context, f change.FileChange) (found []change.Finding) {
	if settingsFormat(f.Path) == "" {
		return nil
	}
	known := map[string]bool{}
	for _, c := range text.Credentials(f.Before.Text) {
		known[f.Before.Text[c.Start:c.End]] = true
	}
	// The search for a mask is worth its time only if it saves parsing the file.
	if len(known) == 0 && shared(ctx, settingsFormat(f.Path), f.After.Text) == nil && !masking().MatchString(f.After.Text) {
		return nil
	}
	before, after, ok := ReadValues(ctx, f)
	if !ok {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(before)) {
		gone, come := lacking(before[key], after[key]), lacking(after[key], before[key])
		if len(gone) == 0 || len(come) == 0 {
			continue
		}
		name := key[strings.LastIndexByte(key, '.')+1:]
		isSecret := func(value string) bool {
			return known[value] || (holdsSecret().MatchString(name) && value != "" && !masking().MatchString(value))
		}
		if slices.ContainsFunc(gone, isSecret) && slices.ContainsFunc(come, isMask) {
			found = append(found, overwritten(f.Path.Name, name))
		} else if known[gone[0]] && known[come[0]] {
			found = append(found, fate(f.Path.Name, name, gone[0], come[0], true))
		}
	}
	return found
}

// lacking returns the values, trimmed, that the others do not have as often.
func lacking(values, others []string) (extra []string) {
	count := map[string]int{}
	for _, value := range others {
		count[strings.TrimSpace(value)]++
	}
	for _, value := range values {
		value = strings.TrimSpace(value)
		if count[value]--; count[value] < 0 {
			extra = append(extra, value)
		}
	}
	return extra
}

// isMask reports whether all of a value stands in for a secret, as against prose with an ellipsis in it.
func isMask(value string) bool {
	value = strings.Trim(value, `"', `)
	return masking().MatchString(value) && (!strings.Contains(value, " ") || strings.ContainsAny(value[:1], "[<("))
}

// use is a credential as it stands in a text.
type use struct {
	secret    string
	commented bool
}

// useOf also returns what goes before the credential on its line.
func useOf(source string, c text.Credential) (_ use, lead string) {
	lead = source[max(0, c.Start-100):c.Start]
	lead = lead[strings.LastIndexByte(lead, '\n')+1:]
	return use{source[c.Start:c.End], comment().MatchString(lead)}, lead
}

// secretsByLine looks for each credential's name on the added lines. It counts, since one key may be
// in use in two places, and an old line may be the same as a new one.
func secretsByLine(f change.FileChange) (found []change.Finding) {
	const mostFollowed = 200 // Each one costs a pass over the added lines.
	old := text.Credentials(f.Before.Text)
	if len(old) == 0 {
		return nil
	}
	kept, lines := map[use]int{}, map[string]int{}
	for _, c := range text.Credentials(f.After.Text) {
		u, _ := useOf(f.After.Text, c)
		kept[u]++
	}
	for _, line := range joinedLines(f.After.Text) {
		lines[line]++
	}
	// A use whose line is as it was comes first, so that what is lost is laid to the line that changed.
	var moved []text.Credential
	end, isSame := 0, false
	for _, c := range old {
		if c.Start >= end {
			start := strings.LastIndexByte(f.Before.Text[:c.Start], '\n') + 1
			line, _, _ := strings.Cut(f.Before.Text[start:], "\n")
			end, line = start+len(line), strings.TrimSpace(line)
			lines[line]--
			isSame = lines[line] >= 0
		}
		if u, _ := useOf(f.Before.Text, c); isSame && kept[u] > 0 {
			kept[u]--
		} else {
			moved = append(moved, c)
		}
	}
	if len(moved) == 0 {
		return nil
	}
	added := lacking(allLines(f.After.Text), allLines(f.Before.Text))
	for _, c := range moved {
		u, lead := useOf(f.Before.Text, c)
		if live := (use{secret: u.secret}); kept[u] == 0 {
			u = live // It may have lost its comment mark.
		}
		if kept[u] > 0 {
			kept[u]--
			continue
		}
		name := c.Kind
		if m := label().FindStringSubmatch(lead); m != nil {
			name = m[1]
		}
		value, isSet := takeValue(&added, name, lead)
		if !isSet && name == c.Kind && slices.ContainsFunc(added, isMask) { // It had a line of its own, as a private key has.
			found = append(found, overwritten(f.Path.Name, name))
		} else {
			found = append(found, fate(f.Path.Name, name, u.secret, value, isSet))
		}
		if len(found) == mostFollowed {
			break
		}
	}
	return found
}

func allLines(source string) (lines []string) {
	for _, line := range joinedLines(source) {
		lines = append(lines, line)
	}
	return lines
}

// takeValue finds the first added line that gives the name a value, or that has the same lead, and
// takes that part out, since another credential may have the same name. A comment stands only for a comment.
func takeValue(added *[]string, name, lead string) (value string, found bool) {
	for i, line := range *added {
		if (strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")) && !comment().MatchString(lead) {
			continue
		}
		before, rest, found := strings.Cut(line, name)
		if found = found && (before == "" || !isWordByte(before[len(before)-1])) && (rest == "" || !isWordByte(rest[0])); found {
			rest = strings.TrimLeft(strings.TrimLeft(rest, `"'`), ":= \t")
		} else if lead = strings.TrimSpace(lead); len(lead) > 3 {
			_, rest, found = strings.Cut(line, lead)
		}
		if !found {
			continue
		}
		if rest = strings.TrimSpace(rest); rest != "" && strings.ContainsAny(rest[:1], "\"'`") {
			value, rest, _ = strings.Cut(rest[1:], rest[:1])
		} else {
			value, rest, _ = strings.Cut(rest, ",")
			value, _, _ = strings.Cut(value, " #")
		}
		(*added)[i] = before + " " + rest
		return strings.TrimPrefix(strings.TrimSpace(value), "Bearer "), true
	}
	return "", false
}

func isWordByte(b byte) bool {
	return b == '_' || ('a' <= b|0x20 && b|0x20 <= 'z') || ('0' <= b && b <= '9')
}

// fate says what a change does to one secret. It never quotes a value.
func fate(file, name, secret, value string, isSet bool) change.Finding {
	say := func(level change.Level, what string) change.Finding {
		return change.Found(level, "secret", "in %s, the secret of %s %s", file, text.Line(name, 60), what)
	}
	switch {
	case !isSet:
		return say(change.LevelWarning, "is removed")
	case value == secret || strings.HasPrefix(value, secret+"@"):
		return say(change.LevelNote, "is written in another way")
	case masking().MatchString(value):
		return overwritten(file, name)
	case value == "" || slices.Contains([]string{"null", "~", "none", "false"}, strings.ToLower(value)):
		return say(change.LevelWarning, "is emptied")
	case environment().MatchString(value):
		return say(change.LevelWarning, "is replaced by a reference, which works only if that is set")
	case strings.Contains(secret, value):
		return say(change.LevelWarning, "is cut short")
	case len(text.Credentials(name+": "+value)) == 0 && !strings.Contains(value, "@"):
		return say(change.LevelWarning, "is replaced by something that does not look like one")
	}
	return say(change.LevelNote, "is changed to another")
}

func overwritten(file, name string) change.Finding {
	return change.Found(change.LevelError, "secret", "in %s, the secret of %s would be overwritten with a masked form of it; leave that line as it is", file, text.Line(name, 60))
}
