// Package terminal shows chat in the owner's terminal, and sends what is typed there.
// Start reading at Converse.
package terminal

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/fatih/color"
	"golang.org/x/term"

	"aerie/internal/change/text"
	"aerie/internal/chat"
)

// Service is the conversation as a session reaches it.
type Service interface {
	Join(context.Context) (chat.Page, error)
	Read(ctx context.Context, after int64) (chat.Page, error)
	Say(ctx context.Context, line string, seen int64) (chat.Page, error)
}

// Converse shows the waiting cards and then each new post, and sends each line of in.
// A line's answer is shown before the next line is read. It returns at the end of in.
func Converse(ctx context.Context, service Service, in io.Reader, show func(chat.Line)) error {
	first, err := service.Join(ctx)
	if err != nil {
		return err
	}
	if len(first.Posts) == 0 {
		show(chat.Line{Text: "Nothing is pending. New cards appear here; `help` lists the answers, and Ctrl-D leaves."})
	}
	for _, post := range first.Posts {
		show(post)
	}

	var mu sync.Mutex
	seen, over := first.Next, false
	// display shows what is new in a page, and returns how far the screen has got.
	display := func(page chat.Page) int64 {
		mu.Lock()
		defer mu.Unlock()
		for _, post := range page.Posts {
			if post.Position > seen && !over {
				show(post)
				seen = post.Position
			}
		}
		return seen
	}

	ended := make(chan error, 2)
	talking, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		var page chat.Page
		var err error
		for err == nil && talking.Err() == nil {
			page, err = service.Read(talking, display(page))
		}
		ended <- err
	}()
	go func() {
		lines := bufio.NewScanner(in)
		for lines.Scan() {
			line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\uFEFF"))
			if line == "" {
				continue
			}
			page, err := service.Say(talking, line, display(chat.Page{}))
			if err != nil {
				ended <- err
				return
			}
			display(page)
		}
		ended <- lines.Err()
	}()
	err = <-ended
	mu.Lock()
	defer mu.Unlock()
	if over = true; ctx.Err() != nil {
		return nil
	}
	return err
}

// Screen shows Aerie's Markdown as terminal text.
type Screen struct {
	out    io.Writer
	colour bool
}

// NewScreen uses colour if out is a terminal, unless NO_COLOR or CLICOLOR_FORCE says otherwise.
func NewScreen(out io.Writer) Screen {
	f, isFile := out.(*os.File)
	colour := isFile && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
	return Screen{out, (colour || os.Getenv("CLICOLOR_FORCE") == "1") && os.Getenv("NO_COLOR") == ""}
}

// Show writes one message. The only escape codes that it writes are its own.
func (s Screen) Show(markdown string) {
	var b strings.Builder
	fence, language := "", ""
	for line := range strings.SplitSeq(markdown, "\n") {
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			language = strings.TrimLeft(line, "`")
			fence = strings.TrimSuffix(line, language)
			continue
		case fence == "":
			line = s.prose(line)
		case line == fence:
			fence = ""
			continue
		case language == "diff":
			line = s.diffLine(text.Reveal(line))
		default: // indented, so that it cannot pass for Aerie's own words
			line = "    " + text.Reveal(line)
		}
		b.WriteString(line + "\n")
	}
	_, _ = io.WriteString(s.out, b.String())
}

// Chat puts these zero-width spaces in for a server, and a terminal needs none.
var inert = strings.NewReplacer("!\u200B[", "![", "**\u200B#", "**#")

// prose paints a line of bold and inline code, which is all the Markdown that Aerie writes.
func (s Screen) prose(line string) string {
	var b strings.Builder
	isBold := false
	for _, m := range wordsThenCode().FindAllStringSubmatch(text.Reveal(inert.Replace(line)), -1) {
		for j, words := range strings.Split(m[1], "**") {
			if isBold = isBold != (j > 0); isBold && words != "" {
				words = s.paint(words, color.Bold)
			}
			b.WriteString(words)
		}
		if code := m[2] + m[3]; code != "" && s.colour {
			b.WriteString(s.paint(code, color.FgCyan))
		} else if code != "" {
			b.WriteString("`" + code + "`")
		}
	}
	return b.String()
}

var wordsThenCode = text.LazyRegexp("(.*?)(?:`` (.+?) ``|`([^`]+)`|$)")

func (s Screen) diffLine(line string) string {
	switch {
	case strings.HasPrefix(line, "+"):
		return s.paint(line, color.FgGreen)
	case strings.HasPrefix(line, "-"):
		return s.paint(line, color.FgRed)
	case strings.HasPrefix(line, "@@"):
		return s.paint(line, color.FgCyan)
	}
	return line
}

func (s Screen) paint(words string, attribute color.Attribute) string {
	if !s.colour {
		return words
	}
	c := color.New(attribute)
	c.EnableColor()
	return c.Sprint(words)
}
