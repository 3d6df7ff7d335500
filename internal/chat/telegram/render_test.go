package telegram

import (
	"fmt"
	"testing"

	"aerie/internal/platform/assert"
)

func TestMarkdownBecomesTextWithEntities(t *testing.T) {
	for markdown, want := range map[string]string{
		"🦅 **bold** and `` a`b ``":                 "🦅 bold and a`b [{bold 3 4  } {code 12 3  }]",
		"````diff\n-\ta\n+```\n````\nafter":        "-\ta\n+```\nafter [{pre 0 8  diff}]",
		"> one\n> > two":                           "one\ntwo [{blockquote 0 7  }]",
		"* a\n* b\n\n3. c\n4. d":                   "• a\n• b\n3. c\n4. d []",
		"[x](javascript:go) [y](https://a.test/b)": "x y [{text_link 2 1 https://a.test/b }]",
		"<div>\nkept\n</div>":                      "<div>\nkept\n</div> []",
		"a\\*b `c\\*d`":                            "a*b c\\*d [{code 4 4  }]",
	} {
		text, entities := render(markdown)
		assert.Equal(t, fmt.Sprint(text, " ", entities), want)
	}
}
