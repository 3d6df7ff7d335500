package command_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/target/command"
)

func checked(t *testing.T, before, after string) string {
	return fmt.Sprint(command.CheckPlist(t.Context(), change.Subject{FileChange: change.FileChange{
		Path:   change.Path{Name: "a.plist", File: "/a.plist"},
		Before: change.Version{Exists: before != "", Text: before}, After: change.Holding(after),
	}}))
}

func TestCheckPlist(t *testing.T) {
	const label, program = "<key>Label</key><string>a</string>", "<key>Program</key><string>/bin/a</string>"
	dict := func(s string) string { return "<plist><dict>" + s + "</dict></plist>" }
	with := func(key, value string) string { return dict(label + program + "<key>" + key + "</key>" + value) }
	const nine = "<key>Hour</key><integer>9</integer>"
	for _, c := range []struct{ before, after, want string }{
		{"", dict(label + program), "runs: /bin/a\n+ when: on demand"},
		{"", dict(program), "error launchd a.plist is not a launchd agent that can be loaded: it needs a Label"},
		{"", dict(label), "it needs a program"},
		{"", "<plist/>", "error launchd"},
		{"", dict(label+program) + "<", "does not parse"},
		{"", `{Label = a; Program = b;}`, "must be XML"},
		{"", "<plist>" + strings.Repeat("<array>", 200), "limit of 100"},
		{dict(label), dict(program), "note launchd"},
		{"", with("RunAtLoad", "<true/>"), "warning launchd a.plist has RunAtLoad"},
		{with("KeepAlive", "<true/>"), with("KeepAlive", "<true/>"), "note launchd a.plist has KeepAlive"},
		{"", with("KeepAlive", "<false/>"), "{[] "},
		{"", with("KeepAlive", "<dict><key>SuccessfulExit</key><false/></dict>"), "again after it fails"},
		{"", with("ProgramArguments", "<array><string>name</string><string>b c</string></array>"), `runs: /bin/a "b c"`},
		{"", with("StartCalendarInterval", "<dict>"+nine+"</dict>"), "every minute from 09:00 to 09:59, every day"},
		{"", with("StartCalendarInterval", "<array><dict>"+nine+"<key>Minute</key><integer>0</integer><key>Weekday</key><integer>7</integer></dict></array>"), "at 09:00, on Sundays"},
		{"", with("StartCalendarInterval", "<dict><key>Hour</key><integer>24</integer></dict>"), "Hour 0-23"},
	} {
		if got := checked(t, c.before, c.after); !strings.Contains(got, c.want) {
			t.Errorf("%.200s:\n got %s\nwant %s", c.after, got, c.want)
		}
	}
}

func TestSamplePlists(t *testing.T) {
	const dir = "../../../../shared/samples/plists"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("the sample plists are not beside this repository:", err)
	}
	for name, want := range map[string]string{
		"app_usage_monitor":           "when: all the time",
		"managedsoftwareupdate-check": "managedsoftwareupdate --auto --quiet\n+ when: every hour\n",
		"munki-notifier":              "while /var/run/com.googlecode.munki.munki-notifier exists",
	} {
		source, err := os.ReadFile(filepath.Join(dir, "com.googlecode.munki."+name+".plist"))
		if got := checked(t, "", string(source)); err != nil || !strings.Contains(got, want) || strings.Contains(got, "error") {
			t.Errorf("%s: got %s (%v), want %s", name, got, err, want)
		}
	}
}
