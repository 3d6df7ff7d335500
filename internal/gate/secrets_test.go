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
		"FEED=https://feeds.example.test/u/q7Hn2Vb8Xs4K/all\r\nMODEL=openai/gpt-4o-mini\r\nDB_PASSWORD=postgres\r\nTIMEZONE=America/New_York\r\n")
	w.Write("hermes/auth.json", `{"providers": {"a": {"refresh": "rt.Bn5Yt2Qw8Er1"}}}`)
	w.Write("hermes/skills/tea/.env.bak", "TEA_KEY=oolong-and-sencha\n")
	secret := []string{"tea;for&two", "lkjh gfds poiu ytre", "lkjhgfdspoiuytre", "Zk3vQ8rT1mWx9pLc", "q7Hn2Vb8Xs4K", "rt.Bn5Yt2Qw8Er1", "oolong-and-sencha"}
	public := []string{"feeds.example.test", "openai/gpt-4o-mini", "postgres", "America/New_York"}
	p := w.Propose(gatetest.Put("hermes:skills/tea/SKILL.txt", fmt.Sprintln("Use", secret, "with", public)))
	assert.Lacks(t, text.Safe(p.Diff), secret...)
	assert.Contains(t, text.Safe(p.Diff), public...)
	assert.Contains(t, card(p), "gains what looks like a credential")
}

func TestTheSecretsOfSettingsAreMaskedByTheirKeys(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write("hermes/config.yaml", "api_keys:\n  # One for each service.\n\n  weather: sunny-side-up-now\n  maps: north-by-west-too\nmodel: a\n")
	p := w.Propose(gatetest.Replace("hermes:config.yaml", "model: a", "model: b\nsmtp: {? password : 'first-of-the-new'}"))
	assert.Lacks(t, text.Safe(p.Diff+card(p)), "sunny-side", "north-by", "first-of-the-new")
	assert.Contains(t, w.SQL("SELECT card->>'secrets' FROM aerie.proposals"), "first-of-the-new") // so that a later start masks it too

	t.Log("but a proposal cannot hide a word by calling it a password too")
	p = w.Offer(gatetest.Append("hermes:config.yaml", "token: elsewhere.test\nbase_url: https://elsewhere.test"))
	w.Expect(p, nil, change.Pending)
	assert.Contains(t, text.Safe(p.Diff), "https://elsewhere.test")
}
