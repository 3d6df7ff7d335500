package app_test

import (
	"os"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

func TestAStartBringsTheNewRulesToAnOlderHome(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	written, err := os.ReadFile("../install/setup/testdata/ab19289-hermes.yaml")
	w.Must(err)
	old := strings.Replace(string(written), "~/.hermes", "../hermes", 1) + "listen: 127.0.0.1:0\ndatabase: {url: 'file:database.url'}\n"
	w.Write("home/aerie.yaml", old)
	w.Write("home/database.url", w.Database)
	w.Start()
	assert.Contains(t, w.Read("home/aerie.yaml"), "- {name: hermes, memory: ask, reminders: ask}\n")
	assert.Equal(t, w.Read("home/aerie.yaml.before-upgrade"), old)
	explained := apptest.Decode[change.Explanation](w, "/v1/explain?path=hermes:hooks/a/handler.py")
	assert.Equal(t, explained.Preset+" "+string(explained.Watch), "hermes notify")
}
