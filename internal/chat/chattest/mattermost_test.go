package chattest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"aerie/internal/chat/rest"
)

// step is one entry in a capture: a call, a frame sent, or the frames that came.
type step struct {
	Label, As string
	Request   *struct {
		Method, Path string
		Body         any
	}
	Response struct {
		Status  int
		Headers map[string]string
		Body    any
	}
	Websocket, Message string
	Sent, Frame, Extra object
	Frames             []any
	Closed             object
}

// replay runs all the captures on one server, since each goes on from the last.
type replay struct {
	*testing.T
	m    *Mattermost
	conn *websocket.Conn
	// ids gives the stand-in's id for each captured one that has been met.
	ids   map[string]string
	since int64
	name  string
	step  step
}

var (
	capturedID    = regexp.MustCompile(`\b[a-z0-9]{26}\b`)
	capturedSince = regexp.MustCompile(`since=\d+`)
	elided        = regexp.MustCompile(`<elided: (\d+) code points>`)
	recast        = strings.NewReplacer("diffbot", "aerie", "alice", "owner", "bob", "stranger", "sysop", "admin",
		"/acme/", "/home/", "/name/ops", "/name/eagle", "<BOT_TOKEN>", MattermostToken(MattermostBot))
)

func TestMattermostAnswersAsTheCapturedServerDid(t *testing.T) {
	const expected = 121 // of 142: the rest are on other routes, resume a connection, or have no answer
	files, _ := filepath.Glob("../../../../shared/specs/mattermost-captures/*.json")
	if len(files) == 0 {
		t.Skip("the captures are not in ../shared/specs/mattermost-captures, beside the repository")
	}
	unknown := strings.Repeat("a", 26)
	r := &replay{T: t, m: NewMattermost(t), ids: map[string]string{unknown: unknown}}
	stages, compared := r.stages(), 0
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for i, s := range decode[struct{ Steps []step }](t, recast.Replace(string(content))).Steps {
			key := fmt.Sprint(filepath.Base(file)[:2], "/", i)
			r.name, r.step = key+" "+s.Label, s
			if stage := stages[key]; stage != nil {
				stage()
			}
			if !slices.Contains(resumptions, key) && r.play() {
				compared++
			} else {
				t.Log("not compared:", r.name)
			}
		}
	}
	if compared < expected {
		t.Errorf("%d steps were compared, want %d", compared, expected)
	}
}

func decode[T any](t testing.TB, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in %.200s", err, text)
	}
	return v
}

func (r *replay) translate(text string) string {
	return capturedID.ReplaceAllStringFunc(text, func(id string) string { return cmp.Or(r.ids[id], id) })
}

func (r *replay) play() (compared bool) {
	switch s := r.step; {
	case s.Request != nil:
		return r.call()
	case s.Sent != nil:
		write(r, r.conn, s.Sent)
		return false
	case s.Frame != nil:
		body := object{"channel_id": mattermostEagle, "message": s.Message}
		maps.Copy(body, s.Extra)
		r.do(MattermostBot, http.MethodPost, "/posts", body)
		r.compare("frames", "", []any{s.Frame}, frames(r, r.conn))
	case s.Closed != nil:
		wantDropped(r, r.conn)
	case s.Websocket != "":
		// A person's client causes this event, and it carries nothing for a bot.
		want := slices.DeleteFunc(s.Frames, func(f any) bool { return f.(object)["event"] == "channel_viewed" })
		r.compare("frames", "", want, frames(r, r.conn))
	default:
		return false
	}
	return true
}

func (r *replay) call() (served bool) {
	s := r.step
	path := capturedSince.ReplaceAllString(r.translate(s.Request.Path), fmt.Sprint("since=", r.since))
	if _, pattern := r.m.mux.Handler(httptest.NewRequestWithContext(r.Context(), s.Request.Method, path, nil)); pattern == "" {
		return false
	}
	req := rest.Request{Method: s.Request.Method, Path: path, ContentType: "application/json"}
	switch body := s.Request.Body.(type) {
	case nil:
	case string:
		req.Body, req.ContentType = []byte(body), "application/octet-stream"
		if strings.HasPrefix(body, "multipart") {
			req = rest.Upload(path, "files", "change.diff", []byte("-a\n+b\n"), "channel_id", mattermostEagle)
		}
	case object:
		if message, ok := body["message"].(string); ok {
			body["message"] = r.expand(message)
		}
		req.Body = []byte(r.translate(inString(body)))
	default:
		req.Body = []byte(r.translate(inString(body)))
	}
	token := "wrong"
	for id, name := range mattermostNames {
		if name == s.As {
			token = MattermostToken(id)
		}
	}
	status, header, text := exchange(r, r.m, token, req)
	if status != s.Response.Status {
		r.Fatalf("%s: status %d, want %d: %.300s", r.name, status, s.Response.Status, text)
	}
	for name, want := range s.Response.Headers {
		got := header.Get(name)
		if (name == "content-type" && got != want) || (got == "" && (name == "retry-after" || strings.HasPrefix(name, "x-ratelimit"))) {
			r.Errorf("%s: header %s is %q, want %q", r.name, name, got, want)
		}
	}
	if want, plain := s.Response.Body.(string); plain {
		r.compare("body", "text", want, text)
	} else if want, _ := s.Response.Body.(object); want["summary"] == true {
		r.compare("body", "", want, summary(decode[object](r, text)))
	} else {
		r.compare("body", "", s.Response.Body, decode[any](r, text))
	}
	return true
}

func (r *replay) expand(message string) string {
	size := elided.FindStringSubmatch(message)
	if size == nil {
		return message
	}
	if strings.Contains(r.step.Label, "emoji") {
		return strings.Repeat("🦅", number(size[1]))
	}
	return strings.Repeat("x", number(size[1]))
}

// summary shortens a list of posts as the captures do.
func summary(list object) any {
	order, posts := list["order"].([]any), list["posts"].(object)
	o := object{"summary": true, "order_length": float64(len(order)), "posts_length": float64(len(posts)),
		"next_post_id": list["next_post_id"], "prev_post_id": list["prev_post_id"]}
	if len(order) > 0 {
		o["first"], o["last"] = posts[order[0].(string)].(object)["message"], posts[order[len(order)-1].(string)].(object)["message"]
	}
	return o
}

// The fields whose values must agree, besides their names and types.
var sameValue = strings.Fields(`id user_id channel_id team_id root_id parent_id original_id post_id file_ids order next_post_id prev_post_id
	pending_post_id message type event status status_code seq_reply channel_type emoji_name text from_bot from_webhook username is_bot size
	order_length posts_length first last MaxPostSize MaxFileSize PostEditTimeLimit`)

func (r *replay) compare(at, field string, want, got any) {
	differ := func(want, got any) {
		r.Errorf("%s: %s is %.200s, want %.200s", r.name, at, inString(got), inString(want))
	}
	if reflect.TypeOf(want) != reflect.TypeOf(got) {
		differ(want, got)
		return
	}
	switch want := want.(type) {
	case object:
		got := got.(object)
		if len(want) != len(got) {
			differ(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got)))
		}
		// In this order, `order` gives the ids before `posts` uses them as keys.
		for _, name := range slices.Sorted(maps.Keys(want)) {
			if value, there := got[r.translate(name)]; there {
				r.compare(at+"."+name, name, want[name], value)
			} else {
				r.Errorf("%s: %s has no %s", r.name, at, name)
			}
		}
	case []any:
		got := got.([]any)
		if len(want) != len(got) {
			differ(len(want), len(got))
		}
		for i := range min(len(want), len(got)) {
			r.compare(fmt.Sprintf("%s[%d]", at, i), field, want[i], got[i])
		}
	case string:
		got := got.(string)
		switch {
		case field == "post" || field == "reaction":
			r.compare(at, field, decode[any](r, want), decode[any](r, got))
		case field == "mentions":
			set := func(list string) []string { return slices.Sorted(slices.Values(decode[[]string](r, list))) }
			if !slices.Equal(set(r.translate(want)), set(got)) {
				differ(r.translate(want), got)
			}
		case !slices.Contains(sameValue, field):
		case len(want) == 26 && capturedID.MatchString(want) && r.ids[want] == "" && capturedID.MatchString(got):
			r.ids[want] = got
		case r.expand(r.translate(want)) != got:
			differ(r.translate(want), got)
		}
	default:
		unsetAlike := (want == 0.0) == (got == 0.0) || !slices.Contains([]string{"create_at", "edit_at", "delete_at"}, field)
		if !unsetAlike || (slices.Contains(sameValue, field) && want != got) {
			differ(want, got)
		}
	}
}

func exchange(t testing.TB, m *Mattermost, token string, req rest.Request) (int, http.Header, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), req.Method, m.URL+req.Path, bytes.NewReader(req.Body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {req.ContentType}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, response.Header, string(body)
}

func dial(t testing.TB, m *Mattermost, path, token string) *websocket.Conn {
	t.Helper()
	options := &websocket.DialOptions{HTTPHeader: http.Header{}}
	if token != "" {
		options.HTTPHeader.Set("Authorization", "Bearer "+token)
	}
	conn, _, err := websocket.Dial(t.Context(), m.URL+path, options) //nolint:bodyclose // the connection owns it
	if err != nil {
		t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return conn
}

func write(t testing.TB, conn *websocket.Conn, frame object) {
	t.Helper()
	if err := conn.Write(t.Context(), websocket.MessageText, []byte(inString(frame))); err != nil {
		t.Fatal(err)
	}
}

// frames returns all that the server has sent so far: a ping's answer comes after it.
func frames(t testing.TB, conn *websocket.Conn) []any {
	t.Helper()
	const last = 1000.0
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	write(t, conn, object{"seq": last, "action": "ping"})
	for came := []any{}; ; {
		_, text, err := conn.Read(ctx)
		if err != nil {
			t.Fatal(err)
		}
		frame := decode[object](t, string(text))
		if frame["seq_reply"] == last {
			return came
		}
		came = append(came, frame)
	}
}

func wantDropped(t testing.TB, conn *websocket.Conn) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if _, frame, err := conn.Read(ctx); err == nil || ctx.Err() != nil || websocket.CloseStatus(err) != -1 {
		t.Errorf("read %q and %v, want the socket dropped without a word", frame, err)
	}
}
