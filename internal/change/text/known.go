package text

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A pattern misses a secret that is written in an unusual way, so the process also knows the owner's real ones by
// their values. They belong to the process, and not to some caller, since every text that leaves it must be masked.
var known struct {
	sync.RWMutex
	// byStart has the values by their first bytes, and starts marks each pair of bytes with which one begins.
	byStart map[string][]string
	starts  [1 << 16]bool
}

// A credential of this length is unlikely to be an ordinary word too.
const longCredential = 8

// Remember has each value masked from now on, wherever it stands and in the usual ways of quoting or encoding it.
// It reports whether any is new.
func Remember(values ...string) (fresh bool) {
	if len(values) == 0 {
		return false
	}
	known.Lock()
	defer known.Unlock()
	if known.byStart == nil {
		known.byStart = map[string][]string{}
	}
	for _, value := range values {
		if len(value) < longCredential || strings.Contains(value, "\n") || slices.Contains(known.byStart[value[:longCredential]], value) {
			continue
		}
		quoted := strconv.Quote(value)
		fresh = true
		for _, form := range []string{
			value, quoted[1 : len(quoted)-1], strings.ReplaceAll(value, "'", "''"), strings.ReplaceAll(value, "/", `\/`), strings.ReplaceAll(value, " ", ""),
			url.QueryEscape(value), url.PathEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value)),
		} {
			if len(form) >= longCredential && !slices.Contains(known.byStart[form[:longCredential]], form) {
				known.byStart[form[:longCredential]], known.starts[pairAt(form, 0)] = append(known.byStart[form[:longCredential]], form), true
			}
		}
	}
	return fresh
}

func pairAt(s string, i int) int { return int(s[i])<<8 | int(s[i+1]) }

// remembered finds the values that Remember was given, in order.
func remembered(s string) (found []Credential) {
	known.RLock()
	defer known.RUnlock()
	for i := 0; len(known.byStart) > 0 && i+longCredential <= len(s); i++ {
		if !known.starts[pairAt(s, i)] {
			continue
		}
		for _, value := range known.byStart[s[i:i+longCredential]] {
			if strings.HasPrefix(s[i:], value) {
				found = append(found, Credential{"one of your secrets", i, i + len(value)})
			}
		}
	}
	return found
}

// RememberedIn returns the remembered values that stand in s, for another process that is to mask it.
func RememberedIn(s string) (values []string) {
	for _, c := range remembered(s) {
		values = append(values, s[c.Start:c.End])
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

var (
	secretName = LazyRegexp(`(?:(?i:(?:api|access|secret|private|signing|license|auth|app|master|encryption)[_-]?keys?|tokens?|secrets?|pass(?:words?|wd|phrase)|credentials?|authorization|cookies?)|` +
		`(?:^|[_.-])(?i:pass|pwd|pw|pat|auth)|_KEY)(?:[_-]?\d+)?$`)
	// These names mean a secret and nothing else, and looseName has a secret's name anywhere in it.
	sureName   = LazyRegexp(`(?i)pass(?:word|wd|phrase)|api[_-]?key|secret$`)
	looseName  = LazyRegexp(`(?i)key|token|secret|passw|credential`)
	hostOrFlag = LazyRegexp(`^-|^[\w.-]+\.[a-z]{2,}$`)
	// These names hold what looks random and is public, or is needed to read a file.
	publicName  = LazyRegexp(`(?i)(?:ids?|model|name|host|users?|channels?|dir|path|file|version|scopes?|hash|sha\d*|at|email|image|public_?key)$`)
	addressName = LazyRegexp(`(?i)hook|dsn|ping|notify|ics|calendar`)
	pointer     = LazyRegexp(`^(?:env|file|cmd|op|vault):`)
	scheme      = LazyRegexp(`^(?i:bearer|basic|token|bot|apikey|key) +`)
	appPassword = LazyRegexp(`^[a-z]{4}(?: [a-z]{4}){3}$`)
	plainWord   = LazyRegexp(`^(?:[A-Z]?[a-z]{1,11}|[\d.]{1,11})$`)
	pieces      = LazyRegexp(`[A-Za-z0-9]{8,}`)
	oneWord     = LazyRegexp(`^` + word + `$`)
)

// opaque reports whether some part of s is neither words nor a number, as a part of a generated secret is.
func opaque(s string) bool {
	return slices.ContainsFunc(pieces().FindAllString(s, -1), func(piece string) bool {
		return (!oneWord().MatchString(piece) || len(piece) >= 16) && strings.Trim(piece, "0123456789") != "" && !readable(piece)
	})
}

// Generated reports whether a value can be nothing but a secret: no word, flag or host that a card would need to show.
func Generated(value string) bool { return opaque(value) && !hostOrFlag().MatchString(value) }

// SecretsOf returns what is secret of a value that a file of settings has under a name. In a hidden file, what
// looks generated is secret under almost any name. What is an ordinary word too is left to the patterns, which
// mask it only where it has its name, and so is prose, or a value could hide any instruction from a card.
func SecretsOf(name, value string, hidden bool) (secrets []string) {
	value = scheme().ReplaceAllString(strings.TrimSpace(value), "")
	named := secretName().MatchString(name)
	switch {
	case len(value) < longCredential || len(value) > 8<<10 || pointer().MatchString(value):
	case strings.Contains(value, "://"):
		for _, c := range ByPattern(value) {
			secrets = append(secrets, value[c.Start:c.End])
		}
		if address, err := url.Parse(value); err == nil && (strings.HasPrefix(address.Scheme, "http") || strings.HasPrefix(address.Scheme, "webcal")) && (named || hidden || addressName().MatchString(name)) {
			parts := strings.FieldsFunc(address.User.Username()+address.RequestURI(), func(r rune) bool { return strings.ContainsRune("/?&=", r) })
			secrets = append(secrets, slices.DeleteFunc(parts, func(part string) bool { return !opaque(part) })...)
		}
	case appPassword().MatchString(value) && (named || hidden):
		secrets = []string{value}
	case strings.ContainsAny(value, " \t\n") || wordy().MatchString(value):
		// Words are masked everywhere only if they are many, and are surely a secret.
		sure := sureName().MatchString(name) || (hidden && named)
		if sure && len(value) >= 14 && filled(value) && !strings.Contains(value, ".") && (hidden || !strings.Contains(value, " ")) {
			secrets = []string{value}
		}
	case named && (password(value) || (hidden && filled(value))),
		(hidden || looseName().MatchString(name)) && len(value) >= 12 && !publicName().MatchString(name) && filled(value) && opaque(value):
		secrets = []string{value}
	}
	return slices.DeleteFunc(secrets, func(s string) bool { return plainWord().MatchString(s) || len(s) < longCredential })
}
