package app_test

import (
	"os"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/postgres/pgtest"
)

func TestAReloadTakesWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.must(os.Mkdir(w.path("share"), 0o750))
	share := "share: " + w.path("share") + "\n"
	w.configure(share)
	w.start()
	inForce := func() string {
		tier := decode[change.Explanation](w, "/v1/explain?path=os:sync.js").Tier
		return string(tier) + w.call("owner", "POST", "/v1/proposals/1/approve", `{"digest":"another"}`).Detail + w.read("home/policy.json")
	}
	w.propose(add(briefPath, "ten"))
	before, shared := inForce(), w.read("share/policy.json")
	w.configure("  - {match: 'os:sync.js', tier: deny}\nlocal_approvals: false\n" + share)

	refuse := func(table string) func() func() {
		return func() func() {
			pgtest.Exec(t, w.database, "ALTER TABLE aerie."+table+" ADD CONSTRAINT broken CHECK (false) NOT VALID")
			return func() { pgtest.Exec(t, w.database, "ALTER TABLE aerie."+table+" DROP CONSTRAINT broken") }
		}
	}
	for step, breakIt := range map[string]func() (mend func()){
		"the record": refuse("events"),
		"the gate":   refuse("policy_seen"),
		"the shared policy": func() func() {
			w.must(os.Rename(w.path("share/policy.json"), w.path("policy.json")))
			w.write("share/policy.json/in-the-way", "")
			return func() {
				w.must(os.RemoveAll(w.path("share/policy.json")))
				w.must(os.Rename(w.path("policy.json"), w.path("share/policy.json")))
			}
		},
	} {
		t.Log(step, "fails")
		mend := breakIt()
		w.expect(w.call("owner", "POST", "/v1/reload", ""), 503, "", "The last good settings stay in force")
		mend()
		equal(t, inForce(), before)
		equal(t, w.read("share/policy.json"), shared)
	}

	_, err := w.service.Reload(t.Context())
	w.must(err)
	contains(t, inForce(), "denyproposal 1 cannot be confirmed from here", "sync.js")
	equal(t, w.read("share/policy.json"), w.read("home/policy.json"))
}
