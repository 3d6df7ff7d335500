package app_test

import (
	"os"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestAReloadTakesWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.Must(os.Mkdir(w.Path("share"), 0o750))
	share := "share: " + w.Path("share") + "\n"
	w.Configure(share)
	w.Start()
	inForce := func() string {
		tier := apptest.Decode[change.Explanation](w, "/v1/explain?path=os:sync.js").Tier
		return string(tier) + w.Call("owner", "POST", "/v1/proposals/1/approve", `{"digest":"another"}`).Detail + w.Read("home/policy.json")
	}
	w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	before, shared := inForce(), w.Read("share/policy.json")
	w.Configure("  - {match: 'os:sync.js', tier: deny}\nlocal_approvals: false\n" + share)

	refuse := func(table string) func() func() {
		return func() func() {
			pgtest.Exec(t, w.Database, "ALTER TABLE aerie."+table+" ADD CONSTRAINT broken CHECK (false) NOT VALID")
			return func() { pgtest.Exec(t, w.Database, "ALTER TABLE aerie."+table+" DROP CONSTRAINT broken") }
		}
	}
	for step, breakIt := range map[string]func() (mend func()){
		"the record": refuse("events"),
		"the gate":   refuse("policy_seen"),
		"the shared policy": func() func() {
			w.Must(os.Rename(w.Path("share/policy.json"), w.Path("policy.json")))
			w.Write("share/policy.json/in-the-way", "")
			return func() {
				w.Must(os.RemoveAll(w.Path("share/policy.json")))
				w.Must(os.Rename(w.Path("policy.json"), w.Path("share/policy.json")))
			}
		},
	} {
		t.Log(step, "fails")
		mend := breakIt()
		w.Expect(w.Call("owner", "POST", "/v1/reload", ""), 503, "", "The last good settings stay in force")
		mend()
		assert.Equal(t, inForce(), before)
		assert.Equal(t, w.Read("share/policy.json"), shared)
	}

	_, err := w.Service.Reload(t.Context())
	w.Must(err)
	assert.Contains(t, inForce(), "denyproposal 1 cannot be confirmed from here", "sync.js")
	assert.Equal(t, w.Read("share/policy.json"), w.Read("home/policy.json"))
}
