package check_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/gate/check"
	"aerie/internal/platform/assert"
)

// The cases in this package's tables are model-labelled.

func TestSecrets(t *testing.T) {
	key, other := "sk-ant-"+strings.Repeat("aB3xQ9mZ", 4)+"9Rt4", "sk-ant-"+strings.Repeat("Zk7pW2cD", 4)
	const refused = "error: in a, the secret of api_key would be overwritten with a masked form"
	for _, layout := range []string{"model:\n  api_key: %s\n", "model:\r\n  api_key: '%s' # mine\r\n", `{"a": 1, "api_key": "%s", "b": 2}`, "{api_key: '%s',}", "api_key = \"%s\"\n", "export api_key=%s\n"} {
		for value, want := range map[string]string{
			key: "", "***": refused, "[REDACTED]": refused, "sk-ant...9Rt4": refused, "sk-ant-…": refused, "[masked]": refused, "••••••": refused,
			"__OPENCLAW_REDACTED__": refused, "sk-ant-xxxxxxxxxxxxxxxxxxxxxxxx1": refused,
			"": "warning: in a, the secret of api_key is emptied", "null": "is emptied", key[:30]: "is cut short", "your-key-here": "does not look like one",
			"${KEY}": "warning: in a, the secret of api_key is replaced by a reference", other: "note: in a, the secret of api_key is changed to another",
		} {
			f := file("a", fmt.Sprintf(layout, key), fmt.Sprintf(layout, value))
			expect(t, check.Secrets, f, want)
			assert.Lacks(t, fmt.Sprint(check.Secrets(t.Context(), f)), key[7:20], other[7:20])
		}
	}
	for _, c := range []struct{ before, after, want string }{
		{"api_key: " + key + "\nb: 1\n", "b: 1\n", "warning: in a, the secret of api_key is removed"},
		{"api_key: " + key + "\n", "model:\n  token: " + key + "\n", ""},
		{"a:\n  api_key: " + key + "\nb:\n  api_key: " + other + "\n", "a:\n  api_key: " + key + "\nb:\n  api_key: '***'\n", refused},
		{"Authorization: Bearer " + key + "\n", "Authorization: Bearer ***\n", "error: in a, the secret of Authorization"},
		{"url: postgres://me:hunter2hunter@db/a\n", "url: postgres://me:***@db/a\n", "error"},
		{"note: hello\n", "note: '***'\n", ""},
	} {
		expect(t, check.Secrets, file("a", c.before, c.after), c.want)
	}
}

func TestSecretsAreFollowedToEachPlace(t *testing.T) {
	names := strings.NewReplacer("KEY1", "sk-ant-"+strings.Repeat("aB3xQ9mZ", 4), "KEY2", "sk-ant-"+strings.Repeat("Zk7pW2cD", 4), "BODY", strings.Repeat("aB3xQ9mZ", 8),
		"BEGIN", "-----BEGIN PRIVATE"+" KEY-----", "END", "-----END PRIVATE"+" KEY-----")
	const refused = "would be overwritten with a masked form"
	for _, c := range []struct{ name, before, after, want string }{
		{"a", "a:\n  api_key: KEY1\nb:\n  api_key: KEY1\n", "a:\n  api_key: '***'\nb:\n  api_key: KEY1\n", refused},
		{"a", "A_KEY=KEY1\nB_KEY=KEY1\n", "A_KEY=KEY1\nB_KEY=\n", "the secret of B_KEY is emptied"},
		{"a", "A_KEY=KEY1\nB_KEY=KEY1\n", "A_KEY=***\nB_KEY=KEY1\n", "the secret of A_KEY " + refused},
		{"a", "a:\n  api_key: KEY1\nb:\n  api_key: '***'\n", "a:\n  api_key: '***'\nb:\n  api_key: '***'\n", refused},
		{"a", "api_key: KEY1\n", "# api_key is as it was\napi_key: '***'\n", refused},
		{"a", "api_key: KEY1\n", "api_key: '***' # was KEY1\n", refused},
		{"a", "api_key: KEY1\n", "# api_key: KEY1\n", "warning: in a, the secret of api_key is removed"},
		{"a", "BEGIN\nBODY\nEND\n", "BEGIN\n[REDACTED]\nEND\n", refused},
		{"a.yaml", "api_key: >-\n  KEY1\n", "api_key: >-\n  sk-ant...9mZ\n", "the secret of api_key " + refused},
		{"a.yaml", "api_key: correcthorsebattery\n", "api_key: '***'\n", refused},
		{"a.yaml", "api_key: ${KEY}\n", "api_key: '[REDACTED]'\n", refused},
		{"a.json", "{\"args\": [\n\"--auth\",\n\"KEY1\"\n]}", "{\"args\": [\n\"--auth\",\n\"***\"\n]}", refused},
		{"a.yaml", "a: {api_key: KEY1}\nb: {api_key: KEY2}\n", "a: {api_key: KEY2}\nb: {api_key: KEY1}\n", "note: in a.yaml, the secret of api_key is changed"},

		{"a.yaml", "a: {api_key: KEY1}\nb: {api_key: KEY2}\n", "b: {api_key: KEY2}\na: {api_key: KEY1}\n", ""},
		{"a.yaml", "# api_key: KEY1\n", "api_key: KEY1\n", ""},
		{"a.yaml", "api_key: KEY1\nbusy: wait\n", "api_key: 'KEY1'\r\nbusy: wait...\r\n", ""},
		{"a.yaml", "api_key: ''\n", "api_key: sk-...\n", ""},
		{"a.md", "Use KEY1 here.\n", "Use KEY1 there.\n\n***\n", ""},
	} {
		expect(t, check.Secrets, file(c.name, names.Replace(c.before), names.Replace(c.after)), c.want)
	}
}
