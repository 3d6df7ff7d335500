//go:build real

package telegram_test

import (
	"errors"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/rest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

// emulated is a message of the bot's, as the emulator keeps it.
type emulated struct {
	ID      int `json:"messageId"`
	Message struct {
		Text     string
		Keyboard struct {
			Rows [][]struct {
				Text string
				Data string `json:"callback_data"`
			} `json:"inline_keyboard"`
		} `json:"reply_markup"`
	}
}

// TestRealTelegramEmulator holds a conversation through telegram-test-api, which others wrote from the same API.
func TestRealTelegramEmulator(t *testing.T) {
	const token = "666:emulated"
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(free.Addr().String())
	module, _ := filepath.Abs("../../../.tools/telegram/node_modules/telegram-test-api")
	emulator := exec.CommandContext(t.Context(), "node", "testdata/emulator.cjs", module, port)
	if err := errors.Join(free.Close(), emulator.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = emulator.Wait() }) // The test's end kills it.
	client := &rest.Client{Base: "http://127.0.0.1:" + port, Secret: token}
	r := apptest.Enter(t, fmt.Sprintf("  telegram: {url: %q, token: %q, approvers: [12]}\n", client.Base, token))

	post := func(path, fields string) []emulated {
		body := fmt.Sprintf(`{"token": %q, "botToken": %[1]q, "date": %d, "from": {"id": 12, "first_name": "Owner"}, %s}`, token, time.Now().Unix(), fields)
		reply, err := rest.Call[struct{ Result []emulated }](t.Context(), client, rest.Request{Method: "POST", Path: path, Body: []byte(body), ContentType: "application/json"})
		r.Must(err)
		return reply.Result
	}
	const private = `"chat": {"id": 12, "type": "private"}`
	shows := func(words, firstButton string) (m emulated) {
		assert.Eventually(t, words, func() bool {
			return slices.ContainsFunc(post("/getUpdatesHistory", private), func(seen emulated) bool {
				m = seen
				buttons := slices.Concat(seen.Message.Keyboard.Rows...)
				return strings.Contains(seen.Message.Text, words) && ((firstButton == "" && buttons == nil) || (buttons != nil && buttons[0].Text == firstButton))
			})
		})
		return m
	}
	press := func(m emulated, button int) {
		post("/sendCallback", fmt.Sprintf(`"data": %q, "message": {"message_id": %d, %s}`, m.Message.Keyboard.Rows[0][button].Data, m.ID, private))
	}
	say := func(text string) { post("/sendMessage", fmt.Sprintf(`"text": %q, %s`, text, private)) }

	risky := r.Propose(gatetest.Append("os:sync.js", "a line")).ID
	press(shows("+a line", "Apply"), 0)
	armed := shows("+a line", "Back")
	say("pending")
	shows("1 pending", "")
	r.Pass(time.Minute)
	press(armed, 1)
	r.Becomes(risky, change.Applied)
	shows("#1 is applied", "Undo")

	typed := r.Propose(gatetest.Append(gatetest.BriefPath, "another line")).ID
	shows("+another line", "Apply")
	say("go")
	r.Becomes(typed, change.Applied)
	rejected := r.Propose(gatetest.Append(gatetest.BriefPath, "a third line")).ID
	press(shows("+a third line", "Apply"), 1)
	r.Becomes(rejected, change.Rejected)
	shows("#3 is rejected", "")
}
