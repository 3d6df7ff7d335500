package gate_test

import (
	"fmt"
	"testing"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestTheSecretsOfHiddenFilesAreMaskedByValue(t *testing.T) {
	w := gatetest.Started(t, "  - {match: 'hermes:auth.json', tier: deny, hidden: true}\n")
	w.Write("hermes/.env", "\uFEFFexport MAIL_PASS='tea;for&two'\r\nMAILBOX=\"lkjh gfds poiu ytre\"\r\n# OLD=Zk3vQ8rT1mWx9pLc # rotated\r\n"+
		"FEED=https://feeds.example.test/u/q7Hn2Vb8Xs4K/all\r\nMODEL=openai/gpt-4o-mini\r\nDB_PASSWORD=postgres\r\nSORT_KEY=created_at\r\nPOSTGRES_PASSWORD=personal_os\r\nVAULT_PASSPHRASE=\"purple monkey dishes 42\"\r\nTIMEZONE=America/New_York\r\n")
	w.Write("hermes/auth.json", `{"providers": {"a": {"refresh": "rt.Bn5Yt2Qw8Er1"}}}`)
	w.Write("hermes/skills/tea/.env.bak", "TEA_KEY=oolong-and-sencha\n")
	secret := []string{"tea;for&two", "lkjh gfds poiu ytre", "lkjhgfdspoiuytre", "Zk3vQ8rT1mWx9pLc", "q7Hn2Vb8Xs4K", "rt.Bn5Yt2Qw8Er1", "oolong-and-sencha", "purple monkey dishes 42"}
	public := []string{"feeds.example.test", "openai/gpt-4o-mini", "postgres", "America/New_York", "created_at", "personal_os"}
	p := w.Propose(gatetest.Put("os:notes.txt", fmt.Sprintln("Use", secret, "with", public)))
	assert.Lacks(t, text.Safe(p.Diff), secret...)
	assert.Contains(t, text.Safe(p.Diff), public...)
	assert.Contains(t, card(p), "gains what looks like a credential")
}

func TestTheSecretsOfSettingsAreMaskedByTheirKeys(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write("hermes/config.yaml", "api_keys:\n  # One for each service.\n\n  weather: sunny-side-up-now\n  maps: north-by-west-too\nmodel: a\n")
	p := w.Propose(gatetest.Replace("hermes:config.yaml", "model: a", "model: b\nsecrets: {github: Vx7Kq2Lm9Pz4Rw, again: Vx7Kq2Lm9Pz4Rw}"))
	assert.Lacks(t, text.Safe(p.Diff+card(p)), "sunny-side", "north-by", "Vx7Kq2Lm9Pz4Rw")
	assert.Contains(t, w.SQL("SELECT card->>'secrets' FROM aerie.proposals"), "Vx7Kq2Lm9Pz4Rw") // so that a later start masks it too

	t.Log("but a proposal cannot hide a word by calling it a password too")
	w.Propose(gatetest.Put("os:a.yaml", "token: --no-sandbox\ntokens: [elsewhere.test]\n"))
	p = w.Offer(gatetest.Append("hermes:config.yaml", "args: [--no-sandbox]\nbase_url: https://elsewhere.test"))
	w.Expect(p, nil, change.Pending)
	assert.Contains(t, text.Safe(p.Diff), "https://elsewhere.test", "--no-sandbox")
}

func TestWordsUnderAnAmbiguousNameAreNoSecrets(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write("hermes/config.yaml", "credentials: same-origin\nauth: client_credentials\ntoken: token.json\neos_token: end_of_turn\n")
	w.Propose(gatetest.Append("hermes:config.yaml", "model: b"))
	p := w.Propose(gatetest.Append(soul, "Use same-origin, client_credentials, token.json and end_of_turn."))
	assert.Equal(t, fmt.Sprint(p.Tier, text.Safe(p.Diff)), fmt.Sprint(change.Free, p.Diff))
}

func TestTheCardKnowsOfAnUncommittedSecretThatOnlyItsKeyGivesAway(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Confirm(w.Propose(gatetest.Put("os:a.yaml", "a: 1\nb: 1\n")))
	w.Write("os/a.yaml", "api_keys: {weather: drizzle-and-fog-too}\na: 1\nb: 1\n")
	assert.Contains(t, card(w.Confirm(w.Propose(gatetest.Replace("os:a.yaml", "b: 1", "b: 2")))), "stay uncommitted")
	assert.Lacks(t, w.Git("log", "--patch"), "drizzle")
}
