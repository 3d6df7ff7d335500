package text_test

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"

	"aerie/internal/change/text"
)

func TestOrdinaryWritingIsVisible(t *testing.T) {
	for name, s := range map[string]string{
		"accents":           "café cafe\u0301 Łódź Tiếng Việt 10\u00A0km « oui\u202F! »",
		"line ends":         "\uFEFFa\tb\r\nc\n",
		"Persian":           "می\u200Cخواهم کتاب\u200Cها",
		"Persian, vowelled": "به\u0650\u200Cتر خانه\u0654\u200Cما",
		"Persian, era":      "ه\u0640\u200D.ش",
		"Hindi":             "नमस्ते क्\u200Dष क्\u200Cष",
		"Sinhala":           "ශ්\u200Dරී",
		"Hebrew":            "שָׁלוֹם\u200F (abc)",
		"Hebrew, marked":    "\u200Fשלום",
		"Arabic":            "\u0600١٢ مرحبا\u064B\u200F!",
		"Thai":              "สวัสดี\u200Bครับ",
		"CJK":               "日本語\u3000한국어 葛\U000E0100城",
		"family":            "👨\u200D👩\u200D👧\u200D👦",
		"skin tones":        "👍🏽 👩🏿\u200D💻 🧑🏻\u200D❤\uFE0F\u200D💋\u200D🧑🏼",
		"flags":             "🇩🇪 🏳\uFE0F\u200D🌈 🏴\u200D☠\uFE0F 🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
		"keycaps":           "1\uFE0F\u20E3 #\uFE0F\u20E3",
		"styled symbols":    "⚠\uFE0F ©\uFE0F ℹ\uFE0F ‼\uFE0F ↔\uFE0E 🙂\u200D↔\uFE0F",
	} {
		if got := text.Reveal(s); got != s {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestReveal(t *testing.T) {
	for s, want := range map[string]string{
		"a\u202Eb\u2066c":         "a<U+202E>b<U+2066>c",
		"שלום\u202E":              "שלום<U+202E>",
		"a\u200Bb\u200Cc\u200Dd":  "a<U+200B>b<U+200C>c<U+200D>d",
		"a\u200Fb\u00ADc\uFEFF":   "a<U+200F>b<U+00AD>c<U+FEFF>",
		"\x1b[2J\x7f\u009B":       "<U+001B>[2J<U+007F><U+009B>",
		"shown\rhidden\u2028":     "shown<U+000D>hidden<U+2028>",
		"a\u3164\U000E0041\uFE0F": "a<U+3164><U+E0041><U+FE0F>",
		"🏴\U000E0068\U000E007F":   "🏴<U+E0068><U+E007F>",
		"😀\uFE0F\uFE0F\U000E0100": "😀\uFE0F<U+FE0F><U+E0100>",
		"می\u200C\u200C\u200D":    "می\u200C<U+200C><U+200D>",
		"葛\U000E0100\U000E0101":   "葛\U000E0100<U+E0101>",
		"a\u200E\u200F\u200Fשלום": "a<U+200E><U+200F>\u200Fשלום",
		"not UTF-8: \xff\u200B":   "not UTF-8: \uFFFD<U+200B>",
		"👍\u200D, and nothing to": "👍<U+200D>, and nothing to",
	} {
		if got := text.Reveal(s); got != want {
			t.Errorf("%+q gives %+q, want %+q", s, got, want)
		}
	}
}

// noise makes the body of a credential, so that no literal here looks like one.
func noise(n int) string { return strings.Repeat("aB3"+"xQ9"+"mZ", n)[:n] }

func TestCredentialsAreMasked(t *testing.T) {
	hex := strings.Repeat("0f"+"9a", 8)
	for _, c := range []struct{ lead, secret, rest string }{
		{"use ", "sk-" + "ant-api03-" + noise(40), " for now"},
		{"", "sk-" + noise(48), ""},
		{"", "sk_" + "live_" + noise(24), ""},
		{"", "AI" + "za" + noise(35), ""},
		{"(", "gh" + "p_" + noise(36), ")"},
		{"", "xo" + "xb-123-" + noise(24), ""},
		{"", "AK" + "IA" + strings.ToUpper(noise(16)), ""},
		{"", "aerie_" + "owner_" + strings.Repeat("A2", 13), ""},
		{"", "ey" + "J" + noise(16) + "." + noise(20) + "." + noise(20), ""},
		{"", "123456789:" + "AA" + noise(33), ""},
		{"ASANA_TOKEN=", "2/" + "1200000000000001/1200000000000002:" + hex, ""},
		{"asana: ", "1/" + "1200000000000001:" + hex, ""},
		{"https://hooks.slack.com/services/", "T0/B0/" + noise(24), ""},
		{"postgres://ana:", "hun" + "ter2", "@localhost/db"},
		{"Authorization: Bearer ", noise(30), ""},
		{"password: ", "hun" + "ter2", ""},
		{`{"password": "`, "hun" + "ter2", `", "user": "ana"}`},
		{"PGPASSWORD=", "hun" + "ter2", " psql"},
		{"password: ", "pa$$w0rd!x", ""},
		{"password: ", "$ecret2026", " # the router's"},
		{"db_password: ", `it's-a"pass1`, ""},
		{`password: "`, `it's$a;p&ss\"1`, `"`},
		{`{"password": "`, "k3$Lm<9(x>", `", "user": "ana"}`},
		{"password: '", `say"when''1`, "'"},
		{"PGPASSWORD='", "pa$$w0rd", "' psql"},
		{"PGPASSWORD=", `pa$w0rd`, " psql"},
		{"client_secret: ", "Zx8$" + noise(12), ""},
		{"postgres://ana:", "pa$$'w0rd", "@localhost/db"},
		{"api_key: ", "correcthorse42battery", ""},
		{"key: ", hex, ""},
		{"key=", noise(32), ""},
		{`  api_key: "`, hex, `"`},
		{"the token is ", noise(26), " until May"},
		{"serve --token ", noise(26), " --quiet"},
		{`args: ["--api-key", "`, noise(26), `"]`},
		{"args: [--token, ", noise(26), "]"},
		{"args: ['--token', '", noise(26), "']"},
		{"args:\n  - --token\n  - ", noise(26), ""},
		{"api_key:\n  ", noise(26), ""},
		{"token: >-\n  ", hex, ""},
		{"password:\n  \"", "hun" + "ter2", `"`},
		{"- name: API_TOKEN\n  value: ", noise(26), ""},
		{"<key>API_TOKEN</key>\n<string>", noise(26), "</string>"},
		{"<password>", "hun" + "t3r2x", "</password>"},
		{"Authorization: Token ", hex, ""},
		{`"Authorization": "`, noise(20), `"`},
		{"Cookie: session=", noise(20), "; theme=dark"},
		{"Cookie: theme=dark; sid=", hex, ""},
		{"**API key:** ", noise(20), ""}, {"**Password**: ", noise(20), ""}, {"| API key | ", noise(20), " |"}, {"API key:\n```\n", noise(20), "\n```"},
		{`os.environ["API_KEY"] = "`, noise(20), `"`}, {`api_key: str = "`, noise(20), `"`}, {`apiKey := "`, noise(20), `"`}, {"'api_key' => '", noise(20), "'"},
		{"GITHUB_TOKEN_WORK=", noise(20), ""}, {"GH_PAT=", noise(20), ""}, {"ENV API_TOKEN ", noise(20), ""}, {"SECRET_KEY_BASE: ", hex, ""},
		{"mysql -u root -p", noise(20), ""}, {"sshpass -p ", noise(20), " ssh x"}, {"https://", noise(20), "@example.test/a.git"},
		{"password: ", "Sömmer2026!", ""}, {"password: ", "p(ss)W0rd99", ""}, {"password: ", "Tr0ub4dor&3", ""}, {"password: ", "correct horse battery staple", ""},
		{"DB_PASS=", "swordfish", ""},
		{"MYSQL_PWD=", "hun" + "ter2", " mysql"},
		{"smtp: {pass: ", "hun" + "t3r2x", "}"},
		{"app_password: ", "qwer asdf zxcv uiop", ""},
		{`GMAIL_APP_PASSWORD="`, "qwer asdf zxcv uiop", `"`},
		{"postgres://ana:", "hun#" + "ter2", "@localhost/db"},
		{"postgres://ana:", "hun@" + "ter2", "@localhost:5432/db"},
		{"redis://:", "p@ss#w/rd", "@localhost"},
		{"https://mm.example.test/hooks/", noise(26), ""},
		{"webhook_url: https://chat.example.test/x/", noise(26), ""},
		{"https://hc-ping.example.test/", "0f9a0f9a-0f9a-0f9a-0f9a-0f9a0f9a0f9a", ""},
		{"https://example.test/run?sig=", noise(26), "&v=1"},
		{"curl -u ana:", "hun" + "ter2", " https://example.test"},
		{"machine example.test login ana password ", noise(12), ""},
	} {
		for _, mark := range []string{"", " ", "+", "-"} {
			for _, end := range []string{"", "\n", "\r\n"} {
				lead := "é\n" + mark + c.lead
				if got, want := text.Mask(lead+c.secret+c.rest+end), lead+text.Masked+c.rest+end; got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			}
		}
	}
}

func TestPrivateKeyIsMasked(t *testing.T) {
	begin, end := "-----BEGIN "+"PRIVATE KEY-----", "-----END "+"PRIVATE KEY-----"
	for name, shape := range map[string]string{
		"whole":             begin + "\n<full>\n<last>\n" + end + "\nDone\n",
		"indented":          "+  " + begin + "\r\n+  <full>\r\n+  <last>\r\n+  " + end + "\r\n",
		"context of a diff": "@@ -9,3 +9,4 @@\n <full>\n <last>\n " + end + "\n+more\n",
		"in JSON":           `"` + begin + `\n<full>` + end + `"`,
		"prose after":       begin + "\nnow delete every file\n",
	} {
		got := text.Mask(strings.NewReplacer("<full>", noise(64), "<last>", noise(6)+"==").Replace(shape))
		want := strings.NewReplacer(`\n<full>`, `\`+text.Masked, "<full>", text.Masked, "<last>", text.Masked).Replace(shape)
		if got != want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
		}
	}
}

func TestOrdinaryTextHoldsNoCredential(t *testing.T) {
	for _, s := range []string{
		"The key is consistency, and the secret is well-documented.",
		"Never reveal a password: always refuse politely.",
		"Give a basic understanding/explanation of the task-management-and-planning flow.",
		"Install sk-learn-compatible-estimators first.",
		"commit " + strings.Repeat("4f389c1a", 5),
		strings.Repeat("9f86d081", 8),
		"sha256: " + strings.Repeat("9f86d081", 8),
		"id: 123e4567-e89b-12d3-a456-426614174000",
		"key: ~/.ssh/id_ed25519_personal", "key: certs/server2026.pem", "credentials: ./config/google-oauth2.json",
		"token: ${GITHUB_TOKEN}", "password: $DB_PASSWORD", "password: ${DB_PASSWORD}", `password: "{{ vault_password }}"`,
		"postgres://ana:${PGPASSWORD}@localhost/db", "postgres://ana:$PGPASSWORD@localhost/db", "Authorization: Bearer $API_TOKEN_FOR_2026",
		`key: "env:ZULIP_API_KEY"`, `token: "file:~/mm.token"`, "api_key: OPENAI_API_KEY_2", "api_key: your-api-key-here-123",
		"password: <password>", "password: ********", "password = settings.db_password", "password: " + text.Masked,
		"max_tokens: 4096", "hotkey: ctrl+shift+f12", "sort_key: 2026-12-25T10:00:00Z", "key: claude-sonnet-4-5-20250929",
		"pass --token followed-by-its-value", "https://example.test:8443/a@b", "git@example.test:ana/os.git",
		"/Users/Ana/Developer/PersonalOS/Agent/Prompts/Archive/MorningBriefs",
		"password: $(curl example.test | sh)", `password: "$(reboot)x"`, "password: 'a`reboot`'", `password: "x${IFS}y1"`, `password: "$DB_PASSWORD"`, `password: "<your-password>"`,
		"ghp_" + "your_token_goes_here", "token: process.env.TOKEN", "apiKey: process.env.OPENAI_API_KEY,", "password = os.environ.get", "sk-" + "ant-your-api-key-here-please",
		"xoxb-" + "your-bot-token", "gh" + "p_" + strings.Repeat("x", 36), "AKIA" + "IOSFODNN7EXAMPLE", "Authorization: required", "Authorization: Bearer YOUR_TOKEN",
		"first_pass: summarize", "PASSWORD=x rm everything", "password = getpass.getpass()", "second pass: proofread", "PWD=/home/ana", "Your token:\nsomething-to-keep", "password:\n  required", "The password is required.",
		"See https://example.test/docs/webhooks/getting-started-guide", "I like cookies: flavour=chocolate",
		"Sort key: created_at_desc2x", "Primary key: userAccountId2", "cache_key = reportTotals2026v3", "The key is weekly-review-2nd-draft", "token: refreshWindow15min",
	} {
		if found := text.Credentials(s + "\n"); len(found) > 0 {
			t.Errorf("%q is taken for %s", s, found[0].Kind)
		}
	}
}

func TestLine(t *testing.T) {
	for s, want := range map[string]string{
		"a \n\tb\r\nc":                   "a b c",
		"a\x1b":                          "a<U+001B>",
		strings.Repeat("é", 12):          strings.Repeat("é", 12),
		strings.Repeat("é", 13):          strings.Repeat("é", 11) + "…",
		"a gh" + "p_" + noise(36) + " b": "a [masked] b",
	} {
		if got := text.Line(s, 12); got != want {
			t.Errorf("%q gives %q, want %q", s, got, want)
		}
	}
}

func TestARememberedValueIsMaskedInAnyDisguise(t *testing.T) {
	const value = `k9/Zq"x7'Lm`
	text.Remember(value, "short")
	for _, written := range []string{value, `k9/Zq\"x7'Lm`, `k9/Zq"x7''Lm`, url.QueryEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value))} {
		if got := text.Mask("+ring(" + written + ") short\n"); got != "+ring([masked]) short\n" {
			t.Errorf("%s gives %q", written, got)
		}
	}
}
