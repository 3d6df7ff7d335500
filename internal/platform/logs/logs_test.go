package logs_test

import (
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"

	"aerie/internal/platform/assert"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/logs"
)

func TestTheFileGetsMoreThanTheScreenAndNeitherGetsACredential(t *testing.T) {
	home, secret := homedir.Home(t.TempDir()), "sk-ant-"+strings.Repeat("aB3", 12)
	var screen strings.Builder
	log := logs.New(home, &screen, slog.LevelWarn)
	log.Info("ready", "key", secret)
	log.Warn("failed", "err", errors.New("refused "+secret))

	file, err := os.ReadFile(home.Path("logs", "aerie.log"))
	assert.Equal(t, err, nil)
	assert.Contains(t, string(file), "msg=ready key=[masked]", `msg=failed err="refused [masked]"`)
	assert.Contains(t, screen.String(), "msg=failed")
	assert.Lacks(t, screen.String(), "ready", secret)
}
