package chat

import "aerie/internal/chat/message"

const helpText = "* `go` or `go 12` applies a proposal. For a free one, `ok`, `yes` or 👍 will do.\n" +
	"* `ok all` applies the free ones whose cards are in this thread.\n" +
	"* `no`, `no 12`, `no, <reason>` or 👎 rejects it.\n" +
	"* `no all` or `no all, <reason>` rejects all that is pending, in every thread.\n" +
	"* `only 12 SOUL.md` keeps the files that you name, and asks again for those alone.\n" +
	"* `undo 12` takes an applied one back, and `retry 12` proposes a closed one again.\n" +
	"* `go`, `no`, `undo` and `retry` take several: `go 9 10`, `undo 9-12`.\n" +
	"* `rewind today` proposes to take back all since then. It also takes `yesterday`, `3h`, `14:30`, a date or a number.\n" +
	"* `show 12` posts its card, and `pending` lists what waits."

func (h *Hub) help() message.Message {
	m := message.New("%s", helpText)
	for _, c := range h.Commands {
		m.Line("* `%s` %s.", c.Usage, c.Help)
	}
	m.Line("* Anything else goes to Eagle, if a model is set up.")
	return m
}
