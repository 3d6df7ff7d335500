// Package transport is the contract between chat and a chat system: what a system must be able to post,
// hear and set up. It also has the few rules that all systems share. Start reading at Transport.
package transport

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"
	"unicode/utf16"

	"aerie/internal/change"
)

// Transport carries messages to and from one place where the owner talks. It decides
// nothing. An error of the class change.ErrForbidden is one that only the owner can
// mend, such as a revoked token, and is reported loudly. Any other is tried again.
type Transport interface {
	// Name is its kind. Account tells one server and bot from another,
	// since message ids and cursors mean nothing elsewhere.
	Name() string
	Account() string

	// Listen connects, catches up, calls the inbox's Ready, and then passes on what
	// happens until the connection fails or ctx ends.
	Listen(context.Context, Inbox) error
	// CatchUp passes on all that happened up to now. It may run beside Listen.
	CatchUp(context.Context, Inbox) error

	// Limit is the most characters in a post, or 0 if there is no limit.
	Limit() int
	// Send posts once. Where the post's place in a channel is gone, or the bot would not hear an answer there, it starts a new thread.
	Send(context.Context, Post) (Receipt, error)
	// Mention is the Markdown that makes the approvers' phones ring, or "" if Post.Rings does that.
	Mention() string
	// Defuse keeps a post's Markdown from mentioning anyone, and changes no more than that takes.
	Defuse(markdown string) string

	// Approvers are the ids of the users that the settings list.
	Approvers() []string
	// Direct returns the thread of the bot's direct conversation with a user.
	Direct(ctx context.Context, user string) (thread string, _ error)
}

// Inbox is where a transport leaves what it hears, and keeps its place.
type Inbox interface {
	// Ready says that the transport is connected and has caught up. A problem that does not
	// stop it from listening, such as one channel that the bot is not in, comes with it.
	// It may be called again when that changes.
	Ready(ctx context.Context, problem error)
	// Hear stores events in order. Once it returns they will be acted on, so only then may
	// a cursor move past them. One whose key has been heard before is dropped.
	Hear(context.Context, ...Event) error
	// Cursor returns the position that was stored under name, if any.
	Cursor(ctx context.Context, name string) (position int64, found bool, err error)
	// Advance moves a cursor. It never moves back.
	Advance(ctx context.Context, name string, position int64) error
	// KeepCursors forgets every cursor but these.
	KeepCursors(ctx context.Context, names []string) error
	// Waiting returns the posts of the cards that wait for an answer. A reaction to one of
	// them, or a move, is not found by reading on from a cursor.
	Waiting(context.Context) ([]Receipt, error)
}

// History is a Transport whose server can be asked about its messages and users. On any other,
// a post whose Send had no clear result is sent again, and each event must say all about its sender.
type History interface {
	// Find looks for a post whose Send had no clear result, among those after a position.
	Find(ctx context.Context, post Post, after int64) (_ Receipt, found bool, _ error)
	// Intact reports whether a message still reads as it was posted.
	Intact(ctx context.Context, message string, post Post) (bool, error)
	// Person asks the server who a user is now.
	Person(ctx context.Context, user string) (Person, error)
}

// Buttons is a Transport whose posts can have buttons.
type Buttons interface {
	// Rewrite gives a message the post's buttons, and its text if it has one. A message that is gone is no error.
	Rewrite(ctx context.Context, message string, post Post) error
	// Acknowledge ends the wait of whoever pressed a button, with a few plain words. It may come too late, which does no harm.
	Acknowledge(ctx context.Context, press, words string)
}

// Button is one of a post's row of buttons. Data, of at most 64 bytes, comes back with a press.
type Button struct{ Label, Data string }

// NeedsOwner reports whether a transport's error is one that only the owner can mend.
func NeedsOwner(err error) bool { return errors.Is(err, change.ErrForbidden) }

// ErrRefused is a Send's error when the server will never take that content.
var ErrRefused = errors.New("the server refused the message")

// ErrOutside is a Send's error when it needs the first channel, and the bot is not in it.
var ErrOutside = errors.New("the bot is not in its first channel")

// Place is where a post goes. The zero value is a new thread in the first channel.
type Place struct {
	// Thread is in the transport's own form. Equal strings are the same thread.
	Thread string
	// Message is one that stood in the thread, by which it is found after a move.
	Message string
}

// Post is one message for a server.
type Post struct {
	// ID rises from post to post, and Key is unique even among homes. Both are the same
	// each time that this post is tried.
	ID  int64
	Key string
	Place
	// Subject names a new thread, where threads have names.
	Subject string
	// Channel, in lower case, takes a new thread if it is one of the bot's. Else the first does.
	Channel  string
	Text     string
	FileName string
	File     []byte
	// Rings says that it is worth the approvers' attention now, and Silent that it should make no sound at all.
	Rings, Silent bool
	Buttons       []Button
}

// Receipt says where a post stands.
type Receipt struct {
	Place
	// Position rises in the server's own order of messages.
	Position int64
}

// Decimals writes the ids of users or messages as a Transport gives them.
func Decimals(ids []int64) (written []string) {
	for _, id := range ids {
		written = append(written, strconv.FormatInt(id, 10))
	}
	return written
}

// EventKind is what happened in chat.
type EventKind string

// The kinds of Event.
const (
	Said      EventKind = "said"
	Reacted   EventKind = "reacted"
	Unreacted EventKind = "unreacted"
	Pressed   EventKind = "pressed"
	// Edited, Moved and Lost are about Messages, which need not be Aerie's. Those
	// that are lost were deleted, or moved to where the bot hears no answers.
	Edited EventKind = "edited"
	Moved  EventKind = "moved"
	Lost   EventKind = "lost"
)

// Event is something that happened in chat.
type Event struct {
	Kind EventKind `json:"kind"`
	// Key is the same each time that the same thing is heard. With none, it is always new.
	Key string `json:"key,omitempty"`
	// Receipt is that of the message that was said. For a reaction, it has the message
	// that was reacted to, and a position past every message that is surely older.
	Receipt
	// At is when it was said, by the server's clock, if that is known.
	At       time.Time `json:"at,omitzero"`
	Messages []string  `json:"messages,omitempty"`
	User     string    `json:"user,omitempty"`
	// UserName is set where the transport has no History to ask.
	UserName string `json:"user_name,omitempty"`
	// ReplyTo is the message that it was written as a reply to.
	ReplyTo string `json:"reply_to,omitempty"`
	// Press names a press to its server. Offered says that, by the server's word, the message is Aerie's and has that button.
	Press   string `json:"press,omitempty"`
	Offered bool   `json:"offered,omitempty"`
	// Text is the message less a leading mention of the bot and less Quote, its leading
	// quote. For a reaction it is Thumb or ThumbDown, and for a press the button's Data.
	Text  string `json:"text,omitempty"`
	Quote string `json:"quote,omitempty"`
	// Wordless says that it is a voice note, a picture or a file, with no text.
	Wordless bool `json:"wordless,omitempty"`
	// Addressed says that it was surely meant for Aerie.
	Addressed bool `json:"addressed,omitempty"`
	// Elsewhere says that it was said neither in a channel that the settings list, nor to the bot alone.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// Taint says why it may not be the user's own words, such as "it was edited".
	Taint string `json:"taint,omitempty"`
	// MaybeMoved says that it may have been written in another thread.
	MaybeMoved bool `json:"strayed,omitempty"`
}

// The two reactions that mean something. A green tick counts as Thumb.
const (
	Thumb     = "👍"
	ThumbDown = "👎"
)

// Length measures a post against a Limit. It counts in UTF-16, the strictest way in which a server does.
func Length(s string) (units int) {
	for _, r := range s {
		units += utf16.RuneLen(r)
	}
	return units
}

// Learned holds what a transport finds out on connecting, which its other goroutines read.
type Learned[T any] struct {
	mu    sync.Mutex
	value T
}

// Get returns a copy of it.
func (l *Learned[T]) Get() T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.value
}

// Update changes it in one step.
func (l *Learned[T]) Update(update func(*T)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	update(&l.value)
}
