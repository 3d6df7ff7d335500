package unit

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"aerie/internal/change/text"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

// This file says where systemd and launchd keep an owner's services, and runs their commands.

// userUnits is the folder of the owner's own systemd units.
func userUnits() string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "systemd", "user")
	}
	return filepath.Join(os.Getenv("HOME"), ".config", "systemd", "user")
}

// launchAgent is the plist of the owner's job with this label.
func launchAgent(label string) string {
	return filepath.Join(os.Getenv("HOME"), "Library", "LaunchAgents", label+".plist")
}

// writeFile replaces a file at once, and notes the folders that it makes, for `aerie uninstall`.
func writeFile(home homedir.Home, file, content string, mode os.FileMode) error {
	dir := filepath.Dir(file)
	if err := home.MakeFolder(dir, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(file, []byte(content), mode, renameio.WithTempDir(dir))
}

func guiDomain() string { return fmt.Sprint("gui/", os.Getuid()) }

func bootstrap(domain, file string) string {
	return "launchctl bootstrap " + domain + " " + process.Quote(file)
}

func bootout(domain, label string) string { return "launchctl bootout " + domain + "/" + label }

// unload waits too, since bootout returns before the job is gone, and until then bootstrap fails.
func unload(label string) []string {
	return []string{bootout(guiDomain(), label), process.While("launchctl", "print", guiDomain()+"/"+label)}
}

// run runs shell commands in order, and stops at the first that fails.
func run(ctx context.Context, commands ...string) error {
	for _, command := range commands {
		said, err := exec.CommandContext(ctx, "sh", "-c", command).CombinedOutput()
		// Without lingering the service still runs while its owner is logged in, and a job that is not loaded cannot be unloaded.
		if err != nil && !strings.HasPrefix(command, "loginctl ") && !strings.HasPrefix(command, "launchctl bootout ") {
			return fmt.Errorf("%s failed: %s", command, text.Line(string(said), 300))
		}
	}
	return nil
}
