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
