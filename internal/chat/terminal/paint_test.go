package terminal

import (
	"strings"
	"testing"
)

func TestShow(t *testing.T) {
	const message = "**#1 a** · `os:**` `@x`\n````diff\n+new\x1b[2J\n```\n-old\n````\n```text\n✅ #1 applied\n```"
	for colour, want := range map[bool]string{
		false: "#1 a · `os:**` `@x`\n+new<U+001B>[2J\n```\n-old\n    ✅ #1 applied\n",
		true:  "\x1b[1m#1 a\x1b[22m · \x1b[36mos:**\x1b[0m \x1b[36m@x\x1b[0m\n\x1b[32m+new<U+001B>[2J\x1b[0m\n```\n\x1b[31m-old\x1b[0m\n    ✅ #1 applied\n",
	} {
		var out strings.Builder
		if (Screen{&out, colour}).Show(message); out.String() != want {
			t.Errorf("with colour %t:\ngot  %q\nwant %q", colour, out.String(), want)
		}
	}
}
