package chat_test

import (
	"testing"

	"aerie/internal/app/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

func ignored(w *apptest.World) string {
	return w.SQL("SELECT actor || ' ' || detail FROM aerie.events WHERE type = 'ignored' ORDER BY seq")
}
