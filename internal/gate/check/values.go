package check

import (
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// assignment matches a line of a .env or INI file, also one that is commented out.
var assignment = text.LazyRegexp(`(?m)^[\x{FEFF} \t#]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|(.*?)(?:[ \t]+#.*)?[ \t\r]*$)`)

// SecretsIn returns the secret values of a file of settings, by their keys in its parsed tree.
// A hidden file may also be a list of variables, or one bare token.
func SecretsIn(path change.Path, content string, hidden bool) (secrets []string) {
	if format := settingsFormat(path); format != "" {
		if parsed, err := readTree(format, content); err == nil {
			return parsed.root.secrets("", hidden)
		}
	}
	if !hidden {
		return nil
	}
	lines := assignment().FindAllStringSubmatch(content, -1)
	for _, m := range lines {
		secrets = append(secrets, text.SecretsOf(m[1], m[2]+m[3]+m[4], true)...)
	}
	if words := strings.Fields(content); len(words) == 1 && (lines == nil || !strings.Contains(strings.TrimRight(words[0], "="), "=")) {
		secrets = append(secrets, text.SecretsOf("secret", words[0], true)...)
	}
	return secrets
}

// ProposedSecrets returns the secret values of both sides of some files of settings. One that a change brings
// counts only if it looks generated, or a proposal could hide any word from later cards by calling it a password.
func ProposedSecrets(ctx context.Context, files []change.FileChange) (secrets []string) {
	const mostNew = 200
	var brought []string
	for _, f := range files {
		if format := settingsFormat(f.Path); format != "" && Listable(files) {
			before, _ := treeOf(ctx, format, f.Before.Text) // What does not parse has no values.
			after, _ := treeOf(ctx, format, f.After.Text)
			secrets, brought = append(secrets, before.root.secrets("", false)...), append(brought, after.root.secrets("", false)...)
		}
	}
	for _, value := range brought[:min(len(brought), mostNew)] {
		if text.Generated(value) {
			secrets = append(secrets, value)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(secrets)))
}

// secrets walks a value that stands under a name. In a list, a flag names the item after it, and
// so does the field `name` its neighbour `value`.
func (v *value) secrets(name string, hidden bool) (found []string) {
	if v == nil {
		return nil
	}
	if v.kind == yaml.ScalarNode {
		if m := namedValue().FindStringSubmatch(v.text); m != nil {
			found = text.SecretsOf(m[1], m[2], false)
		}
		return append(found, text.SecretsOf(name, v.text, hidden)...)
	}
	flag := name
	for _, item := range v.items {
		found = append(found, item.secrets(flag, hidden)...)
		if flag = name; strings.HasPrefix(item.text, "-") {
			flag = item.text
		}
	}
	for _, key := range v.keys {
		under := key
		if label := v.fields["name"]; key == "value" && label != nil {
			under = label.text
		} else if key == "value" || holdsOnlySecrets().MatchString(name) {
			under = name
		} else if holdsSomeSecrets().MatchString(name) && text.Generated(v.fields[key].text) {
			under = "secret"
		}
		found = append(found, v.fields[key].secrets(under, hidden)...)
	}
	return found
}

var (
	// namedValue matches an item such as "TOKEN=value", "--token=value" or "X-Api-Key: value".
	namedValue       = text.LazyRegexp(`^([\w.-]+)(?:=|: )(.+)$`)
	holdsOnlySecrets = text.LazyRegexp(`(?i)^(?:api[_-]?keys|passwords)$`)
	holdsSomeSecrets = text.LazyRegexp(`(?i)^(?:secrets|tokens|credentials|keys)$`)
)
