package memory

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"aerie/internal/change"
	"aerie/internal/eagle/memory/store"
	"aerie/internal/model"
	"aerie/internal/platform/config"
)

// patience is how long a turn waits for Hindsight, before or after.
const patience = 10 * time.Second

// Hindsight remembers in a Hindsight server. All that it retains goes through an outbox in Postgres.
type Hindsight struct {
	*Storage
	Settings  config.Hindsight
	Workspace string
	// Token is asked at each call, so that one that cannot be read is an outage like another.
	Token func(context.Context) (string, error)
}

// Bank names the user's bank. The owner's has the plain name.
func (h Hindsight) Bank(user string) string {
	bank := cmp.Or(h.Settings.BankID, h.Settings.AgentName)
	if h.Settings.DynamicBankID {
		bank += "-" + h.Workspace
	}
	if user != "owner" {
		bank += "--" + slug(user)
	}
	return bank
}

// Prompt recalls once for a conversation, and gives the same on its later turns.
func (h Hindsight) Prompt(ctx context.Context, user, conversation, said string) (string, error) {
	if !*h.Settings.AutoRecall {
		return "", nil
	}
	earlier, err := h.recalls(ctx, user, conversation)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(earlier, func(r store.UseRecallsRow) bool { return r.Opening }); i >= 0 {
		return listed(earlier[i].Facts), nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return h.recall(ctx, user, conversation, said, true)
}

func (h Hindsight) recalls(ctx context.Context, user, conversation string) ([]store.UseRecallsRow, error) {
	return h.Queries.UseRecalls(ctx, store.UseRecallsParams{UserID: user, Conversation: conversation, Now: h.Now(), IdleSince: h.Now().Add(-idle)})
}

func (h Hindsight) recall(ctx context.Context, user, conversation, query string, opening bool) (string, error) {
	// Hindsight refuses a query with no word, or with over 500 tokens. A token is a byte or more.
	query = cut(clean(query), 500)
	if !strings.ContainsFunc(query, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return "", nil
	}
	facts, err := h.search(ctx, user, query)
	if err != nil {
		return "", err
	}
	return listed(facts), h.Queries.AddRecall(ctx, store.AddRecallParams{UserID: user, Conversation: conversation, Opening: opening, Facts: facts, Now: h.Now()})
}

func listed(facts []string) string {
	if len(facts) == 0 {
		return ""
	}
	return background("- " + strings.Join(facts, "\n- "))
}

// Tools gives retain, recall and reflect.
func (h Hindsight) Tools(user, conversation string) []model.Tool {
	return []model.Tool{
		keeper("retain", "Store a lasting fact about this user in long-term memory. Never store what you recalled.", h, user, conversation, func() {}),
		model.NewTool("recall", "Search long-term memory for facts about this user.", true, func(ctx context.Context, in question) (string, error) {
			found, err := h.recall(ctx, user, conversation, in.Query, false)
			return cmp.Or(found, nothingFound), err
		}),
		model.NewTool("reflect", "Have long-term memory reason over all it holds to answer a question. Slower than recall.", true, func(ctx context.Context, in question) (string, error) {
			answer, err := h.reflect(ctx, user, clean(in.Query))
			if err == nil {
				err = h.Queries.AddRecall(ctx, store.AddRecallParams{UserID: user, Conversation: conversation, Facts: []string{answer}, Now: h.Now()})
			}
			return cmp.Or(background(answer), nothingFound), err
		}),
	}
}

var marked = regexp.MustCompile(`(?s)<memory>.*?</memory>`)

// unrecalled takes out of Eagle's words what it repeats from Hindsight, which would else
// count as said anew. A very short fact could match by chance, and stays.
func (h Hindsight) unrecalled(ctx context.Context, user, conversation, words string) (string, error) {
	earlier, err := h.recalls(ctx, user, conversation)
	words = marked.ReplaceAllString(words, "[recalled]")
	for _, r := range earlier {
		for _, fact := range r.Facts {
			if fact = strings.TrimSuffix(fact, "."); len(fact) >= 10 {
				words = strings.ReplaceAll(words, fact, "[recalled]")
			}
		}
	}
	return words, err
}

// Remember retains at every Nth turn. An outage is no error.
func (h Hindsight) Remember(ctx context.Context, user, conversation, said, answer string) error {
	if !*h.Settings.AutoRetain {
		return nil
	}
	answer, err := h.unrecalled(ctx, user, conversation, answer)
	if err == nil {
		err = h.addTurn(ctx, config.MemoryHindsight, user, conversation, said, answer)
	}
	if err != nil {
		return err
	}
	queued, err := h.queue(ctx, user, conversation, false)
	if queued {
		h.deliverNow(ctx)
	}
	return err
}

// Keep retains the finding as a document of its own. An outage is no error.
func (h Hindsight) Keep(ctx context.Context, user, conversation, finding string) error {
	finding, err := h.unrecalled(ctx, user, conversation, clean(finding))
	if err != nil {
		return err
	}
	if strings.Trim(finding, ". ") == "[recalled]" {
		return change.Errorf(change.ErrNoChange, "that was recalled, so it is stored already").Hintf("store only what is new")
	}
	err = h.Queries.Enqueue(ctx, store.EnqueueParams{UserID: user, Document: "note-" + rand.Text(), Context: "a note by Eagle", Content: finding, At: h.Now()})
	if err == nil {
		h.deliverNow(ctx)
	}
	return err
}

// queue puts the conversation in the outbox if enough turns are new, or any once it is finished.
func (h Hindsight) queue(ctx context.Context, user, conversation string, finished bool) (queued bool, err error) {
	h.queuing.Lock()
	defer h.queuing.Unlock()
	turns, err := h.Queries.Turns(ctx, store.TurnsParams{UserID: user, Backend: config.MemoryHindsight, Conversation: conversation})
	if err != nil {
		return false, err
	}
	fresh := slices.DeleteFunc(slices.Clone(turns), func(t store.TurnsRow) bool { return t.Queued })
	if queued = len(fresh) > 0 && (finished || int64(len(fresh)) >= h.Settings.RetainEveryNTurns); queued {
		sent := turns
		if h.Settings.RetainMode == "last-turn" {
			sent = fresh
		}
		var texts []string
		for _, turn := range sent {
			texts = append(texts, turn.Text)
		}
		// With the time of its first turn, a thread that is taken up again replaces nothing.
		err = h.Queries.Enqueue(ctx, store.EnqueueParams{
			UserID: user, Document: fmt.Sprintf("%s-%d", conversation, sent[0].At.UnixMicro()), Context: "a conversation between the user and Eagle",
			Content: strings.Join(texts, "\n\n"), At: sent[0].At, Turns: turnIDs(fresh),
		})
	}
	if err == nil && finished {
		err = h.Queries.DropTurns(ctx, turnIDs(turns))
	}
	return queued, err
}

func turnIDs(turns []store.TurnsRow) (ids []int64) {
	for _, turn := range turns {
		ids = append(ids, turn.ID)
	}
	return ids
}

// Maintain queues the last turns of finished conversations, and sends all that waits.
func (h Hindsight) Maintain(ctx context.Context) error {
	h.maintenance.Lock()
	defer h.maintenance.Unlock()
	since := h.Now().Add(-idle)
	finished, err := h.Queries.Finished(ctx, store.FinishedParams{Backend: config.MemoryHindsight, IdleSince: since})
	for _, c := range finished {
		_, failure := h.queue(ctx, c.UserID, c.Conversation, true)
		err = errors.Join(err, failure)
	}
	return errors.Join(err, h.Queries.DropRecalls(ctx, since), h.deliver(ctx))
}

// deliverNow makes one short try at sending what waits. Maintain sends what is left.
func (h Hindsight) deliverNow(ctx context.Context) {
	if !h.maintenance.TryLock() {
		return
	}
	defer h.maintenance.Unlock()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := h.deliver(ctx); err != nil {
		h.Log.WarnContext(ctx, "what was to be retained waits for Hindsight", "err", err, "hint", change.Hint(err))
	}
}

// deliver stops at an outage. A document that is refused stays, and holds up no other.
func (h Hindsight) deliver(ctx context.Context) error {
	if h.Now().Before(h.retryAt) {
		return nil
	}
	waiting, err := h.Queries.Outbox(ctx)
	for _, item := range waiting {
		failure := h.retain(ctx, item)
		if failure == nil {
			failure = h.Queries.Delivered(ctx, store.DeliveredParams{UserID: item.UserID, Document: item.Document, ID: item.ID})
		}
		if r, ok := errors.AsType[*refusal](failure); ok {
			h.retryAt = h.Now().Add(r.wait)
		}
		if err = errors.Join(err, failure); failure != nil && !change.Actionable(failure) {
			break
		}
	}
	return err
}
