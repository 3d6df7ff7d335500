package chattest

import (
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// zulipCapture is one recorded call.
type zulipCapture struct {
	What, As, Request string
	Parameters        object
	Status            int
	Reply             object
}

// The recorded server's ids, as the stand-in has them.
var zulipRecast = strings.NewReplacer(
	"/users/8/", "/users/31/", "/users/6/", "/users/12/", "/subscriptions/3", "/subscriptions/7", "/messages/6", "/messages/100",
	"to=3", "to=7", "to=4", "to=10", "stream_id=4", "stream_id=10", "anchor=8", "anchor=106", "%5B8%5D", "%5B31%5D", "%3A3%2C", "%3A7%2C",
)

func TestZulipAnswersAsTheCapturedServerDid(t *testing.T) {
	content, err := os.ReadFile("../../../../shared/specs/zulip-captures.json")
	if err != nil {
		t.Skip("the captures are not in ../shared/specs, beside the repository")
	}
	z := NewZulip(t)
	for _, c := range decode[[]zulipCapture](t, string(content)) {
		form := url.Values{}
		for name, value := range c.Parameters {
			form.Set(name, strings.TrimSuffix(strings.TrimPrefix(inString(value), `"`), `"`))
		}
		if form.Has("queue_id") {
			form.Set("queue_id", "queue-1")
		}
		method, path, _ := strings.Cut(c.Request, " ")
		request := httptest.NewRequestWithContext(t.Context(), method, "/api/v1"+zulipRecast.Replace(path+"?"+form.Encode()), nil)
		user := map[string]int{"bot": ZulipBot, "user": ZulipOwner}[c.As]
		request.SetBasicAuth(zulipEmail(user), ZulipKey(user))
		answer := httptest.NewRecorder()
		if z.ServeHTTP(answer, request); answer.Code != c.Status {
			t.Fatalf("%s: status %d, want %d: %s", c.What, answer.Code, c.Status, answer.Body)
		}
		compareWithZulip(t, c.What, "", c.Reply, decode[object](t, answer.Body.String()))
	}
}

// compareWithZulip lets the stand-in leave out a field, but not invent one. The lists and values that a client acts on must agree.
func compareWithZulip(t *testing.T, at, field string, want, got any) {
	t.Helper()
	if want, ok := want.(object); ok {
		for name, value := range got.(object) {
			if recorded, there := want[name]; there {
				compareWithZulip(t, at+"."+name, name, recorded, value)
			} else if name != "msg" { // Some recordings leave it out.
				t.Errorf("%s: the real server has no field %s", at, name)
			}
		}
		return
	}
	switch {
	case field == "delivery_email": // The recorded organisation hides nobody's.
	case reflect.TypeOf(want) != reflect.TypeOf(got):
		t.Errorf("%s is %v, want %v", at, got, want)
	case field == "members" || field == "subscriptions":
		compareWithZulip(t, at+"[0]", "", want.([]any)[0], got.([]any)[0])
	case field == "events" || field == "messages":
		if len(want.([]any)) != len(got.([]any)) {
			t.Fatalf("%s is %v, want %v", at, got, want)
		}
		for i, item := range want.([]any) {
			compareWithZulip(t, fmt.Sprint(at, "[", i, "]"), "", item, got.([]any)[i])
		}
	case slices.Contains(strings.Fields("result msg code type op content subject flags display_recipient stream_name orig_subject emoji_code is_subscribed is_bot bot_type found_newest zulip_feature_level"), field):
		if !reflect.DeepEqual(want, got) {
			t.Errorf("%s is %v, want %v", at, got, want)
		}
	}
}
