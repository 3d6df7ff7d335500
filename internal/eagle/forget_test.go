package eagle_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/chat/chattest"
	"aerie/internal/platform/assert"
)

func TestClearingInChatForgetsTheOwnerUnderEachName(t *testing.T) {
	t.Parallel()
	z := chattest.NewZulip(t)
	r := apptest.ZulipRoom(t, z)
	r.Reload("chat:\n" + strings.Replace(z.Settings(), fmt.Sprint(", ", chattest.ZulipOtherBot, "]"), "]", 1))
	r.Connected()
	r.SQL("INSERT INTO aerie.memory_users VALUES ('owner', 'local')")
	r.Owner.Say("", "memory clear")
	r.Hears("are cleared")
	assert.Equal(t, r.SQL("SELECT count(*) FROM aerie.memory_users"), "0")
}
