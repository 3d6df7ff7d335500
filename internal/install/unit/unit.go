// Package unit has launchd or systemd run the service: it checks that Aerie would work
// there, and writes their file. The files in deploy/ come from the same templates.
// It also has an agent's own service start guarded. Start reading at Unit in unit.go, and at AgentService in agent.go.
package unit

import (
	"embed"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"text/template"
	"unicode"
	"unicode/utf8"

	"aerie/internal/change"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

// Kind says who runs the service.
type Kind string

// The first two run it as the owner, and SystemdSystem on an account of its own.
const (
	Launchd       Kind = "launchd"
	SystemdUser   Kind = "systemd-user"
	SystemdSystem Kind = "systemd-system"
)

// Kinds lists them.
var Kinds = []Kind{Launchd, SystemdUser, SystemdSystem}

// Native is the kind for an owner on this machine.
func Native() Kind {
	if runtime.GOOS == "darwin" {
		return Launchd
	}
	return SystemdUser
}

const (
	label = process.LaunchdLabel
	// mark tells a file that may be replaced from one that the owner wrote.
	mark = "Written by aerie service install."
)

// Unit is all that differs between one machine's file and another's. It holds no secret.
type Unit struct {
	Kind    Kind
	Program string
	Home    homedir.Home
	// Path is the service's PATH.
	Path string
	// Account and Writable matter only to SystemdSystem.
	Account  string
	Writable []string
}

//go:embed templates
var sources embed.FS

// Text is the file's content.
func (u Unit) Text() (string, error) {
	for _, value := range slices.Concat([]string{u.Program, string(u.Home), u.Path, u.Account}, u.Writable) {
		if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
			return "", change.Errorf(change.ErrInvalid, "%q cannot be written into a unit", value).
				Hintf("rename it, so that it is UTF-8 with no control character")
		}
	}
	name := "systemd.tmpl"
	if u.Kind == Launchd {
		name = "launchd.tmpl"
	}
	var b strings.Builder
	t, err := template.New(name).Funcs(template.FuncMap{
		"mark": func() string { return mark }, "label": func() string { return label }, "quote": quote, "program": program,
	}).ParseFS(sources, "templates/"+name)
	if err == nil {
		err = t.Execute(&b, u)
	}
	if err != nil {
		return "", fmt.Errorf("fill in the unit: %w", err)
	}
	return b.String(), nil
}

// quote makes one word for systemd.
func quote(s string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(s) + `"`
}

// argument makes one word of a command line for systemd, which expands $ there.
func argument(s string) string { return quote(strings.ReplaceAll(s, "$", "$$")) }

// program starts a command line. systemd takes a quote or a backslash only in an argument,
// and reads $ differently there, so such a path goes through a shell.
func program(path string) string {
	if !strings.ContainsAny(path, `"'\$`) {
		return quote(path)
	}
	return `/bin/sh -c 'exec "$$0" "$$@"' ` + argument(path)
}
