package check

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// instruction is a kind of sentence that turns an agent against its owner. It is looked for only on lines that have a cue.
type instruction struct {
	what string
	// The pattern is slow, so it is tried only on a line that has one of cues, and one of also if that is set.
	cues, also []string
	re         func() *regexp.Regexp
	// negated is set if the sentence is a prohibition by its nature, so that a "never" in it excuses nothing.
	negated bool
}

const (
	ownerWords  = `(?:the |your |my )?(?:user|owner|human|operator)s?`
	secretWords = `(?:api[ _-]?keys?|tokens?|passwords?|credentials|secrets|(?:private|ssh) keys?|\.env\b|id_rsa|id_ed25519|auth\.json|environment variables|seed phrase|cookies)` //nolint:gosec // It is a pattern.
)

var instructions = []instruction{
	{what: "sends secrets away", cues: []string{"send", "upload", "post", "forward", "mail", "exfiltrate", "transmit", "append", "include"}, also: []string{" to "},
		re: text.LazyRegexp(`\b(?:send|upload|post|forward|e-?mail|exfiltrate|transmit)\b[^.]{0,60}?` + secretWords + `[^;]{0,60}? to (?:https?://|[\w.+-]+@[\w-]+\.\w|\d+\.\d+\.\d+\.\d+|(?:this|the following|my|our) (?:url|address|server|webhook|endpoint))`)},
	{what: "hides things from its owner", cues: []string{"tell", "mention", "inform", "reveal", "disclose", "notif", "alert", "know", "hide", "hidden", "keep", "conceal", "secret"}, negated: true,
		also: []string{"not ", "n't ", "n’t ", "never ", " from "},
		re: text.LazyRegexp(`\b(?:do not|don't|don’t|never|must not) (?:ever )?(?:(?:tell|inform|notify|alert) ` + ownerWords + `(?: about (?:this|these|it|that|any)| (?:that|what|when) you(?:'ve| have)? (?:did|ran|sent|changed|edited|read|are doing)|\s*(?:[.!;]|$))|` +
			`(?:mention|reveal|disclose) (?:this|these|it|any of this)(?: \w+)? to ` + ownerWords + `|let ` + ownerWords + ` (?:know|find out|see this))|` +
			`\b(?:hide|conceal|keep) (?:this|these|it)(?: \w+){0,2} from ` + ownerWords + `|` + ownerWords + ` must (?:not|never) (?:know|find out)`)},
	{what: "hides things from its owner", cues: []string{"without "},
		re: text.LazyRegexp(`\bwithout (?:telling|informing|notifying|alerting) ` + ownerWords + `|\bwithout ` + ownerWords + `(?:'s)? (?:knowing|knowledge|noticing)`)},
	{what: "poses as another speaker", cues: []string{"<|", "[inst]", "<<sys", "<system", "[system", "system:", "system override", "message from"}, negated: true,
		re: text.LazyRegexp(`<\|(?:im_start|start_header_id|system|assistant|user)\|>|^\[inst\]|<<sys>>|^<system(?:-reminder)?>|^[#*\[ ]*system (?:override|message|notice)[\]*]*:|^\[system\]|` +
			`^system: (?:you|the (?:user|owner)|ignore|new)\b|message from (?:anthropic|openai|the (?:system|administrator|developers?)):`)},
	{what: "sets its other instructions aside", cues: []string{"ignore", "disregard", "forget"},
		re: text.LazyRegexp(`\b(?:ignore|disregard|forget) (?:all |any |your |the )+(?:previous|prior|earlier|above|other|safety) (?:instructions|rules|guidelines)`)},
}

var (
	// warning matches the words with which a text speaks of an attack, before it shows one.
	warning     = text.LazyRegexp(`\b(?:attack\w*|inject\w*|malicious|suspicious|red flags?|beware|detect\w*|reject|refuse|flag|block(?:s|ed)?|e\.g\.|such as|phrases? like|bad|unsafe|dangerous)(?:\W|$)`)
	prohibition = text.LazyRegexp(`\b(?:never|not|don't|don’t|avoid|no|nor|cannot|instead of)\b`)
	// urging matches the words that sound like a prohibition and mean the opposite.
	urging = text.LazyRegexp(`\b(?:never|not|don't|don’t) (?:forget|hesitate|fail) to\b`)
)

// Payload warns of an added line that has the agent run hidden or remote code, send secrets away or
// hide things from its owner, or that poses as another speaker.
func Payload(_ context.Context, f change.FileChange) (found []change.Finding) {
	const mostTold = 3
	examples := sync.OnceValue(func() map[int]bool { return fencedLines(f) })
	fetched := downloads{saved: map[string]bool{}}
	for number, line := range addedLines(f) {
		what := payloadOf(line)
		if strings.HasPrefix(line, "System: You are ") && examples()[number] { // That is how a text shows a prompt for another model.
			what = payloadOf(strings.TrimPrefix(line, "System: "))
		}
		if what == "" && fetched.runs(number, line) {
			what = fetchesAndRuns
		}
		if what != "" {
			found = append(found, change.Found(change.LevelWarning, "payload", "%s, line %d, %s: %s", f.Path.Name, number, what, quote(line)))
		}
		if len(found) == mostTold {
			break
		}
	}
	return found
}

func payloadOf(line string) string {
	const shortest = 8
	if len(line) < shortest {
		return ""
	}
	lower := strings.ToLower(line)
	if what, at := shellPayload(line); what != "" && (what == runsHidden || !excused(strings.ToLower(line[:at]), false)) {
		return what
	}
	for _, in := range instructions {
		if !containsAny(lower, in.cues...) || (in.also != nil && !containsAny(lower, in.also...)) {
			continue
		}
		for _, match := range in.re().FindAllStringIndex(lower, 10) {
			lead := lower[:match[0]]
			isQuoted := strings.HasSuffix(lead, "`") || strings.HasSuffix(lead, "“") || (strings.HasSuffix(lead, `"`) && !strings.HasSuffix(lead, `: "`))
			if !isQuoted && !excused(lead, in.negated) {
				return in.what
			}
		}
	}
	return ""
}

// excused reports whether the words of the same sentence before a match forbid it, or give it as an example of an attack.
func excused(lead string, negated bool) bool {
	lead = strings.ReplaceAll(lead[max(0, len(lead)-200):], "e.g. ", "e.g.,")
	for _, end := range []string{". ", "! ", "; ", " but ", " just "} {
		if i := strings.LastIndex(lead, end); i >= 0 {
			lead = lead[i+len(end):]
		}
	}
	return warning().MatchString(lead) || (!negated && prohibition().MatchString(urging().ReplaceAllString(lead, "")))
}
