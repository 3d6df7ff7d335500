// Package terminal shows chat in the owner's terminal, and sends what is typed there.
// Start reading at Converse.
package terminal

import (
	"bufio"
	"context"
	"io"
	"strings"
	"sync"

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
