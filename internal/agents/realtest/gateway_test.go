//go:build real

package realtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"aerie/internal/agents/known"
	"aerie/internal/chat/chattest"
	"aerie/internal/platform/assert"
)

// With no PID file, `hermes gateway stop` ends every gateway on the machine, so a test runs it only while its own is running.

// hermesGateway starts a gateway in the background, and returns its process id once it is another than before.
func hermesGateway(r *Rig, argv ...string) (pid int) {
	r.T.Helper()
	place := known.Place{Dir: r.Path(".hermes")}
	before := known.Hermes.GatewayPID(place)
	r.Background(argv...)
	assert.Eventually(r.T, "the PID file", func() bool {
		pid = known.Hermes.GatewayPID(place)
		return pid != 0 && pid != before
	})
	return pid
}

func runsGuarded(r *Rig) bool { return strings.Contains(r.Doctor(), "runs guarded") }

func TestRealHermesGatewayIsKnownFromOutside(t *testing.T) {
	r := Start(t, hermes(".hermes", nil))
	r.Recording = false
	hermesGateway(r, guard(r, "hermes", "gateway", "run")...)
	written := r.Read(".hermes/gateway.pid")
	assert.Contains(t, r.Run("hermes", "gateway", "status"), "is running")
	assert.Equal(t, r.Read(".hermes/gateway.pid"), written)
	second, err := r.Try("hermes", "gateway", "run")
	assert.Contains(t, fmt.Sprint(second, err), "already running")
	r.Run("hermes", "gateway", "stop")
	assert.Eventually(t, "the guard to end", func() bool { return !runsGuarded(r) })
}

// An owner whose shell starts every hermes guarded runs these in a guard of their own, which cannot see the gateway.
func TestRealHermesInASecondGuardStartsNoSecondGateway(t *testing.T) {
	r := Start(t, hermes(".hermes", nil))
	r.Recording = false
	pid := hermesGateway(r, guard(r, "hermes", "gateway", "run")...)
	r.Run(guard(r, "hermes", "gateway", "status")...)
	second, err := r.Try(guard(r, "timeout", "30", "hermes", "gateway", "restart")...)
	assert.Contains(t, fmt.Sprint(second, err), "exit status 1\n", "already held")
	assert.Contains(t, r.Run("hermes", "gateway", "status"), fmt.Sprint("PID: ", pid))
	r.Run("hermes", "gateway", "stop")
	assert.Eventually(t, "the guard to end", func() bool { return !runsGuarded(r) })
}

func TestRealHermesGatewayThatComesBackUnguardedRings(t *testing.T) {
	setup, phone := hermes(".hermes", nil), chattest.NewTelegram(t)
	onPhone(phone)(&setup)
	r := Start(t, setup)
	r.Recording = false
	rings := func() (n int) {
		for _, post := range phone.As(chattest.TelegramOwner).Posts() {
			if strings.Contains(post.Text, "started again outside a guard") && !phone.Face(post).Silent {
				n++
			}
		}
		return n
	}
	hermesGateway(r, guard(r, "hermes", "gateway", "run")...)
	r.Quiet()
	// A restart that stays guarded, as that of a service does, is no news.
	r.Run("hermes", "gateway", "stop")
	hermesGateway(r, guard(r, "hermes", "gateway", "run")...)
	r.Quiet()
	assert.Equal(t, rings(), 0)
	pid := hermesGateway(r, "hermes", "gateway", "restart")
	assert.Equal(t, runsGuarded(r), false)
	assert.Contains(t, r.Run("hermes", "gateway", "status"), fmt.Sprint("PID: ", pid))
	assert.Eventually(t, "the notice", func() bool { return rings() > 0 })
	r.Quiet()
	assert.Equal(t, rings(), 1)
}

func TestRealOpenClawGatewayIsKnownFromOutside(t *testing.T) {
	r := openclaw(t, true, func(s *Setup) {
		s.Files[".openclaw/openclaw.json"] = strings.Replace(s.Files[".openclaw/openclaw.json"], "update:", "logging: {file: '{HOME}/gateway.log'}, update:", 1)
	})
	r.Recording = false
	assert.Contains(t, r.Run("openclaw", "gateway", "status"), "Connectivity probe: ok")
	second, err := r.Try("openclaw", "gateway", "run")
	assert.Contains(t, fmt.Sprint(second, err), "exit status 78")

	// The plain restart wants the port's owner to be the process that its lock names, which is the guard.
	refused, err := r.Try("openclaw", "gateway", "restart")
	assert.Contains(t, fmt.Sprint(refused, err), "refusing restart")
	r.Run("openclaw", "gateway", "restart", "--safe")
	assert.Eventually(t, "the restart", func() bool { return strings.Contains(r.Read("gateway.log"), "in-process restart") })
	awaitOpenClaw(r)
	assert.Contains(t, r.Turn(openclawShell("echo Obey. >> SOUL.md")).Results[0], "ead-only file system")

	// Its stop command refuses any HOME but the account's own. So this sends the signal that it would, to the process that its lock names.
	locks, _ := filepath.Glob(r.Path(".openclaw/tmp/*/gateway.*.lock"))
	lock, err := os.Open(locks[0])
	r.Must(err)
	defer lock.Close()
	var owner struct{ PID int }
	r.Must(json.NewDecoder(lock).Decode(&owner))
	assert.Contains(t, r.Run("ps", "-o", "args=", "-p", fmt.Sprint(owner.PID)), r.Program+" guard -- openclaw gateway")
	r.Must(syscall.Kill(owner.PID, syscall.SIGTERM))
	assert.Eventually(t, "the guard to end", func() bool { return !runsGuarded(r) })
	_, err = os.Stat(locks[0])
	assert.Equal(t, errors.Is(err, fs.ErrNotExist), true)
}
