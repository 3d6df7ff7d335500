// Package message builds Markdown in which other people's text can do no harm, and splits it into posts.
package message

import (
	"fmt"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/transport"
)

const (
	// mostPosts is how many a message may take. A longer one goes as a file.
	mostPosts = 5
	// Reserve leaves room in each post for its part number, or for a link to a file.
	Reserve = 200
)

// Message is Markdown that has not been split into posts yet.
type Message struct {
	// Name is a short label for its later parts and its file, such as "proposal-12".
	Name   string  `json:"name,omitempty"`
	Blocks []Block `json:"blocks"`
}

// Block is Aerie's own Markdown, or other people's text in a fence of some language.
type Block struct {
	Fence string `json:"fence,omitempty"`
	Text  string `json:"text"`
}

// New starts a message with one line.
func New(format string, args ...any) Message {
	m := Message{Name: "message"}
	m.Line(format, args...)
	return m
}

// Line adds Markdown. Other people's text must have gone through inline or code.
func (m *Message) Line(format string, args ...any) {
	m.Blocks = append(m.Blocks, Block{Text: fmt.Sprintf(format, args...)})
}

// Fenced adds anyone's text.
func (m *Message) Fenced(language, body string) {
	if language == "" {
		language = "text"
	}
	safe := text.Safe
	if language == "sql" {
		safe = text.Script
	}
	if body != "" {
		m.Blocks = append(m.Blocks, Block{Fence: language, Text: strings.TrimSuffix(safe(body), "\n")})
	}
}

// Quoted adds Markdown that is not Aerie's own. It reads as it was written, but cannot pass
// for a card or have a client fetch a picture. Its mentions are defused when it is posted.
func (m *Message) Quoted(prose string) {
	inert := strings.NewReplacer("![", "!"+transport.Break+"[", "**#", "**"+transport.Break+"#", "\r", "")
	for line := range strings.Lines(inert.Replace(text.Safe(strings.TrimSpace(prose)))) {
		m.Line("%s", strings.TrimRight("> "+line, " \n"))
	}
}

// Neither Markdown nor a mention, a link or an emoji can be made of this.
var (
	plain             = text.LazyRegexp(`^[\pL\pN\pM\p{So} ,.;:!?'"’‘“”()/%+=#–—…-]*$`)
	looksLikeMarkdown = text.LazyRegexp(`://|:[\w+-]+:|^[-+#=]|^\d+[.)] |(?i)www\.`)
)

// Inline makes anyone's text safe within a line. Some servers have no escapes, so text that
// could be taken for Markdown is shown as code.
func Inline(s string, limit int) string {
	if s = text.Line(s, limit); plain().MatchString(s) && !looksLikeMarkdown().MatchString(s) {
		return s
	}
	return Code(s)
}

// Code shows anyone's text as inline code.
func Code(s string) string {
	s = strings.ReplaceAll(text.Safe(s), "\n", " ")
	if strings.Contains(s, "`") {
		// Two in a row would need three around them, which would open a fence at the start of a line.
		return "`` " + strings.NewReplacer("``", "ˋˋ").Replace(s) + " ``"
	}
	if strings.HasSuffix(s, `\`) {
		s += " "
	}
	return "`" + s + "`"
}

// fenceFor is longer than any run of backticks in s, so that nothing there can close it.
func fenceFor(s string) string {
	longest, run := 2, 0
	for i := range len(s) {
		if run++; s[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}

// Markdown is the whole message as one text.
func (m Message) Markdown() string {
	parts, _ := m.pack(0)
	return parts[0]
}

// pack fills posts of at most room characters, or one post if room is 0. It breaks
// only between lines, and fails if a line does not fit or it takes too many posts.
func (m Message) pack(room int) (parts []string, ok bool) {
	var part strings.Builder
	used := 0
	put := func(s string) {
		part.WriteString(s)
		part.WriteByte('\n')
		used += transport.Length(s) + 1
	}
	for _, b := range m.Blocks {
		fence, overhead, isOpen := "", 0, false
		if b.Fence != "" {
			fence = fenceFor(b.Text)
			overhead = 2*len(fence) + len(b.Fence) + 2
		}
		if room == 0 {
			part.Grow(len(b.Text) + overhead + Reserve) // so that a large diff is copied once
		}
		for line := range strings.SplitSeq(b.Text, "\n") {
			line = strings.TrimSuffix(line, "\r") // the card says in words when line ends change
			need := transport.Length(line) + 1 + overhead
			if room > 0 && used+need > room {
				if need > room || len(parts)+1 == mostPosts {
					return nil, false
				}
				if isOpen {
					put(fence)
				}
				parts, used, isOpen = append(parts, strings.TrimSuffix(part.String(), "\n")), 0, false
				part.Reset()
			}
			if fence != "" && !isOpen {
				put(fence + b.Fence)
				isOpen = true
			}
			put(line)
		}
		if isOpen {
			put(fence)
		}
	}
	return append(parts, strings.TrimSuffix(part.String(), "\n")), true
}

// Split makes the posts for a server that takes limit characters in each.
func (m Message) Split(limit int) []transport.Post {
	if limit == 0 {
		return []transport.Post{{Text: m.Markdown()}}
	}
	parts, ok := m.pack(max(limit-Reserve, 1))
	if !ok {
		return m.Attached(limit)
	}
	posts := make([]transport.Post, len(parts))
	for i, part := range parts {
		if i > 0 {
			part = fmt.Sprintf("*%s, part %d of %d*\n%s", strings.ReplaceAll(m.Name, "-", " "), i+1, len(parts), part)
		}
		posts[i].Text = part
	}
	return posts
}

// Attached is one post with the diff as a file or, if the rest is too long even so,
// with the whole message as a file.
func (m Message) Attached(limit int) []transport.Post {
	short := Message{}
	size := 0
	for _, b := range m.Blocks {
		size += len(b.Text) + 1
	}
	diffs := make([]byte, 0, size)
	for _, b := range m.Blocks {
		if b.Fence == "diff" {
			diffs = append(append(diffs, b.Text...), '\n')
			b = Block{Text: "The diff is too long to post, so it is attached, whole."}
		}
		short.Blocks = append(short.Blocks, b)
	}
	if parts, ok := short.pack(max(limit-Reserve, 1)); ok && len(parts) == 1 && len(diffs) > 0 {
		return []transport.Post{{Text: parts[0], FileName: m.Name + ".diff", File: diffs}}
	}
	first, last := m.Blocks[0], m.Blocks[len(m.Blocks)-1]
	summary := "This is too long to post, so it is attached, whole."
	if first.Fence == "" && last.Fence == "" && len(m.Blocks) > 1 && transport.Length(first.Text+summary+last.Text) < limit-Reserve {
		summary = first.Text + "\n" + summary + "\n" + last.Text
	}
	return []transport.Post{{Text: summary, FileName: m.Name + ".md", File: []byte(m.Markdown() + "\n")}}
}

// Sections adds each under its title.
func (m *Message) Sections(sections []change.Section) {
	for _, s := range sections {
		m.Line("%s:", Inline(s.Title, 500))
		m.Fenced(s.Format, s.Body)
	}
}
