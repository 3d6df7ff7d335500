package chattest

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
)

type mattermostChannel struct {
	id, kind, name string
	created        int64
	members        map[string]bool
	// rows is oldest first, and includes deleted posts and edit history.
	rows []*mattermostPost
}

func (m *Mattermost) addChannel(id, kind, name string, members ...string) *mattermostChannel {
	c := &mattermostChannel{id: id, kind: kind, name: name, created: m.tick(), members: map[string]bool{}}
	for _, user := range members {
		c.members[user] = true
	}
	m.channels = append(m.channels, c)
	return c
}

// channel finds a channel by its id, or returns nil.
func (m *Mattermost) channel(id string) *mattermostChannel {
	if i := slices.IndexFunc(m.channels, func(c *mattermostChannel) bool { return c.id == id }); i >= 0 {
		return m.channels[i]
	}
	return nil
}

func (c *mattermostChannel) has(user string) bool { return c != nil && c.members[user] }

func (c *mattermostChannel) team() string {
	if c.kind == "D" {
		return ""
	}
	return mattermostTeam
}

func (c *mattermostChannel) title() string { return strings.ToUpper(c.name[:1]) + c.name[1:] }

func (c *mattermostChannel) json() object {
	o := object{
		"id": c.id, "create_at": c.created, "update_at": c.created, "delete_at": 0, "team_id": c.team(), "type": c.kind,
		"display_name": c.title(), "name": c.name, "header": "", "purpose": "", "last_post_at": 0, "extra_update_at": 0,
		"creator_id": MattermostAdmin, "scheme_id": nil, "props": nil, "group_constrained": nil, "shared": nil, "policy_id": nil,
	}
	if c.kind == "D" {
		o["display_name"], o["shared"] = "", false
	}
	var all, roots int
	for _, p := range c.rows {
		if p.original != "" {
			continue
		}
		if o["last_post_at"], all = p.created, all+1; p.root == nil {
			roots++
		}
	}
	o["total_msg_count"], o["total_msg_count_root"] = all, roots
	return o
}

func (m *Mattermost) user(id string) object {
	o := object{
		"id": id, "create_at": m.started, "update_at": m.started, "delete_at": m.deactivated[id], "username": m.names[id],
		"auth_data": "", "auth_service": "", "email": mattermostNames[id] + "@chat.example.test", "nickname": "", "first_name": "",
		"last_name": "", "position": "", "roles": "system_user", "locale": "en", "disable_welcome_email": false,
		"timezone": object{"automaticTimezone": "", "manualTimezone": "", "useAutomaticTimezone": "true"},
	}
	if id == MattermostAdmin {
		o["roles"] = "system_admin system_user"
	}
	if mattermostIsBot(id) {
		o["is_bot"] = true
	}
	return o
}

func (m *Mattermost) getUser(caller string, r *http.Request) (int, any) {
	if m.HiddenAddresses && r.PathValue("email") != "" {
		return mattermostError(http.StatusForbidden, "api.user.get_user_by_email.permissions.app_error", "Unable to get user by email.")
	}
	for id, name := range m.names {
		o := m.user(id)
		if id == caller {
			o["last_password_update"], o["notify_props"] = m.started, object{
				"channel": "true", "comments": "never", "desktop": "mention", "desktop_sound": "true", "email": "true",
				"first_name": "false", "mention_keys": "", "push": "mention", "push_status": "away",
			}
		}
		if r.PathValue("id") == id || (r.PathValue("id") == "me" && id == caller) ||
			strings.ToLower(r.PathValue("name")) == name || strings.ToLower(r.PathValue("email")) == o["email"] {
			return http.StatusOK, o
		}
	}
	return mattermostError(http.StatusNotFound, "app.user.missing_account.const", "Unable to find the user.")
}

// The answer is not in the order asked for, and leaves out the ids that are unknown.
func (m *Mattermost) listUsers(_ string, r *http.Request) (int, any) {
	var ids []string
	if json.NewDecoder(r.Body).Decode(&ids) != nil || len(ids) == 0 {
		return mattermostInvalid("user_ids")
	}
	users := []object{}
	for _, id := range slices.Sorted(maps.Keys(mattermostNames)) {
		if slices.Contains(ids, id) {
			users = append(users, m.user(id))
		}
	}
	return http.StatusOK, users
}

func (m *Mattermost) team() object {
	return object{"id": mattermostTeam, "create_at": m.started, "update_at": m.started, "delete_at": 0, "display_name": "Home", "name": "home", "type": "O"}
}

func (m *Mattermost) myTeams(user string, _ *http.Request) (int, any) {
	if m.offTeam[user] {
		return http.StatusOK, []object{}
	}
	return http.StatusOK, []object{m.team()}
}

func (m *Mattermost) getTeam(user string, r *http.Request) (int, any) {
	switch {
	case r.PathValue("team") != "home":
		return mattermostError(http.StatusNotFound, "app.team.get_by_name.missing.app_error", "Unable to find the existing team.")
	case m.offTeam[user]:
		return mattermostForbidden()
	}
	return http.StatusOK, m.team()
}

func (m *Mattermost) myChannels(user string, r *http.Request) (int, any) {
	if r.PathValue("id") != mattermostTeam || m.offTeam[user] {
		return mattermostForbidden()
	}
	channels := []object{}
	for _, c := range m.channels {
		if c.has(user) {
			channels = append(channels, c.json())
		}
	}
	slices.SortStableFunc(channels, func(a, b object) int { return strings.Compare(a["display_name"].(string), b["display_name"].(string)) })
	return http.StatusOK, channels
}

// Success does not prove membership, since anyone on the team may see a public channel.
func (m *Mattermost) channelByName(user string, r *http.Request) (int, any) {
	if status, body := m.getTeam(user, r); status != http.StatusOK {
		return status, body
	}
	for _, c := range m.channels {
		if c.name == r.PathValue("name") && (c.kind == "O" || c.has(user)) {
			return http.StatusOK, c.json()
		}
	}
	return mattermostError(http.StatusNotFound, "app.channel.get_by_name.missing.app_error", "Channel does not exist.")
}

func (m *Mattermost) getChannel(user string, r *http.Request) (int, any) {
	c := m.channel(r.PathValue("id"))
	switch {
	case c == nil:
		return mattermostError(http.StatusNotFound, "app.channel.get.existing.app_error", "Unable to find the existing channel.")
	case c.kind != "O" && !c.has(user):
		return mattermostForbidden()
	}
	return http.StatusOK, c.json()
}

func (m *Mattermost) membership(user string, r *http.Request) (int, any) {
	c := m.channel(r.PathValue("id"))
	if !c.has(user) {
		return mattermostForbidden()
	}
	if r.PathValue("user") != "me" {
		user = r.PathValue("user")
	}
	if !c.has(user) {
		return mattermostError(http.StatusNotFound, "app.channel.get_member.missing.app_error", "No channel member found for that user ID and channel ID.")
	}
	return http.StatusOK, object{
		"channel_id": c.id, "user_id": user, "roles": "channel_user", "last_viewed_at": 0, "msg_count": 0, "mention_count": 0,
		"mention_count_root": 0, "msg_count_root": 0, "last_update_at": c.created,
		"scheme_guest": false, "scheme_user": true, "scheme_admin": false, "explicit_roles": "",
		"notify_props": object{"desktop": "default", "email": "default", "ignore_channel_mentions": "default", "mark_unread": "all", "push": "default"},
	}
}

func (m *Mattermost) openDirect(user string, r *http.Request) (int, any) {
	var ids []string
	if json.NewDecoder(r.Body).Decode(&ids) != nil || len(ids) != 2 || mattermostNames[ids[0]] == "" || mattermostNames[ids[1]] == "" {
		return mattermostInvalid("user_ids")
	}
	if !slices.Contains(ids, user) {
		return mattermostForbidden()
	}
	return http.StatusCreated, m.direct(ids[0], ids[1]).json()
}

func (m *Mattermost) direct(a, b string) *mattermostChannel {
	name := min(a, b) + "__" + max(a, b)
	if i := slices.IndexFunc(m.channels, func(c *mattermostChannel) bool { return c.name == name }); i >= 0 {
		return m.channels[i]
	}
	return m.addChannel(mattermostID(), "D", name, a, b)
}

func (m *Mattermost) setMember(c *mattermostChannel, user string, in bool) {
	if c.has(user) == in {
		return
	}
	name := m.names[user]
	notice := &mattermostPost{user: user, channel: c, props: object{"username": name}}
	if in {
		c.members[user] = true
		m.emit("user_added", c, "", object{"team_id": c.team(), "user_id": user})
		notice.kind, notice.message = "system_join_channel", name+" joined the channel."
	} else {
		delete(c.members, user)
		m.emit("user_removed", c, "", object{"remover_id": user, "user_id": user})
		// The one who left no longer hears the channel, and is told apart, in another shape.
		m.emit("user_removed", nil, user, object{"remover_id": user, "channel_id": c.id})
		notice.kind, notice.message = "system_leave_channel", "@"+name+" left the channel."
	}
	m.publish(notice, "")
}
