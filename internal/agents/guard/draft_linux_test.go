package guard_test

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"aerie/internal/platform/assert"
)

// drafting runs a test in each way in which a draft can be made. draft takes a script, and returns all that was printed.
func drafting(t *testing.T, test func(u *user, draft func(script string) string)) {
	t.Parallel()
	// A seccomp filter that forbids namespaces would do the same.
	const noNamespaces = `unshare -Uc --keep-caps sh -c 'echo 0 >/proc/sys/user/max_user_namespaces; exec setpriv --inh-caps=-all --ambient-caps=-all "$@"' sh `
	for way, front := range map[string]string{"outside": "", "inside the guard": "aerie guard -- ", "with no mounts, as on macOS": "aerie guard -- " + noNamespaces} {
		t.Run(way, func(t *testing.T) {
			if front != "" {
				assert.Slow(t)
			}
			u := hermesUser(t)
			u.run(`cd .hermes; printf 'model: a\n' >config.yaml; mkdir logs skills/tea/node_modules; echo kept >skills/tea/node_modules/a.js; echo 1 >notes.json; echo 1 >state.db
				printf -- '---\nname: tea\ndescription: Tea.\n---\nSteep.\n' >skills/tea/SKILL.md`)
			u.serve()
			test(u, func(script string) string {
				out, err := u.try(`mkdir -p tmp; export TMPDIR=$HOME/tmp; `+front+`aerie draft -- sh -ec "$1"`, script)
				if exit, failed := errors.AsType[*exec.ExitError](err); failed {
					out += fmt.Sprint("status ", exit.ExitCode())
				}
				return out
			})
		})
	}
}

func TestADraftIsOneProposalAndChangesNothingBeforeTheYes(t *testing.T) {
	drafting(t, func(u *user, draft func(string) string) {
		out := draft(`cd ~/.hermes; sed -i s/a$/b/ config.yaml; mkdir -p skills/maps/.git; cd skills/maps
			printf -- '---\nname: maps\ndescription: Maps.\n---\nRun %s/go.sh\n' "$(pwd -P)" >SKILL.md; echo true >go.sh; chmod +x go.sh; printf 'a\0b' >pin.png; echo {} >data.json
			rm -r ../tea; cd ~/.hermes; echo TOKEN=new >>.env; echo {} >auth.json; echo ran >logs/a.log; echo 2 >notes.json; echo 2 >>state.db; mkdir fresh; echo 1 >fresh/a; echo said`)
		assert.Contains(u.T, out, "said\n", "Proposal 1 is pending", "hidden file: "+u.home+"/.hermes/.env, "+u.home+"/.hermes/auth.json and", "skills/maps/.git")
		assert.Equal(u.T, u.run(`cd .hermes; cat config.yaml .env skills/tea/node_modules/a.js logs/a.log notes.json state.db fresh/a; ls skills skills/tea`),
			"model: a\nAPI_KEY=hush\nkept\nran\n2\n1\n2\n1\nskills:\ntea\n\nskills/tea:\nSKILL.md\nnode_modules\n")
		card := u.run("aerie show 1")
		assert.Contains(u.T, card, "A draft of the command: sh -ec", "+model: b", "+Run "+u.home+"/.hermes/skills/maps/go.sh", "-Steep.")
		assert.Lacks(u.T, card, "aerie-draft")
		assert.Equal(u.T, u.run(`aerie approve 1 >/dev/null; cd .hermes; skills/maps/go.sh; cat config.yaml skills/maps/pin.png skills/maps/data.json; ls skills/tea`), "model: b\na\x00b{}\nnode_modules\n")
		assert.Equal(u.T, u.run(`aerie undo 1 >/dev/null; aerie approve 2 >/dev/null; cat .hermes/config.yaml; ls .hermes/skills`), "model: a\ntea\n")
	})
}

func TestADraftThatFailsOrChangesNothingFilesNothing(t *testing.T) {
	drafting(t, func(u *user, draft func(string) string) {
		assert.Contains(u.T, draft(`echo 'model: b' >~/.hermes/config.yaml; exit 7`), "nothing is proposed", "status 7")
		assert.Equal(u.T, draft(`cd ~/.hermes; cp config.yaml new; mv new config.yaml; touch SOUL.md`), "The command changed no file that can be proposed, so nothing is.\n")
		assert.Contains(u.T, draft(`cd ~/.hermes; mv state.db ~/moved`), "Not moved or removed", "state.db")
		assert.Contains(u.T, draft(`head -c 27000000 /dev/zero >~/.hermes/skills/tea/big.bin`), "big.bin has more than 25 MiB", "status 1")
		assert.Equal(u.T, u.run(`cat .hermes/config.yaml .hermes/state.db; aerie list --json | grep -c '"id"' || true`), "model: a\n1\n0\n")
	})
}

func TestDraftsBuildOnEachOther(t *testing.T) {
	drafting(t, func(u *user, draft func(string) string) {
		assert.Contains(u.T, draft(`echo 'api_key: Xk29fjq81LmzPq7' >>~/.hermes/config.yaml`), "Proposal 1 is pending")
		assert.Contains(u.T, draft(`cd ~/.hermes; grep -q Xk29 config.yaml; echo 'zone: UTC' >>config.yaml`), "Proposal 2 is pending")
		assert.Contains(u.T, draft(`cd ~/.hermes; mkdir skills/pot; sed s/tea/pot/ skills/tea/SKILL.md >skills/pot/SKILL.md`), "Proposal 3 is pending")
		assert.Contains(u.T, draft(`rm -r ~/.hermes/skills/pot`), "proposal 3 is withdrawn")
		assert.Contains(u.T, u.run(`HERMES_SESSION_ID=other aerie draft -- cat .hermes/config.yaml`), "model: a\nThe command changed no")
		assert.Equal(u.T, strings.Count(u.run("aerie show 2"), "A draft of the command"), 2)
		assert.Equal(u.T, u.run(`aerie approve 2 >/dev/null; cat .hermes/config.yaml`), "model: a\napi_key: Xk29fjq81LmzPq7\nzone: UTC\n")

		u.Log("a credential that is on disk lasts through two drafts")
		assert.Contains(u.T, draft(`echo 'a: 1' >>~/.hermes/config.yaml`)+draft(`echo 'b: 2' >>~/.hermes/config.yaml`), "Proposal 5 is pending")
		assert.Contains(u.T, u.run(`aerie approve 5 >/dev/null; cat .hermes/config.yaml`), "Xk29fjq81LmzPq7\nzone: UTC\na: 1\nb: 2\n")
	})
}

func TestADraftGivesNoRightThatTheAgentLacks(t *testing.T) {
	u := hermesUser(t)
	u.serve()
	const try = `for f in .profile .local/bin/git .hermes/hermes-agent/hermes_cli/__init__.py "$TMPDIR"/aerie-draft-*/real$HOME/.hermes/SOUL.md; do
		test -d $(dirname $f); if (echo 1 >>$f) 2>/dev/null; then echo wrote $f; fi; done; cat .aerie/owner.token || true; umount -l .hermes || true; grep CapEff /proc/self/status`
	out := u.run(`export TMPDIR=$HOME/project; aerie guard -- aerie draft -- sh -ec "$1"`, try)
	assert.Lacks(t, out, "wrote", "aerie_owner")
	assert.Contains(t, out, "CapEff:\t0000000000000000", "changed no file")
	assert.Equal(t, u.run("ls project"), "")

	t.Log("a secret among the command's words is masked on the card")
	u.run(`aerie draft -m 'Set the key' -- sh -c 'echo "$1: $2" >.hermes/config.yaml' sh api_key Xk29fjq81LmzPq7`)
	assert.Contains(t, u.run("aerie show 1"), "Set the key", "api_key")
	u.run(`aerie draft -- sh -c "echo 'a: 1' >>.hermes/config.yaml; : set gateway.auth.token --json '\"Zq8vN2kLp0Xw7RtY5uBm\"' --password Lp0Xw7RtY5uBmZq8"`)
	assert.Lacks(t, u.run("aerie show 1; aerie show 2"), "Xk29", "Xw7R")
}

func TestADraftLosesNothingThatWasMovedIntoIt(t *testing.T) {
	drafting(t, func(u *user, draft func(string) string) {
		u.run(`mkdir -p project/pot/.git; echo history >project/pot/.git/HEAD; sed s/tea/pot/ .hermes/skills/tea/SKILL.md >project/pot/SKILL.md`)
		assert.Contains(u.T, draft(`mv ~/project/pot ~/.hermes/skills/`), "Proposal 1 is pending", "is kept in")
		assert.Contains(u.T, draft(`cd ~/.hermes; mv notes.json skills/tea/notes.md; false`), "is kept in", "status 1")
		assert.Equal(u.T, u.run(`cat tmp/aerie-kept-*$HOME/.hermes/skills/pot/.git/HEAD tmp/aerie-kept-*$HOME/.hermes/skills/tea/notes.md`), "history\n1\n")
		assert.Contains(u.T, draft(`cd ~/.hermes; mv state.db old.db; echo new >state.db`), "cannot replace it")
		assert.Equal(u.T, u.run(`cd .hermes; test ! -L old.db; cat old.db state.db`), "1\n1\n")
		draft(`cd ~/.hermes; mkdir saved; cp -a state.db saved/; ln -s state.db saved/latest`)
		assert.Equal(u.T, u.run(`cd .hermes; echo later >state.db; cat saved/state.db; readlink saved/latest`), "1\nstate.db\n")
	})
}

func TestADraftMovesNoBranch(t *testing.T) {
	drafting(t, func(u *user, draft func(string) string) {
		head := u.run(`cd project; git init -q; git commit -q --allow-empty -m one; git clone -q . ../.hermes/skills/pot; git rev-parse HEAD
			sed s/tea/pot/ ../.hermes/skills/tea/SKILL.md >SKILL.md; git add .; git commit -qm two`)
		assert.Contains(u.T, draft(`git -C ~/.hermes/skills/pot pull`), "nothing is proposed")
		assert.Equal(u.T, u.run(`cd .hermes/skills/pot; git rev-parse HEAD; git status --short`), head)
	})
}

func TestANoLeavesADraftedSkillAsItWas(t *testing.T) {
	drafting(t, func(u *user, draft func(string) string) {
		u.run(`cd .hermes/skills; echo mine >tea/data.json; echo mine >tea/state.json; touch -d 2020-01-01 tea/SKILL.md`)
		assert.Contains(u.T, draft(`cd ~/.hermes/skills; date -r tea/SKILL.md +%Y; rm tea/state.json; echo {} >tea/data.json; echo More. >>tea/SKILL.md
			mkdir pot; sed s/tea/pot/ tea/SKILL.md >pot/SKILL.md; echo 1 >pot/data.json`), "2020\n", "Proposal 1 is pending")
		assert.Contains(u.T, draft(`echo 2 >~/.hermes/skills/pot/data.json`), "Proposal 2 is pending")
		assert.Equal(u.T, u.run(`aerie reject 2 >/dev/null; cd .hermes/skills; cat tea/*.json; ls`), "mine\nmine\ntea\n")
		assert.Contains(u.T, draft(`cd ~/.hermes/skills; mkdir pot; (sed s/tea/pot/ tea/SKILL.md; echo More.) >pot/SKILL.md`), "Proposal 3 is pending")
	})
}

func TestADraftKnowsALinkedSkill(t *testing.T) {
	u := hermesUser(t)
	u.run(`mkdir project/pot; echo Boil. >project/pot/SKILL.md; ln -s ~/project/pot .hermes/skills/pot; git init -q .hermes/skills/tea`)
	u.serve()
	assert.Contains(t, u.run(`export TMPDIR=$HOME/run; cd .hermes/skills/pot; aerie draft -- sed -i s/Boil/Spill/ SKILL.md`), "Proposal 1 is pending")
	assert.Contains(t, u.run(`aerie show 1; aerie reject 1`), "project/pot/SKILL.md", "+Spill.")
	assert.Equal(t, u.read("project/pot/SKILL.md"), "Boil.\n")
	assert.Contains(t, u.run(`aerie draft -- rm -r .hermes/skills/pot`), "Not removed, since a symlink", "changed no file")
	said, _ := u.try(`aerie draft -- git -C .hermes/skills/tea commit --allow-empty -m moved`)
	assert.Contains(t, said, "Read-only file system")
}
