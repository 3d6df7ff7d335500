package guard

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/sandbox"
)

func runtimeFolder(place known.Place) string {
	return cmp.Or(place.Getenv("XDG_RUNTIME_DIR"), fmt.Sprint("/run/user/", os.Geteuid()))
}

// addSockets hides the sockets of the programs that run any command, outside the sandbox, for whoever asks.
func (p *Plan) addSockets(place known.Place) {
	runtime := runtimeFolder(place)
	p.Protect = append(p.Protect, filepath.Join(runtime, "systemd"))
	p.Hide = slices.Concat(p.Hide, under(runtime, []string{"systemd/private", "bus"}), dockerSockets(place))

	tmux := fmt.Sprint("tmux-", os.Getuid())
	usual := filepath.Join(cmp.Or(place.Getenv("TMUX_TMPDIR"), "/tmp"), tmux)
	p.Folders = append(p.Folders, usual)
	p.Private = []string{usual, filepath.Join("/tmp", tmux), filepath.Join(runtime, tmux), filepath.Join(runtime, "zellij"), place.Getenv("SCREENDIR")}
	if user := cmp.Or(place.Getenv("USER"), place.Getenv("LOGNAME"), filepath.Base(p.UserHome)); user != "." {
		p.Private = append(p.Private, "/run/screen/S-"+user, "/tmp/screens/S-"+user, "/tmp/uscreens/S-"+user)
	}
	p.Private = append(p.Private, filepath.Join(p.UserHome, ".screen"), filepath.Join(place.Getenv("TMPDIR"), ".screen"))
	p.Private = slices.DeleteFunc(p.Private, func(dir string) bool { return !filepath.IsAbs(dir) })
	// The server that the guard was started in may have its socket anywhere.
	if socket := tmuxSocket(place); filepath.IsAbs(socket) && !slices.ContainsFunc(p.Private, func(dir string) bool { return fspath.Real(dir) == fspath.Real(filepath.Dir(socket)) }) {
		p.Hide = append(p.Hide, socket)
	}
}

func tmuxSocket(place known.Place) string {
	socket, _, _ := strings.Cut(place.Getenv("TMUX"), ",")
	return socket
}

// withOwnTmux returns an environment in which tmux starts a server of its own, unless the owner has allowed theirs.
func (p *Plan) withOwnTmux(environ []string) []string {
	place := known.Place{Environ: environ}
	if allows(p.Allow, tmuxSocket(place)) {
		return environ
	}
	environ = slices.DeleteFunc(environ, func(entry string) bool {
		return strings.HasPrefix(entry, "TMUX=") || strings.HasPrefix(entry, "TMUX_PANE=")
	})
	usual := filepath.Join(cmp.Or(place.Getenv("TMUX_TMPDIR"), "/tmp"), fmt.Sprint("tmux-", os.Getuid()), "default")
	// Where the sandbox can only hide the usual folder, tmux needs another.
	if own := filepath.Join(os.TempDir(), "aerie-guard"); !sandbox.HasPrivateFolders && !allows(p.Allow, usual) && os.MkdirAll(own, 0o700) == nil {
		environ = append(environ, "TMUX_TMPDIR="+own)
	}
	return environ
}

func allows(allowed []string, path string) bool {
	return path != "" && slices.ContainsFunc(allowed, func(one string) bool { return change.IsWithin(fspath.Real(one), fspath.Real(path)) })
}

// dockerSockets returns the places of Docker's socket and of its stand-ins', in the order in which its command would try them.
func dockerSockets(place known.Place) (sockets []string) {
	if socket, isLocal := strings.CutPrefix(place.Getenv("DOCKER_HOST"), "unix://"); isLocal && filepath.IsAbs(socket) {
		sockets = append(sockets, socket)
	}
	sockets = slices.Concat(sockets, []string{"/var/run/docker.sock"}, under(runtimeFolder(place), []string{"docker.sock", "podman/podman.sock"}), []string{"/run/podman/podman.sock"})
	if home := place.Getenv("HOME"); filepath.IsAbs(home) {
		sockets = append(sockets, under(home, []string{
			".docker/run/docker.sock", ".docker/desktop/docker.sock", ".colima/default/docker.sock", ".colima/docker.sock", ".orbstack/run/docker.sock", ".rd/docker.sock",
		})...)
	}
	return sockets
}

// NeedsDocker returns a governed agent whose settings use Docker, and the sockets that the guard keeps
// it from. The agent is nil if there is none, or if `guard.allow` names a socket of Docker's.
func NeedsDocker(settings *config.Settings, environ []string) (_ *known.Agent, sockets []string) {
	all := dockerSockets(known.Place{Environ: environ})
	if slices.ContainsFunc(all, func(socket string) bool { return allows(settings.Guard.Allow, socket) }) {
		return nil, nil
	}
	if sockets = slices.DeleteFunc(slices.Clone(all), func(socket string) bool { return !fspath.Exists(socket) }); len(sockets) == 0 {
		sockets = all[:1]
	}
	for _, agent := range known.Agents {
		if place, isRoot := agent.Find(settings.Roots, environ); isRoot && slices.ContainsFunc(agent.Homes(place), agent.UsesDocker) {
			return agent, sockets
		}
	}
	return nil, nil
}
