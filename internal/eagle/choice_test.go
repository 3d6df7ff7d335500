package eagle_test

import (
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

func TestTheModelFollowsAnApprovedFile(t *testing.T) {
	r, m := apptest.EagleRoom(t, "openai", "")
	asksFor := func(words string) string {
		r.Owner.Say("", words)
		return apptest.LastSeen(m).Model
	}
	const elsewhere = "model: {default: openai/test-large, base_url: 'http://127.0.0.1:1/v1'}\n"
	unfollowed := r.Propose(gatetest.Append("hermes:config.yaml", elsewhere))
	assert.Contains(t, apptest.Findings(unfollowed), "Eagle and the briefs stay on test", `follow: "hermes:config.yaml"`)
	r.Decide("reject", unfollowed.ID)

	r.Reload(apptest.WithEagle + strings.Replace(m.Settings(), "name: test", "name: test, follow: 'hermes:config.yaml'", 1))
	followed := r.Propose(gatetest.Append("hermes:config.yaml", elsewhere))
	assert.Contains(t, apptest.Findings(followed), "switch to test-large too", "keep the provider and the address")
	assert.Equal(t, asksFor("hello"), "test")
	r.Decide("approve", followed.ID)
	assert.Equal(t, asksFor("hello"), "test-large")
	assert.Equal(t, asksFor("run morning"), "test-large")

	r.Expect(r.Offer(gatetest.Replace("hermes:config.yaml", "test-large", "test-lrage")), 422, change.Refused, "Eagle and the briefs would stop", "the nearest are test-large")
	r.Expect(r.Offer(gatetest.Replace("hermes:config.yaml", "id: morning,", "id: morning, model: anothr,")), 422, change.Refused, "lists no model anothr", "the nearest are another")
	r.Apply(gatetest.Replace("hermes:config.yaml", "id: morning,", "id: morning, model: another,"))
	assert.Equal(t, asksFor("run morning"), "another")
	assert.Contains(t, r.Examine().String(), "the provider has the model test-large", "the provider has the model another")

	r.Write("hermes/config.yaml", strings.Replace(r.Read("hermes/config.yaml"), "test-large", "unapproved", 1))
	assert.Equal(t, asksFor("hello"), "test-large")

	r.Reload(apptest.WithEagle + strings.Replace(m.Settings(), "name: test", "name: anothr", 1))
	assert.Contains(t, r.Examine().String(), "the provider lists no model anothr", "the nearest are another")
}

func TestEagleGivesTheLinesThatOpenAFolder(t *testing.T) {
	r, m := apptest.EagleRoom(t, "openai", "")
	r.Stop()
	r.Write("vault/a.md", "A note.\n")
	r.Write("home/aerie.yaml", strings.Replace(r.Read("home/aerie.yaml"), "roots: [", "roots: [{name: vault, path: ../vault}, ", 1))
	r.Start()
	m.Script(apptest.Calling("explain_path", `{"path": "vault:recipes"}`), modeltest.Step{Text: "Add these."})
	r.Owner.Say("", "you may write in my recipes folder")
	const rule = `- {match: "vault:recipes/**", tier: free}`
	assert.Contains(t, apptest.LastSeen(m).Last, rule, "aerie reload")

	widened := r.Propose(gatetest.Put("hermes:SOUL.md", "---\nvault_write: [recipes]\n---\n"+r.Read("hermes/SOUL.md")))
	assert.Contains(t, r.Card(widened.ID)[0].Text, "only the owner can edit those", rule)
	for _, tool := range r.Tools(change.Origin{Actor: change.Actor{ID: "agent"}}) {
		assert.Lacks(t, tool.Name, "explain_path", "doctor", "reminder", "job_runs")
	}
}
