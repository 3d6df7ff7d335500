package hookcmd_test

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aerie/internal/cli/hookcmd"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"aerie-hook": func() { os.Exit(hookcmd.Main()) }})
}

func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		env.Setenv("HOME", env.WorkDir)
		env.Setenv("GORACE", os.Getenv("GORACE"))
		return nil
	}})
}
