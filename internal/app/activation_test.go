package app_test

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"aerie/internal/change"
)

// activationOf returns the pending activation that an applied proposal led to.
func (w *world) activationOf(applied reply) reply {
	w.t.Helper()
	w.expect(applied, http.StatusOK, change.Applied)
	r := w.get(applied.ID + 1)
	w.expect(r, http.StatusOK, change.Pending)
	equal(w.t, fmt.Sprint(r.Kind, " ", r.Tier, " ", r.Follows), fmt.Sprint("command approval ", applied.ID))
	return r
}

func TestActivationThroughLaunchctl(t *testing.T) {
	t.Parallel()
	const path = "hermes:a.plist"
	w := newWorld(t)
	w.configure(`  - {match: "hermes:*.plist", tier: approval, activate: launchd}` + "\n")
	w.script("bin/launchctl", fmt.Sprintf(`cd %q; echo "$@" >> calls
case "$*" in
bootout*/two) exit 3;;
*/crash.plist) kill -9 "$(cat pid)";;
*/bad.plist) echo "Bootstrap failed: 5" >&2; exit 5;;
esac`, w.dir))
	env := "PATH=" + w.path("bin") + ":" + os.Getenv("PATH")
	_, wait := w.spawn(os.Args[0], env)
	const agent = "<plist><dict><key>Label</key><string>one</string><key>Program</key><string>/bin/true</string></dict></plist>\n"
	domain := fmt.Sprint("gui/", os.Getuid())
	load, unload := "bootstrap "+domain+" "+w.path("hermes/a.plist")+"\n", "bootout "+domain+"/"
	calls := func(want string) {
		t.Helper()
		equal(t, w.read("calls"), want)
		w.must(os.RemoveAll(w.path("calls")))
	}
	activate := func(applied reply, want string) {
		t.Helper()
		r := w.activationOf(applied)
		calls(absent)
		for range 2 {
			w.expect(w.decide("approve", r.ID), http.StatusOK, change.Applied)
		}
		calls(want)
	}

	w.expect(w.offer(put(path, "<plist><dict/></plist>")), http.StatusUnprocessableEntity, change.Refused)
	created := w.apply(put(path, agent))
	contains(t, fmt.Sprint(w.activationOf(created).Sections), "launchctl "+load, "runs: /bin/true")
	activate(created, load)
	activate(w.apply(swap(path, "one", "two")), unload+"one\n"+unload+"two\n"+load)
	deleted := w.apply(remove(path))
	activate(deleted, unload+"two\n")
	activate(w.decide("approve", w.decide("undo", deleted.ID).ID), load)

	moved := w.activationOf(w.apply(swap(path, "true", "false")))
	w.write("hermes/a.plist", agent)
	w.expect(w.decide("approve", moved.ID), http.StatusConflict, change.Stale, "changed after it was written")
	calls(absent)

	bad := w.activationOf(w.apply(put("hermes:bad.plist", agent)))
	w.expect(w.decide("approve", bad.ID), http.StatusConflict, change.Failed, "Bootstrap failed: 5")
	w.must(os.Remove(w.path("calls")))

	crash := w.activationOf(w.apply(put("hermes:crash.plist", agent)))
	if _, err := w.request("owner", "POST", fmt.Sprintf("/v1/proposals/%d/approve", crash.ID), ""); err == nil {
		t.Fatal("the service outlived its kill")
	}
	wait()
	w.spawn(os.Args[0], env)
	w.expect(w.decide("approve", crash.ID), http.StatusConflict, change.Failed, "outcome unknown")
	calls("bootstrap " + domain + " " + w.path("hermes/crash.plist") + "\n")
}

func TestActivationOfSettings(t *testing.T) {
	const path = "hermes:config.yaml"
	const rule = `  - {match: "hermes:*.yaml", free_keys: model, validate: [grep, -q, model, "{}"], activate: [sh, -c, "echo ran >> ../ran"]}` + "\n"
	w := started(t, rule)
	contains(t, findings(w.offer(put(path, "other: a\n"))), "error", "would fail validate")

	free := w.propose(put(path, "model: b\n"))
	equal(t, free.Tier, change.Free)
	contains(t, fmt.Sprint(free.Sections), "model: a → b")
	denied := w.activationOf(w.decide("approve", free.ID))
	w.reload(rule + `  - {match: "hermes:config.yaml", tier: deny}` + "\n")
	w.expect(w.decide("approve", denied.ID), http.StatusConflict, change.Refused)
	equal(t, w.read("ran"), absent)

	w.reload(rule)
	both := w.propose(add(path, "mcp_servers: {cal: {command: cal-mcp}}\n"), put("hermes:more.yaml", "model: c\n"))
	equal(t, both.Tier, change.Approval)
	contains(t, fmt.Sprint(both.Sections), "runs: cal-mcp")
	once := w.activationOf(w.decide("approve", both.ID))
	w.expect(w.decide("approve", once.ID), http.StatusOK, change.Applied)
	equal(t, w.read("ran"), "ran\n")
	equal(t, w.get(once.ID+1).Status, http.StatusNotFound)
}
