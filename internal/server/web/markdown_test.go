package web

import (
	"strings"
	"testing"

	"aerie/internal/platform/assert"
)

func TestMarkdownNeitherRunsNorLoadsAnything(t *testing.T) {
	for written, want := range map[string]string{
		"**a**\nb":                             "<p><strong>a</strong><br>\nb</p>",
		"<script>alert(1)</script>":            "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>",
		"a <img src=x> b":                      "<p>a &lt;img src=x&gt; b</p>",
		"[a](https://a.test/?b&c)":             `<p><a href="https://a.test/?b&amp;c" title="https://a.test/?b&amp;c">a</a></p>`,
		"![a](https://a.test/b.png)":           `<p><a href="https://a.test/b.png" title="https://a.test/b.png">a</a></p>`,
		"![](https://a.test/<b)":               `<p><a href="https://a.test/%3Cb" title="https://a.test/&lt;b">https://a.test/&lt;b</a></p>`,
		"[![a](/b.png)](javascript:alert(1))":  "<p>a</p>",
		"[a][b]\n\n[b]: data:text/html,c":      "<p>[a][b]</p>\n<p>[b]: data:text/html,c</p>",
		"[todo]: dentist":                      "<p>[todo]: dentist</p>",
		"[a](//a.test) [b](../logout) [c](x:)": "<p>a b c</p>",
		"[a](java&#115;cript:alert(1))":        "<p>a</p>",
		"<javascript:alert(1)>":                "<p>javascript:alert(1)</p>",
		"<https://a.test>":                     `<p><a href="https://a.test">https://a.test</a></p>`,
		"a\u202eb&#x202e;":                     "<p>a&lt;U+202E&gt;b&lt;U+202E></p>",
		"password: hunter2hunter2":             "<p>password: [masked]</p>",
	} {
		got, err := markdown(written)
		assert.Equal(t, err, nil)
		assert.Equal(t, strings.TrimSpace(string(got)), want)
	}
}
