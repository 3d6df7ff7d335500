package chattest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"
)

// The users, the group and the token of Telegram's stand-in. Ids need more than 32 bits.
const (
	TelegramOwner    int64 = 6_000_000_012
	TelegramStranger int64 = 6_000_000_013
	TelegramBot      int64 = 7_000_000_031
	TelegramGroup    int64 = -1_001_234_567_890
	TelegramToken          = "7000000031:stand-in_Telegram-secret"
)

// Telegram is a stand-in for the Bot API. Like that, it has no history, and forgets an update once it is confirmed.
type Telegram struct {
	*Network
	t testing.TB

	mu       sync.Mutex
	messages []*telegramMessage
	updates  []object
	// lastUpdate is the id of the newest update, and polls counts the polls that have begun.
	lastUpdate, polls int
	wake              chan struct{}
	toasts            map[string]string
	taken, revoked    bool
	webhook           string
	// lastOffset and lastPoll are those of the latest poll.
	lastOffset int
	lastPoll   time.Time
	// Repeat has it forget each confirmation once, as if that request had been lost.
	Repeat   bool
	repeated int
}

type telegramEntity struct {
	Type, URL, Language string
	Offset, Length      int
}

type telegramKeyboard struct {
	Rows [][]struct {
		Text string `json:"text"`
		Data string `json:"callback_data"`
	} `json:"inline_keyboard"`
}

type telegramRequest struct {
	Chat     int64 `json:"chat_id"`
	Topic    int64 `json:"message_thread_id"`
	Message  int   `json:"message_id"`
	Text     string
	Entities []telegramEntity
	Silent   bool             `json:"disable_notification"`
	Keyboard telegramKeyboard `json:"reply_markup"`
	ReplyTo  struct {
		Message int `json:"message_id"`
	} `json:"reply_parameters"`
	Preview struct {
		Off bool `json:"is_disabled"`
	} `json:"link_preview_options"`
	Press           string `json:"callback_query_id"`
	Offset, Timeout int
}

type telegramMessage struct {
	telegramRequest
	id         int
	from, date int64
	// first is a message of the bot's as it was sent, in Markdown.
	first, file string
}

// NewTelegram starts a stand-in that lasts as long as the test.
func NewTelegram(t testing.TB) *Telegram {
	g := &Telegram{t: t, lastUpdate: 500_000, wake: make(chan struct{}), toasts: map[string]string{}}
	g.Network = newNetwork(t, g)
	return g
}

// Settings are the lines for under chat. The channel daily is topic 7 of the group.
func (g *Telegram) Settings() string {
	return fmt.Sprintf("  telegram: {url: %q, token: %q, approvers: [%d], channels: [{name: daily, chat: %d, topic: 7}]}\n", g.URL, TelegramToken, TelegramOwner, TelegramGroup)
}

func (*Telegram) fromBot(*http.Request) bool                       { return true }
func (*Telegram) rateHeaders(http.Header, int, int, time.Duration) {}

func (*Telegram) refuse(w http.ResponseWriter, wait time.Duration) {
	writeJSON(w, http.StatusTooManyRequests, object{"ok": false, "description": "Too Many Requests", "parameters": object{"retry_after": wait.Seconds()}})
}

func (g *Telegram) hangUp() { g.change(func() { g.polls++ }) }

// Take has another program poll with the same token, or stop doing so.
func (g *Telegram) Take(taken bool) { g.change(func() { g.taken = taken }) }

// SetWebhook leaves a webhook, as another program may have.
func (g *Telegram) SetWebhook(url string) { g.change(func() { g.webhook = url; g.polls++ }) }

// Revoke makes the token invalid, or valid again.
func (g *Telegram) Revoke(revoked bool) { g.change(func() { g.revoked = revoked }) }

// LowerIDs starts the updates' ids anew, as Telegram may after a quiet week.
func (g *Telegram) LowerIDs() { g.change(func() { g.lastUpdate = 100 }) }

// Unconfirmed counts the updates that the bot has not confirmed.
func (g *Telegram) Unconfirmed() (n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.updates)
}

func (g *Telegram) change(edit func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	edit()
	close(g.wake)
	g.wake = make(chan struct{})
}

func (g *Telegram) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	method, authorised := strings.CutPrefix(r.URL.Path, "/bot"+TelegramToken+"/")
	var req telegramRequest
	var file []byte
	if upload, _, err := r.FormFile("document"); err == nil {
		file, _ = io.ReadAll(upload)
		_, _ = fmt.Sscan(r.FormValue("chat_id"), &req.Chat)
	} else {
		_ = json.NewDecoder(r.Body).Decode(&req) // What is missing is refused below.
	}
	g.mu.Lock()
	status, result := http.StatusUnauthorized, any("Unauthorized")
	if authorised && !g.revoked {
		status, result = g.answer(r, method, req, string(file))
	}
	g.mu.Unlock()
	if status == http.StatusOK {
		writeJSON(w, status, object{"ok": true, "result": result})
	} else {
		writeJSON(w, status, object{"ok": false, "error_code": status, "description": result})
	}
}

func (g *Telegram) answer(r *http.Request, method string, req telegramRequest, file string) (status int, result any) {
	switch method {
	case "getMe":
		return http.StatusOK, telegramUser(TelegramBot)
	case "getUpdates":
		return g.poll(r, req)
	case "getWebhookInfo":
		return http.StatusOK, object{"url": g.webhook, "pending_update_count": len(g.updates)}
	case "deleteWebhook":
		g.webhook = ""
		return http.StatusOK, true
	case "answerCallbackQuery":
		g.toasts[req.Press] = req.Text
		return http.StatusOK, true
	}
	if !slices.Contains([]int64{TelegramOwner, TelegramStranger, TelegramGroup}, req.Chat) {
		return http.StatusBadRequest, "Bad Request: chat not found"
	}
	if why := req.fault(); why != "" {
		g.t.Errorf("Telegram would refuse this %s: %s", method, why)
		return http.StatusBadRequest, "Bad Request: " + why
	}
	switch method {
	case "getChat":
		return http.StatusOK, object{"id": req.Chat}
	case "sendMessage", "sendDocument":
		m := g.add(TelegramBot, req)
		if m.first, m.file = markdownOf(req), file; req.ReplyTo.Message != 0 && g.messages[req.ReplyTo.Message-1].Text == "" {
			m.file = g.messages[req.ReplyTo.Message-1].file
		}
		return http.StatusOK, m.json()
	case "editMessageText", "editMessageReplyMarkup":
		m := g.messages[req.Message-1]
		if m.Chat != req.Chat || m.from != TelegramBot {
			return http.StatusBadRequest, "Bad Request: message to edit not found"
		}
		if m.Keyboard = req.Keyboard; method == "editMessageText" {
			m.Text, m.Entities = req.Text, req.Entities
		}
		return http.StatusOK, m.json()
	}
	return http.StatusNotFound, "Not Found"
}

func (req telegramRequest) fault() string {
	size := len(utf16.Encode([]rune(req.Text)))
	switch {
	case size > 4096:
		return "message is too long"
	case req.Text != "" && !req.Preview.Off:
		return "a link would be fetched for its preview"
	case slices.ContainsFunc(req.Entities, func(e telegramEntity) bool { return e.Length <= 0 || e.Offset+e.Length > size }):
		return "an entity is outside the text"
	}
	for _, button := range slices.Concat(req.Keyboard.Rows...) {
		if len(button.Data) > 64 {
			return "BUTTON_DATA_INVALID"
		}
	}
	return ""
}

// poll is called with the lock held, and lets go of it while it waits.
func (g *Telegram) poll(r *http.Request, req telegramRequest) (int, any) {
	if g.webhook != "" {
		return http.StatusConflict, "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first"
	}
	most := 100
	if req.Offset == g.lastOffset && time.Since(g.lastPoll) < time.Second/2 {
		most = 1
	}
	g.lastOffset, g.lastPoll = req.Offset, time.Now()
	if g.Repeat && req.Offset > g.repeated {
		g.repeated, req.Offset = req.Offset, 0
	}
	g.updates = slices.DeleteFunc(g.updates, func(u object) bool { id, _ := u["update_id"].(int); return id < req.Offset })
	g.polls++
	for mine, over := g.polls, time.After(time.Duration(req.Timeout)*time.Second); ; {
		if g.polls != mine || (g.taken && req.Timeout > 0) {
			return http.StatusConflict, "Conflict: terminated by other getUpdates request"
		}
		if len(g.updates) > 0 || req.Timeout == 0 || g.revoked {
			return http.StatusOK, append([]object{}, g.updates[:min(len(g.updates), most)]...)
		}
		wake := g.wake
		g.mu.Unlock()
		select {
		case <-wake:
		case <-over:
			req.Timeout = 0
		case <-r.Context().Done():
			req.Timeout = 0
		}
		g.mu.Lock()
	}
}

func (g *Telegram) add(from int64, req telegramRequest) *telegramMessage {
	m := &telegramMessage{telegramRequest: req, id: len(g.messages) + 1, from: from, date: time.Now().Unix()}
	g.messages = append(g.messages, m)
	return m
}

func (g *Telegram) emit(kind string, what object) {
	g.lastUpdate++
	g.updates = append(g.updates, object{"update_id": g.lastUpdate, kind: what})
}

func telegramUser(id int64) object {
	name := map[int64]string{TelegramOwner: "Owner", TelegramStranger: "Stranger", TelegramBot: "Aerie"}[id]
	return object{"id": id, "is_bot": id == TelegramBot, "first_name": name, "username": strings.ToLower(name) + map[bool]string{true: "_bot"}[id == TelegramBot]}
}

func (m *telegramMessage) chat() object {
	return object{"id": m.Chat, "type": map[bool]string{true: "private", false: "supergroup"}[m.Chat > 0]}
}

func (m *telegramMessage) json() object {
	o := object{"message_id": m.id, "date": m.date, "chat": m.chat(), "from": telegramUser(m.from), "text": m.Text}
	if m.Topic != 0 {
		o["message_thread_id"], o["is_topic_message"], o["reply_to_message"] = m.Topic, true, object{"message_id": m.Topic, "forum_topic_created": object{}}
	}
	if len(m.Keyboard.Rows) > 0 {
		o["reply_markup"] = m.Keyboard
	}
	return o
}
