package chattest

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// The channels of the Zulip stand-in. The bot is subscribed to the first three, and Settings names the first two.
const (
	ZulipEagle = 7 + iota
	ZulipDaily
	ZulipGeneral
	ZulipLounge
	ZulipPrivate
)

var zulipStreams = map[int]string{ZulipEagle: "eagle", ZulipDaily: "daily", ZulipGeneral: "general", ZulipLounge: "lounge", ZulipPrivate: "private"}

type zulipSubscription struct{ user, stream int }

func (z *Zulip) subscribed(user, stream int) bool { return !z.outside[zulipSubscription{user, stream}] }

func zulipIsBot(user int) bool { return user == ZulipBot || user == ZulipOtherBot }

// user hides each person's real address from the bot, as an organisation may.
func (z *Zulip) user(id int) object {
	o := object{
		"user_id": id, "full_name": zulipNames[id], "email": zulipEmail(id), "delivery_email": nil,
		"is_bot": zulipIsBot(id), "is_active": !z.deactivated[id],
	}
	if zulipIsBot(id) {
		o["bot_type"], o["delivery_email"] = z.BotType, zulipEmail(id)
	}
	return o
}

func (z *Zulip) getUser(_ int, r *http.Request) object {
	if id := number(r.PathValue("id")); zulipNames[id] != "" {
		return object{"user": z.user(id)}
	}
	return zulipError("BAD_REQUEST", "No such user")
}

func (z *Zulip) listUsers(int, *http.Request) object {
	return object{"members": []object{z.user(ZulipBot), z.user(ZulipStranger), z.user(ZulipOwner), z.user(ZulipOtherBot)}}
}

func zulipStreamCalled(name string) int {
	for id, known := range zulipStreams {
		if strings.EqualFold(known, name) {
			return id
		}
	}
	return 0
}

func (*Zulip) streamID(_ int, r *http.Request) object {
	if id := zulipStreamCalled(r.FormValue("stream")); id != 0 {
		return object{"stream_id": id}
	}
	return zulipError("BAD_REQUEST", "Invalid channel name")
}

func (z *Zulip) isSubscribed(_ int, r *http.Request) object {
	const botsFrom = 458
	user := number(r.PathValue("id"))
	if zulipNames[user] == "" || z.deactivated[user] || (zulipIsBot(user) && z.Level < botsFrom) {
		return zulipError("BAD_REQUEST", "No such user")
	}
	return object{"is_subscribed": z.subscribed(user, number(r.PathValue("stream")))}
}

func (z *Zulip) subscriptions(user int, _ *http.Request) object {
	list := []object{}
	for _, id := range slices.Sorted(maps.Keys(zulipStreams)) {
		if z.subscribed(user, id) {
			list = append(list, object{"stream_id": id, "name": zulipStreams[id], "invite_only": id == ZulipPrivate})
		}
	}
	return object{"subscriptions": list}
}

// changeSubscription takes one channel, which a POST gives as an object and a DELETE as a name.
func (z *Zulip) changeSubscription(_ int, r *http.Request) object {
	var users []int
	_ = json.Unmarshal([]byte(r.FormValue("principals")), &users) // Without them, nothing changes.
	for _, user := range users {
		z.subscribe(user, zulipStreamCalled(strings.Trim(strings.TrimPrefix(r.FormValue("subscriptions"), `[{"name":`), `["}]`)), r.Method == http.MethodPost)
	}
	return object{}
}

func (z *Zulip) subscribe(user, stream int, in bool) {
	z.outside[zulipSubscription{user, stream}] = !in
	op := map[bool]string{true: "add", false: "remove"}[in]
	z.emit("subscription", func(*zulipQueue) object {
		if user != ZulipBot {
			return object{"op": "peer_" + op, "stream_ids": []int{stream}, "user_ids": []int{user}}
		}
		return object{"op": op, "subscriptions": []object{{"name": zulipStreams[stream], "stream_id": stream}}}
	})
}

// Subscribe puts the bot into the channel eagle, or takes it out.
func (z *Zulip) Subscribe(in bool) {
	defer z.lock()()
	z.subscribe(ZulipBot, ZulipEagle, in)
}

// SubscribeOwner does the same for the owner.
func (z *Zulip) SubscribeOwner(in bool) {
	defer z.lock()()
	z.subscribe(ZulipOwner, ZulipEagle, in)
}

// Deactivate turns a user's account off, or on again.
func (z *Zulip) Deactivate(user int, off bool) {
	defer z.lock()()
	z.deactivated[user] = off
}
