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
	// least is how many bytes without a space the line must have in a row. Asking that is much quicker than the expression.
	least int
	// accept, when set, tells a real value from a placeholder or a word of prose.
	accept func(string) bool
	// on, when set, is what the line must match too.
	on func() *regexp.Regexp
}

// named makes cues of names, with each character that can end one before its value.
func named(names ...string) (cues []string) {
	for _, name := range names {
		for _, end := range ":=\"' \t" {
			cues = append(cues, name+string(end))
		}
	}
	return cues
}

func longestRun(line string) (longest int) {
	for field := range strings.FieldsSeq(line) {
		longest = max(longest, len(field))
	}
	return longest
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

	// assigned leads from a name to its value, in settings, code or Markdown.
	assigned      = `["'\]*]{0,2}[ \t]*(?::[ \t]*(?:str|string)[ \t]*=|:=|=>|[:=])(?:\*\*)?[ \t]*`
	passwordName  = `(?i)pass(?:word|wd|phrase)` + assigned
	passwordValue = `(?:` + quoted + `|["']?` + bare + `(?:["',;&}]|[ \t]+#|\s*$))`
	// afterName leads from the name of a secret to its value.
	afterName = `(?:` + assigned + `|[ \t]*\|[ \t]*|["']?[ \t]+is[ \t]+|"?",[ \t]*|>)["'\x60]?(` + value + `{12,})`
)

// A word is one part of a name, a path or a date.
const word = `(?:[A-Za-z]+\d{0,4}|\d{1,4}|20\d{6}|\d\dT\d\d)`

var patterns = []pattern{
	{kind: "an API key", cues: []string{"sk-"}, re: LazyRegexp(`\b(sk-[\w-]{20,})`), accept: func(s string) bool {
		return strings.HasPrefix(s, "sk-ant-") || strings.HasPrefix(s, "sk-proj-") || random(s) || strings.Count(s, "-") == 1
	}},
	{kind: "an API key", cues: []string{"k_live_", "k_test_", "aiza", "hf_", "npm_", "gsk_", "xai-"},
		re: LazyRegexp(`\b([sr]k_(?:live|test)_\w{16,}|AIza[\w-]{30,}|(?:hf_|npm_|gsk_|xai-)[A-Za-z0-9]{30,})`)},
	{kind: "an access token", cues: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "xapp-"},
		re: LazyRegexp(`\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|(?:xox[a-z]|xapp)-[\w-]{10,})`)},
	{kind: "an Asana token", cues: []string{"1/", "2/"}, re: LazyRegexp(`\b([12](?:/\d{6,}){1,2}:[0-9a-f]{32})\b`)},
	{kind: "an Aerie token", cues: []string{"aerie_"}, re: LazyRegexp(`\b(aerie_(?:owner|agent)_[A-Z2-7]{26})`)},
	{kind: "an AWS key", cues: []string{"akia", "asia"}, re: LazyRegexp(`\b(A[KS]IA[0-9A-Z]{16})\b`)},
	{kind: "a signed token", cues: []string{"eyj"}, re: LazyRegexp(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`)},
	{kind: "a bot token", cues: []string{":aa"}, re: LazyRegexp(`(\d{8,10}:AA[\w-]{30,})`)},
	{kind: "a webhook address", cues: []string{"hooks"}, re: LazyRegexp(`(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})`)},
	// Only the random parts of such an address are masked, so that the card still says where it leads.
	{kind: "a secret address", cues: []string{"hook", "ping", "ntfy", "notify", "/private-"}, least: 12, re: LazyRegexp(`[^/]/([\w@-]{12,})`), accept: opaque,
		on: LazyRegexp(`(?i)://\S*(?:hook|\bping\b|ntfy|notify|/private-)|(?:hook|ntfy|notify)\w*["']?[ \t]*[:=][ \t]*["']?https?://`)},
	{kind: "a secret address", cues: []string{"sig=", "signature=", "code=", "auth=", "pass=", "pwd="}, least: 12, re: LazyRegexp(`(?i)[?&](?:sig|signature|code|auth|pass|pwd)=([\w%+/=.~-]{12,})`), accept: opaque},
	{kind: "a password in an address", cues: []string{"@"}, re: LazyRegexp(`://[^\s:/@]*:([^\s"<>\x60]+?)@[\w.\[\]:-]+(?:[^\w.\[\]:@#-]|$)`), accept: func(s string) bool {
		return password(s) && !portAndPath().MatchString(s)
	}},
	{kind: "an authorization header", cues: []string{"bearer", "basic"}, re: LazyRegexp(`(?i)\b(?:bearer|basic)[ \t]+([\w+/=.~-]{16,})`), accept: random},
	{kind: "an authorization header", cues: []string{"authorization"},
		re: LazyRegexp(`(?i)authorization["']?[ \t]*[:=][ \t]*["']?(?:[a-z-]+[ \t]+)?([\w+/=.~:-]{8,})`), accept: unlikeWords},
	{kind: "a cookie", cues: []string{"cookie"}, re: LazyRegexp(`[:;"' ][\w.-]+=(` + value + `{8,})`), accept: unlikeWords, on: LazyRegexp(`(?i)cookies?["']?[ \t]*[:=]|--cookie`)},
	{kind: "a password", cues: []string{"passw", "passphrase"}, re: LazyRegexp(passwordName + passwordValue), accept: password},
	// After a colon, or inside quotes, no shell would run any of it, so it may have other signs, or be a few words.
	{kind: "a password", cues: []string{"passw", "passphrase"}, re: LazyRegexp(`(?i)pass(?:word|wd|phrase)["'*]{0,2}:(?:\*\*)?[ \t]+\x60?([^\s"'\x60]{6,}?)\x60?,?\s*$`), accept: func(s string) bool {
		return unlikeWords(s) && !strings.HasSuffix(s, ")")
	}},
	{kind: "a password", cues: []string{"passw", "passphrase"}, accept: filled,
		re: LazyRegexp(`^[ +-]?[ \t]*"?\w*(?:pass(?:word|phrase)|PASS(?:WORD|PHRASE))"?(?::[ \t]+["']?|[ \t]*=[ \t]*["'])(\w{1,16}(?: \w{1,16}){1,5})["']?,?\s*$`)},
	{kind: "a password", cues: []string{"mysql", "sshpass", "redis-cli"}, re: LazyRegexp(`(?:mysql\w* .*-p|sshpass -p ?|redis-cli .*-a )["']?(` + value + `{6,})`), accept: unlikeWords},
	{kind: "a token in an address", cues: []string{"@"}, least: 20, re: LazyRegexp(`https?://([\w-]{16,})@`), accept: opaque},
	{kind: "a secret", cues: []string{"key", "token", "secret", "passw", "_pat"}, least: 12, accept: opaque,
		re: LazyRegexp(`(?:KEY|TOKEN|SECRET|PASSWORD|_PAT)(?:_[A-Z0-9]+)*(?:` + assigned + `|[ \t]+)["']?(` + value + `{12,})`)},
	{kind: "a password", cues: []string{"password="}, re: LazyRegexp(`PASSWORD=["']?` + bare + `[ \t]`), accept: password},
	{kind: "a password", cues: []string{"_pass", "_pw"}, re: LazyRegexp(`[A-Z]_(?:PASS|PWD?)["']?[ \t]*[:=][ \t]*(?:` + quoted + `|["']?` + bare + `(?:["',;&\s]|$))`), accept: password},
	// These names have other meanings too, so a plain word under them is left to be read.
	{kind: "a password", cues: named("pass", "pwd"), re: LazyRegexp(`(?i)(?:^|[\W_])(?:pass|pwd)["']?[ \t]*[:=][ \t]*` + passwordValue), accept: unlikeWords},
	{kind: "a password", cues: []string{"passw"}, re: LazyRegexp(`(?i)(?:password>|login \S+ password |--password["',]*[ \t]+|password is )["'\x60]?(` + value + `{6,})`), accept: unlikeWords},
	{kind: "a password", cues: []string{"-u ", "--user "}, re: LazyRegexp(`curl .*(?:-u|--user) ["']?[\w.@-]+:(` + value + `{6,})`), accept: password},
	{kind: "an app password", cues: append(named("pass", "pw", "pwd"), "passw"),
		re: LazyRegexp(`(?i:pass(?:word|wd)?|pwd?)["']?(?:[ \t]*[:=]|[ \t]+is)[ \t]*["'\x60]?([a-z]{4}(?: [a-z]{4}){3})(?:["'\x60.,;]|[ \t]+#|\s*$)`)},
	{kind: "a secret", cues: []string{"--"}, least: 12, re: LazyRegexp(`--[\w-]*(?:key|token|secret|password)["']?,?[ \t]*["']?(?:[ \t"',])(` + value + `{12,})`), accept: random},
	{kind: "a secret", cues: []string{"key", "token", "secret", "passw", "credential"}, least: 12,
		re: LazyRegexp(`(?i)(?:(?:api|access|secret|private|signing|license|auth)[ _-]?key|[a-z][_-]?token|secret|password|credentials?)` + afterName), accept: random},
	// A key may as well be one to sort or to look up by, so words under that name are left to be read.
	{kind: "a secret", cues: []string{"key", "token", "auth"}, least: 12, re: LazyRegexp(`(?i)(?:key|token|auth)` + afterName), accept: func(s string) bool { return random(s) && !readable(s) }},
	{kind: "a secret", cues: []string{"secret", "token", "key"}, least: 12, re: LazyRegexp(`(?i)(?:secret|token|api[_-]?key)["']?[ \t]*[:=][ \t]*(?:` + quoted + `|` + bare + `\s*$)`), accept: func(s string) bool {
		return len(s) >= 12 && strings.ContainsAny(s, `$'"`) && password(s) && random(s)
	}},
}

var (
	keyMarker = LazyRegexp(`-----(BEGIN|END) [A-Z ]*PRIVATE KEY`)
	// A line of a key's body, perhaps indented or behind a diff's mark.
	keyLine     = LazyRegexp(`^[ +-]?\s*([A-Za-z0-9+/]+={0,2})\s*$`)
	keyInline   = LazyRegexp(`[A-Za-z0-9+/]{16,}={0,2}`)
	placeholder = LazyRegexp(`(?i)^(?:[~/*<]|\$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+|\d)?$|\$[{(]|\$env:|\{\{|\[\w+\]$|\./|your|changeme|example|password$|required$|optional$|string$|redacted$|x{4,}$)`)
	// Documents show a key's shape with words like these in it, and code names the variable that holds one.
	example = LazyRegexp(`(?i)(?:^|[_.-])(?:your|example|placeholder|dummy|changeme|(?:replace|insert|paste)[_-]\w+|(?:goes|token|key)[_-]here)(?:$|[_.-])|(?-i:EXAMPLE)|x{8}|0{16}|` +
		`^(?:process\.env|import\.meta\.env|os\.environ|os\.getenv|env|secrets)[.\[(]`)
	portAndPath = LazyRegexp(`^\d+[/?]`)
	// awaitsValue matches a line that ends with the name of a secret, and loneValue one that holds only a value.
	awaitsValue = LazyRegexp(`(?i)(?:(pass(?:word|wd|phrase)|_pass|_pwd)|key|token|secret)(?:["']?[ \t]*[:=][ \t]*(?:[|>][+-]?|\\|\()?|</key>)\s*$|` +
		`(?:--[\w-]*|name: \w*)(?:(password)|key|token|secret)["']?,?[ \t]*\\?\s*$`)
	loneValue = LazyRegexp(`^[ +-]?[ \t]*(?:- |value: |<string>)?["']?(` + value + `{6,})(?:["']?,?|</string>)[ \t]*\\?\s*$`)
	envName   = LazyRegexp(`^[A-Z]+(?:_[A-Z0-9]+)+$`)
	wordy     = LazyRegexp(`^` + word + `(?:[._/+-]` + word + `)+\.?$`)
	syllables = LazyRegexp(`[A-Z]?[a-z]{2,}`)
	year      = LazyRegexp(`20[23]\d`)
	unsayable = LazyRegexp(`(?i)^[^aeiouy]+$|[^aeiouy]{5}`)
	// Code that names a password, as in settings.db_password.
	reference = LazyRegexp(`(?i)^[a-z_.]+[._]pass(?:word|wd|phrase)$`)
	// A path of plain words can be as long as a line of a key, and in its alphabet.
	wordPath = LazyRegexp(`^/?(?:[A-Z]*[a-z]{2,}[A-Z]*\d*/?)+$`)
)

func filled(s string) bool {
	return !placeholder().MatchString(s) && !envName().MatchString(s) && !example().MatchString(s)
}

// unlikeWords is password, for a place where an ordinary word or name may stand as well.
func unlikeWords(s string) bool {
	return password(s) && (random(s) || strings.ContainsAny(s, "!@#%^*$")) && !strings.HasSuffix(s, ":")
}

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
func Credentials(s string) (found []Credential) {
	all := append(ByPattern(s), remembered(s)...)
	slices.SortStableFunc(all, func(a, b Credential) int { return a.Start - b.Start })
	for _, c := range all {
		if last := len(found) - 1; last >= 0 && c.Start < found[last].End {
			found[last].End = max(found[last].End, c.End)
		} else {
			found = append(found, c)
		}
	}
	return found
}

// ByPattern finds credentials by their shapes and names. They may overlap.
func ByPattern(s string) (found []Credential) {
	offset, inKey := 0, false
	var awaited func(string) bool
	const shortestCredential = len("://:a@")
	var longEnough strings.Builder
	for line := range strings.Lines(s) {
		if len(line) >= shortestCredential {
			longEnough.WriteString(line)
		}
	}
	whole := strings.ToLower(longEnough.String())
	possible := slices.DeleteFunc(slices.Clone(patterns), func(p pattern) bool { return !p.cuedBy(whole) })
	for line := range strings.Lines(s) {
		if isFence := strings.HasPrefix(strings.TrimLeft(line, " +-"), "```"); len(line) < shortestCredential && !inKey {
			if !isFence {
				awaited = nil
			}
			offset += len(line)
			continue
		}
		var here []Credential
		here, inKey = privateKey(line, inKey)
		lower, run := strings.ToLower(line), longestRun(line)
		var lone []Credential
		lone, awaited = valueBelowName(line, lower, awaited)
		here = append(here, lone...)
		for _, p := range possible {
			if run < p.least || !p.cuedBy(lower) || (p.on != nil && !p.on().MatchString(line)) {
				continue
			}
			for _, m := range p.re().FindAllStringSubmatchIndex(line, -1) {
				for m[2] < 0 {
					m = m[2:]
				}
				if value := line[m[2]:m[3]]; (p.accept == nil || p.accept(value)) && !example().MatchString(value) {
					here = append(here, Credential{p.kind, m[2], m[3]})
				}
			}
		}
		for _, c := range here {
			found = append(found, Credential{c.Kind, c.Start + offset, c.End + offset})
		}
		offset += len(line)
	}
	return found
}

// valueBelowName finds a value on the line after its name. awaited is what such a value must pass if the line
// before was a name, and next is the same for the line after. A diff can have both an old and a new value there.
func valueBelowName(line, lower string, awaited func(string) bool) (found []Credential, next func(string) bool) {
	if awaited != nil {
		if m := loneValue().FindStringSubmatchIndex(line); m != nil && awaited(line[m[2]:m[3]]) {
			return []Credential{{"a secret", m[2], m[3]}}, awaited
		}
	}
	end := strings.TrimRight(lower, " \t\r\n\"':=|>+-\\(,")
	if !slices.ContainsFunc([]string{"key", "token", "secret", "pass", "word", "wd", "phrase"}, func(name string) bool { return strings.HasSuffix(end, name) }) {
		return nil, nil
	}
	switch m := awaitsValue().FindStringSubmatch(lower[max(len(lower)-80, 0):]); {
	case m == nil:
		return nil, nil
	case m[1]+m[2] != "":
		return nil, func(s string) bool { return password(s) && !plainWord().MatchString(s) }
	}
	return nil, func(s string) bool { return len(s) >= 12 && random(s) && !readable(s) }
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
func Mask(s string) string { return mask(s, true, plainMask) }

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
func Script(s string) string { return Reveal(mask(s, false, plainMask)) }

func plainMask(Credential) string { return Masked }

func mask(s string, everywhere bool, standIn func(Credential) string) string {
	var b strings.Builder
	var elsewhere []string
	done, lineStart := 0, 0
	for _, c := range Credentials(s) {
		if i := strings.LastIndexByte(s[done:c.Start], '\n'); i >= 0 {
			lineStart = done + i + 1
		}
		if everywhere && s[lineStart] != '+' && c.End-c.Start >= longCredential {
			elsewhere = append(elsewhere, s[c.Start:c.End], standIn(c))
		}
		b.WriteString(s[done:c.Start])
		b.WriteString(standIn(c))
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
