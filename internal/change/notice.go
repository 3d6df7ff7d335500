package change

// Topic is a kind of message, which SOUL.md's `routes` can send to a channel.
type Topic string

// The topics. Answers, outcomes and reminders have none: they stay in their thread.
const (
	Cards    Topic = "cards"
	Briefs   Topic = "briefs"
	Failures Topic = "failures"
	Notices  Topic = "notices"
)

// Topics lists them.
var Topics = []Topic{Cards, Briefs, Failures, Notices}

// Notice is something that a feature has to say in chat, outside any proposal.
type Notice struct {
	// Key is the same each time that the same thing is to be said. It is said once.
	Key string
	// It goes to Channel, else to where its Topic is routed. The empty topic is Notices.
	Topic   Topic
	Channel string
	// To, if it is a place in chat, has it go to that thread instead.
	To Origin
	// OnlyThere keeps it from the other chats, for as long as that one is set up.
	OnlyThere bool
	// Mended says that it tells of the end of a failure, and so need not ring.
	Mended bool
	// Rings has it reach the owner as a card does. A failure always does.
	Rings bool
	// Silent has it make no sound, where the chat system can do that.
	Silent bool
	// MayWait holds it until a focus window has ended.
	MayWait bool
	// Subject names its thread. Text is one line of plain words, not Markdown.
	Subject, Text string
	// Prose is Markdown that is not Aerie's own, such as a model's. It is shown as a quote.
	Prose    string
	Sections []Section
}

// Delivery is SOUL.md's rules for messages, as they stand at one moment.
type Delivery struct {
	// Focused holds back the messages that may wait.
	Focused bool
	Routes  map[Topic]string
}

// QuestionKey starts the key of a notice whose question the next reply in its thread answers.
const QuestionKey = "question "

// Posting is how far a notice has come. The values are in the order of how little is settled.
type Posting int

// A notice is Held while its chat is down, or during a focus window. One that is NotPosted never will be.
const (
	Sending Posting = iota
	Held
	NotPosted
	Posted
)
