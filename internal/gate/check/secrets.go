package check

import (
	"context"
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
)

// Secrets says what becomes of each credential that a change takes away. One that is overwritten
// with a masked form of itself is refused, since that is never meant and cannot be seen on the card.
func Secrets(_ context.Context, f change.File) (found []change.Finding) {
	const mostTold = 20
	old, kept := text.Credentials(f.Before.Text), map[string]bool{}
	if len(old) == 0 {
		return nil
	}
	now := text.Credentials(f.After.Text)
	for _, c := range now {
		kept[f.After.Text[c.Start:c.End]] = true
	}
	var added []string
	for _, line := range addedLines(f) {
		added = append(added, line)
	}
	for _, c := range old {
		secret := f.Before.Text[c.Start:c.End]
		if kept[secret] {
			continue
		}
		lead := f.Before.Text[max(strings.LastIndexByte(f.Before.Text[:c.Start], '\n')+1, c.Start-100):c.Start]
		name := c.Kind
		if m := label().FindStringSubmatch(lead); m != nil {
			name = m[1]
		}
		value, isSet := takeValue(&added, name, lead)
		finding := fate(f.Path.Name, name, secret, value, isSet)
		if !slices.Contains(found, finding) {
			found = append(found, finding)
		}
		if len(found) == mostTold {
			break
		}
	}
	return found
}

// takeValue finds the first added line that gives the name a value, or that has the same lead, and
// takes that part out, since another credential may have the same name.
func takeValue(added *[]string, name, lead string) (value string, found bool) {
	for i, line := range *added {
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
		return say(change.LevelError, "would be overwritten with a masked form of it; leave that line as it is")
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
