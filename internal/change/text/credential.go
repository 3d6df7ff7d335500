package text

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Masked stands in for a credential.
const Masked = "[masked]"

// Credential is a secret found in a text.
type Credential struct {
	Kind       string
	Start, End int
}

// pattern finds one kind of credential as the first group of its expression that matches. It is
// tried only on lines that hold one of its cues, in lower case.
type pattern struct {
	kind string
	cues []string
	re   func() *regexp.Regexp
	// accept, when set, tells a real value from a placeholder or a word of prose.
	accept func(string) bool
}

func (p pattern) cuedBy(lower string) bool {
	return slices.ContainsFunc(p.cues, func(cue string) bool { return strings.Contains(lower, cue) })
}

// A value may not hold spaces, or the punctuation that starts or joins commands, so that a
// command cannot be hidden from the card by dressing it as a password.
const (
	value = `[\w+/=.~!@#%^*-]`
	// bare is a password outside quotes, and quoted one inside them, where a shell takes more as it stands.
	bare   = `((?:["']?(?:` + value + `|[$?])){6,})`
	quoted = `(?:"((?:[^"\s\\]|\\\S){6,})"|'((?:[^'\s]|''){6,})')`

	passwordName = `(?i)pass(?:word|wd|phrase)["']?[ \t]*[:=][ \t]*` //nolint:gosec // It is a pattern.
	// afterName leads from the name of a secret to its value.
	afterName = `["']?(?:[ \t]*[:=][ \t]*|[ \t]+is[ \t]+|",[ \t]*)["'\x60]?(` + value + `{12,})`
)

// A word is one part of a name, a path or a date.
const word = `(?:[A-Za-z]+\d{0,4}|\d{1,4}|20\d{6}|\d\dT\d\d)`

var patterns = []pattern{
	{"an API key", []string{"sk-"}, LazyRegexp(`\b(sk-[\w-]{20,})`), func(s string) bool {
		return strings.HasPrefix(s, "sk-ant-") || strings.HasPrefix(s, "sk-proj-") || random(s) || strings.Count(s, "-") == 1
	}},
	{"an API key", []string{"k_live_", "k_test_", "aiza", "hf_", "npm_", "gsk_", "xai-"},
		LazyRegexp(`\b([sr]k_(?:live|test)_\w{16,}|AIza[\w-]{30,}|(?:hf_|npm_|gsk_|xai-)[A-Za-z0-9]{30,})`), nil},
	{"an access token", []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "xapp-"},
		LazyRegexp(`\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|(?:xox[a-z]|xapp)-[\w-]{10,})`), nil},
	{"an Asana token", []string{"1/", "2/"}, LazyRegexp(`\b([12](?:/\d{6,}){1,2}:[0-9a-f]{32})\b`), nil},
	{"an Aerie token", []string{"aerie_"}, LazyRegexp(`\b(aerie_(?:owner|agent)_[A-Z2-7]{26})`), nil},
	{"an AWS key", []string{"akia", "asia"}, LazyRegexp(`\b(A[KS]IA[0-9A-Z]{16})\b`), nil},
	{"a signed token", []string{"eyj"}, LazyRegexp(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`), nil},
	{"a bot token", []string{":aa"}, LazyRegexp(`(\d{8,10}:AA[\w-]{30,})`), nil},
	{"a webhook address", []string{"hooks"},
		LazyRegexp(`(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})`), nil},
	{"a password in an address", []string{"://"}, LazyRegexp(`://[^\s:/@]*:([\w+=.~!%^*$&'-]+)@`), filled},
	{"an authorization header", []string{"bearer", "basic"},
		LazyRegexp(`(?i)\b(?:bearer|basic)[ \t]+([\w+/=.~-]{16,})`), random},
	{"a password", []string{"passw", "passphrase"}, LazyRegexp(passwordName + `(?:` + quoted + `|["']?` + bare + `(?:["',;&]|[ \t]+#|\s*$))`), password},
	{"a password", []string{"password="}, LazyRegexp(`PASSWORD=["']?` + bare + `[ \t]`), password},
	{"a secret", []string{"--"}, LazyRegexp(`--[\w-]*(?:key|token|secret|password)[ \t]+["']?(` + value + `{12,})`), random},
	{"a secret", []string{"key", "token", "secret", "passw", "credential"},
		LazyRegexp(`(?i)(?:(?:api|access|secret|private|signing|license|auth)[ _-]?key|[a-z][_-]?token|secret|password|credentials?)` + afterName), random},
	// A key may as well be one to sort or to look up by, so words under that name are left to be read.
	{"a secret", []string{"key", "token"}, LazyRegexp(`(?i)(?:key|token)` + afterName), func(s string) bool { return random(s) && !readable(s) }},
	{"a secret", []string{"secret", "token", "key"}, LazyRegexp(`(?i)(?:secret|token|api[_-]?key)["']?[ \t]*[:=][ \t]*(?:` + quoted + `|` + bare + `\s*$)`), func(s string) bool {
		return len(s) >= 12 && strings.ContainsAny(s, `$'"`) && password(s) && random(s)
	}},
}

var (
	keyMarker = LazyRegexp(`-----(BEGIN|END) [A-Z ]*PRIVATE KEY`)
	// A line of a key's body, perhaps indented or behind a diff's mark.
	keyLine     = LazyRegexp(`^[ +-]?\s*([A-Za-z0-9+/]+={0,2})\s*$`)
	keyInline   = LazyRegexp(`[A-Za-z0-9+/]{16,}={0,2}`)
	placeholder = LazyRegexp(`(?i)^(?:[~/*<]|\$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+|\d)?$|\$[{(]|\$env:|\{\{|\[\w+\]$|\./|your|changeme|example|password$|required$|optional$|string$|redacted$|x{4,}$)`)
	envName     = LazyRegexp(`^[A-Z]+(?:_[A-Z0-9]+)+$`)
	wordy       = LazyRegexp(`^` + word + `(?:[._/+-]` + word + `)+\.?$`)
	syllables   = LazyRegexp(`[A-Z]?[a-z]{2,}`)
	year        = LazyRegexp(`20[23]\d`)
	unsayable   = LazyRegexp(`(?i)^[^aeiouy]+$|[^aeiouy]{5}`)
	// Code that names a password, as in settings.db_password.
	reference = LazyRegexp(`(?i)^[a-z_.]+[._]pass(?:word|wd|phrase)$`)
	// A path of plain words can be as long as a line of a key, and in its alphabet.
	wordPath = LazyRegexp(`^/?(?:[A-Z]*[a-z]{2,}[A-Z]*\d*/?)+$`)
)

func filled(s string) bool { return !placeholder().MatchString(s) && !envName().MatchString(s) }

// password reports whether s is one, and not a variable, a placeholder or something that a shell would run.
func password(s string) bool {
	runs := strings.Contains(s, "$(") || strings.Contains(s, "${") || strings.Contains(s, "$IFS") || strings.ContainsAny(s, "`|")
	return filled(s) && !reference().MatchString(s) && !runs
}

// readable reports whether most of s is words, as in created_at_desc2x or userAccountId2.
func readable(s string) bool {
	inWords := strings.Count(s, "_") + strings.Count(s, "-") + strings.Count(s, ".") + len(year().FindString(s))
	for _, word := range syllables().FindAllString(s, -1) {
		if !unsayable().MatchString(word) && strings.Trim(word, "abcdef") != "" { // The last is no word if it can be hex.
			inWords += len(word)
		}
	}
	return inWords*4 >= len(s)*3
}

func random(s string) bool {
	if !filled(s) || wordy().MatchString(s) {
		return false
	}
	if strings.ContainsFunc(s, unicode.IsDigit) {
		return strings.ContainsFunc(s, unicode.IsLetter)
	}
	upper := len(s) - len(strings.Map(dropUpper, s))
	return len(s) >= 20 && upper > len(s)/4 && upper < len(s)
}

func dropUpper(r rune) rune {
	if unicode.IsUpper(r) {
		return -1
	}
	return r
}

// Credentials returns the credentials in s, in order and without overlap.
func Credentials(s string) []Credential {
	var found []Credential
	offset, inKey := 0, false
	whole := strings.ToLower(s)
	possible := slices.DeleteFunc(slices.Clone(patterns), func(p pattern) bool { return !p.cuedBy(whole) })
	for line := range strings.Lines(s) {
		const shortestCredential = len("://:a@")
		if len(line) < shortestCredential && !inKey {
			offset += len(line)
			continue
		}
		var here []Credential
		here, inKey = privateKey(line, inKey)
		lower := strings.ToLower(line)
		for _, p := range possible {
			if !p.cuedBy(lower) {
				continue
			}
			for _, m := range p.re().FindAllStringSubmatchIndex(line, -1) {
				for m[2] < 0 {
					m = m[2:]
				}
				if p.accept == nil || p.accept(line[m[2]:m[3]]) {
					here = append(here, Credential{p.kind, m[2], m[3]})
				}
			}
		}
		slices.SortStableFunc(here, func(a, b Credential) int { return a.Start - b.Start })
		for _, c := range here {
			c.Start, c.End = c.Start+offset, c.End+offset
			if last := len(found) - 1; last >= 0 && c.Start < found[last].End {
				found[last].End = max(found[last].End, c.End)
			} else {
				found = append(found, c)
			}
		}
		offset += len(line)
	}
	return found
}

// privateKey finds key material on one line. A diff's context can start in the
// middle of a key, so a full line of base64 counts without the key's first marker.
// Only base64 is ever masked: a marker cannot hide the prose that follows it.
func privateKey(line string, inKey bool) (found []Credential, stillInKey bool) {
	const kind, fullLine = "a private key", 64
	if strings.Contains(line, "PRIVATE KEY") && keyMarker().MatchString(line) {
		markers := keyMarker().FindAllStringSubmatchIndex(line, -1)
		from := markers[0][1]
		for _, m := range keyInline().FindAllStringIndex(line[from:], -1) {
			found = append(found, Credential{kind, from + m[0], from + m[1]})
		}
		last := markers[len(markers)-1]
		return found, line[last[2]:last[3]] == "BEGIN"
	}
	if !inKey && len(line) < fullLine {
		return nil, false
	}
	m := keyLine().FindStringSubmatchIndex(line)
	if m == nil {
		return nil, false
	}
	body := line[m[2]:m[3]]
	mixed := strings.ContainsFunc(body, unicode.IsUpper) && strings.ContainsFunc(body, unicode.IsLower)
	if inKey || (len(body) >= fullLine && len(body) <= 76 && mixed && !wordPath().MatchString(body)) {
		return []Credential{{kind, m[2], m[3]}}, true
	}
	return nil, false
}

// A credential of this length is unlikely to be an ordinary word too.
const longCredential = 8

// Known returns a function that masks the credentials of source wherever they turn up.
func Known(source string) func(string) string {
	var pairs []string
	for _, c := range Credentials(source) {
		if c.End-c.Start >= longCredential {
			pairs = append(pairs, source[c.Start:c.End], Masked)
		}
	}
	return strings.NewReplacer(pairs...).Replace
}

// Mask replaces each credential in s, and keeps every line where it was.
//
// An edit can take away the name by which a credential is known, so a long one is also
// masked wherever else it stands. That does not hold for one on a diff's added line, or a
// proposal could hide any word by calling it a password.
func Mask(s string) string { return mask(s, true) }

// MaskedLines returns, as they are, the lines of s in which Mask hides something.
func MaskedLines(s string) (lines []string) {
	masked := strings.Split(Mask(s), "\n")
	for i, line := range strings.Split(s, "\n") {
		if line != masked[i] {
			lines = append(lines, Reveal(strings.TrimSuffix(line, "\r")))
		}
	}
	return lines
}

// MaskUnder is Mask for a value under a column's name, by which alone a password is known.
func MaskUnder(name, value string) string {
	label, masked := name+": ", Mask(value)
	if labelled, ok := strings.CutPrefix(Mask(label+masked), label); ok {
		return labelled
	}
	return masked
}

// Script is Safe for a text that its proposer wrote all of, and that would run. As on a diff's
// added lines, a credential is masked only where it is known for one.
func Script(s string) string { return Reveal(mask(s, false)) }

func mask(s string, everywhere bool) string {
	var b strings.Builder
	var elsewhere []string
	done, lineStart := 0, 0
	for _, c := range Credentials(s) {
		if i := strings.LastIndexByte(s[done:c.Start], '\n'); i >= 0 {
			lineStart = done + i + 1
		}
		if everywhere && s[lineStart] != '+' && c.End-c.Start >= longCredential {
			elsewhere = append(elsewhere, s[c.Start:c.End], Masked)
		}
		b.WriteString(s[done:c.Start])
		b.WriteString(Masked)
		done = c.End
	}
	if done == 0 {
		return s
	}
	return strings.NewReplacer(elsewhere...).Replace(b.String() + s[done:])
}

// KeepsCredentials refuses what was written from the masked form of a file that holds a credential.
func KeepsCredentials(file string, written ...*string) error {
	for _, s := range written {
		if s != nil && strings.Contains(*s, Masked) && Mask(file) != file {
			return errors.New("the edit holds " + Masked + ", which would overwrite a real credential")
		}
	}
	return nil
}
