package chattest

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

type mattermostPost struct {
	id, user, kind, message string
	channel                 *mattermostChannel
	root                    *mattermostPost
	// original is set in an edit-history row, and remote in a post from another server.
	original, remote                  string
	created, updated, edited, deleted int64
	props                             object
	files                             []*mattermostFile
	reactions                         []mattermostReaction
	replies                           []*mattermostPost
}

type mattermostReaction struct {
	User    string `json:"user_id"`
	Post    string `json:"post_id"`
	Name    string `json:"emoji_name"`
	Created int64  `json:"create_at"`
	Updated int64  `json:"update_at"`
	Deleted int64  `json:"delete_at"`
	Remote  string `json:"remote_id"`
}

// mattermostClaim is a pending_post_id. It has no post while the first call is still running.
type mattermostClaim struct {
	at   time.Time
	post *mattermostPost
}

func (p *mattermostPost) json() object {
	metadata := object{}
	o := object{
		"id": p.id, "create_at": p.created, "update_at": p.updated, "edit_at": p.edited, "delete_at": p.deleted, "is_pinned": false,
		"user_id": p.user, "channel_id": p.channel.id, "root_id": "", "parent_id": "", "original_id": p.original,
		"message": p.message, "type": p.kind, "props": p.props, "hashtags": "", "pending_post_id": "",
		"reply_count": len(cmp.Or(p.root, p).replies), "last_reply_at": 0, "participants": nil, "metadata": metadata,
	}
	if p.root != nil {
		o["root_id"], o["parent_id"] = p.root.id, p.root.id
	}
	if p.remote != "" {
		o["remote_id"] = p.remote
	}
	if p.deleted != 0 {
		o["message"] = ""
		return o
	}
	if len(p.reactions) > 0 {
		o["has_reactions"], metadata["reactions"] = true, p.reactions
	}
	if p.props["attachments"] != nil {
		metadata["embeds"] = []object{{"type": "message_attachment"}}
	}
	var ids []string
	var files []object
	for _, f := range p.files {
		ids, files = append(ids, f.id), append(files, f.json())
		o["file_ids"], metadata["files"] = ids, files
	}
	return o
}

// live is nil if the post is unknown or deleted.
func (m *Mattermost) live(id string) *mattermostPost {
	if p := m.posts[id]; p != nil && p.deleted == 0 {
		return p
	}
	return nil
}

func (m *Mattermost) onPost(handle func(string, *mattermostPost, *http.Request) (int, any)) mattermostHandler {
	return func(user string, r *http.Request) (int, any) {
		p := m.live(r.PathValue("id"))
		switch {
		case p == nil:
			return mattermostError(http.StatusNotFound, "app.post.get.app_error", "Unable to get the post.")
		case !p.channel.has(user):
			return mattermostForbidden()
		}
		return handle(user, p, r)
	}
}

// unfit returns the error for a message that cannot be stored, or a status of 0.
func (m *Mattermost) unfit(message string) (int, any) {
	switch {
	case utf8.RuneCountInString(message) > m.Longest:
		return mattermostError(http.StatusBadRequest, "model.post.is_valid.msg.app_error", "Invalid message.")
	case strings.Contains(message, "\x00"):
		return mattermostError(http.StatusInternalServerError, "app.post.save.app_error", "Unable to save the Post.")
	}
	return 0, nil
}

type mattermostDraft struct {
	Channel string   `json:"channel_id"`
	Root    string   `json:"root_id"`
	Pending string   `json:"pending_post_id"`
	Files   []string `json:"file_ids"`
	Created int64    `json:"create_at"`
	Message string
	Props   object
}

func (m *Mattermost) create(user string, r *http.Request) (int, any) {
	var draft mattermostDraft
	if json.NewDecoder(r.Body).Decode(&draft) != nil {
		return mattermostInvalid("post")
	}
	if !m.channel(draft.Channel).has(user) {
		return mattermostForbidden()
	}
	if first := m.pending[draft.Pending]; first != nil && time.Since(first.at) < 30*time.Second {
		if first.post == nil {
			return mattermostError(http.StatusInternalServerError, "api.post.deduplicate_create_post.pending", "Rejected post since another client is making the same request.")
		}
		o := first.post.json()
		delete(o, "metadata")
		return http.StatusCreated, o
	}
	claim := &mattermostClaim{at: time.Now()}
	if draft.Pending != "" {
		m.pending[draft.Pending] = claim
		// Claiming and saving are two steps, and a repeat can come between them.
		m.mu.Unlock()
		runtime.Gosched()
		m.mu.Lock()
	}
	status, body := m.save(user, draft, claim)
	if claim.post == nil {
		delete(m.pending, draft.Pending)
	}
	return status, body
}

func (m *Mattermost) save(user string, draft mattermostDraft, claim *mattermostClaim) (int, any) {
	p := &mattermostPost{user: user, channel: m.channel(draft.Channel), root: m.live(draft.Root), message: draft.Message, props: object{}}
	switch {
	case draft.Root != "" && (p.root == nil || p.root.root != nil):
		return mattermostError(http.StatusBadRequest, "api.post.create_post.root_id.app_error", "Invalid RootId parameter.")
	case p.root != nil && p.root.channel != p.channel:
		return mattermostError(http.StatusBadRequest, "api.post.create_post.channel_root_id.app_error", "Invalid ChannelId for RootId parameter.")
	}
	if status, body := m.unfit(p.message); status != 0 {
		return status, body
	}
	if maps.Copy(p.props, draft.Props); mattermostIsBot(user) {
		p.props["from_bot"] = "true"
	}
	p.fillAttachments()
	if user == MattermostAdmin {
		p.created = draft.Created
	}
	for _, id := range draft.Files {
		if f := m.files[id]; f != nil && f.post == nil && f.user == user {
			f.post, p.files = p, append(p.files, f)
		}
	}
	claim.post = p
	return http.StatusCreated, m.publish(p, draft.Pending)
}

// attachments returns the rich blocks in the props, which have nothing to do with files.
func (p *mattermostPost) attachments() []object { return objectsIn(p.props["attachments"]) }

func objectsIn(list any) (found []object) {
	items, _ := list.([]any)
	for _, item := range items {
		if o, ok := item.(object); ok {
			found = append(found, o)
		}
	}
	return found
}

func (p *mattermostPost) fillAttachments() {
	for _, a := range p.attachments() {
		given := maps.Clone(a)
		a["id"], a["fields"], a["ts"] = 0, nil, nil
		for name := range strings.FieldsSeq("fallback color pretext author_name author_link author_icon title title_link text image_url thumb_url footer footer_icon") {
			a[name] = ""
		}
		maps.Copy(a, given)
		for _, action := range objectsIn(a["actions"]) {
			delete(action, "integration")
		}
	}
}

func (m *Mattermost) store(p *mattermostPost) {
	p.id = mattermostID()
	m.posts[p.id] = p
	at, _ := slices.BinarySearchFunc(p.channel.rows, p.created+1, func(row *mattermostPost, t int64) int { return cmp.Compare(row.created, t) })
	p.channel.rows = slices.Insert(p.channel.rows, at, p)
}

// publish stores a new post and announces it. Only now is its pending_post_id seen.
func (m *Mattermost) publish(p *mattermostPost, pending string) object {
	p.created = cmp.Or(p.created, m.tick())
	if p.updated = p.created; p.props == nil {
		p.props = object{}
	}
	if m.store(p); p.root != nil {
		p.root.replies, p.root.updated = append(p.root.replies, p), m.clock
	}
	o := p.json()
	o["pending_post_id"] = pending
	m.emit("posted", p.channel, "", m.announcement(p, o))
	return o
}

func (*Mattermost) getPost(_ string, p *mattermostPost, _ *http.Request) (int, any) {
	return http.StatusOK, p.json()
}

func (m *Mattermost) patch(user string, p *mattermostPost, r *http.Request) (int, any) {
	var change struct {
		Message *string
		Props   object
	}
	if json.NewDecoder(r.Body).Decode(&change) != nil {
		return mattermostInvalid("post")
	}
	if user != p.user && user != MattermostAdmin {
		return mattermostForbidden()
	}
	if status, body := m.unfit(*cmp.Or(change.Message, &p.message)); status != 0 {
		return status, body
	}
	m.rewrite(p, change.Message, change.Props)
	return http.StatusOK, p.json()
}

// rewrite replaces all the props, if any are given. Only a change of text sets edit_at.
func (m *Mattermost) rewrite(p *mattermostPost, message *string, props object) {
	p.updated = m.tick()
	before := *p
	before.original, before.deleted = p.id, p.updated
	m.store(&before)
	if message != nil && *message != p.message {
		p.message, p.edited = *message, p.updated
	}
	if props != nil {
		p.props = props
		p.fillAttachments()
	}
	m.emit("post_edited", p.channel, "", object{"post": inString(p.json())})
}

func (m *Mattermost) deletePost(user string, p *mattermostPost, _ *http.Request) (int, any) {
	if user != p.user && user != MattermostAdmin {
		return mattermostForbidden()
	}
	m.remove(p, user)
	return http.StatusOK, object{"status": "OK"}
}

// The event has the post as it was, with a delete_at of 0. Replies go without one.
func (m *Mattermost) remove(p *mattermostPost, by string) {
	if p.root != nil {
		p.root.replies = slices.DeleteFunc(p.root.replies, func(reply *mattermostPost) bool { return reply == p })
	}
	m.emit("post_deleted", p.channel, "", object{"post": inString(p.json())})
	now := m.tick()
	for _, gone := range append([]*mattermostPost{p}, p.replies...) {
		gone.updated, gone.deleted, gone.props = now, now, maps.Clone(gone.props)
		gone.props["deleteBy"] = by
	}
}

func (*Mattermost) listReactions(_ string, p *mattermostPost, _ *http.Request) (int, any) {
	return http.StatusOK, append([]mattermostReaction{}, p.reactions...)
}

// A repeat is announced with a new create_at, while the list keeps the first.
func (m *Mattermost) react(user string, r *http.Request) (int, any) {
	var added mattermostReaction
	if json.NewDecoder(r.Body).Decode(&added) != nil || added.Name == "" {
		return mattermostInvalid("reaction")
	}
	p := m.live(added.Post)
	switch {
	case added.User != user:
		return mattermostError(http.StatusForbidden, "api.reaction.save_reaction.user_id.app_error", "You cannot save reaction for the other user.")
	case p == nil || !p.channel.has(user):
		return mattermostForbidden()
	}
	p.updated = m.tick()
	added.Created, added.Updated = p.updated, p.updated
	if i := slices.IndexFunc(p.reactions, added.same); i >= 0 {
		p.reactions[i].Updated = p.updated
	} else {
		p.reactions = append(p.reactions, added)
	}
	m.emit("reaction_added", p.channel, "", object{"reaction": inString(added)})
	return http.StatusOK, added
}

func (a mattermostReaction) same(b mattermostReaction) bool {
	return a.User == b.User && a.Name == b.Name
}

func (m *Mattermost) unreact(user string, p *mattermostPost, r *http.Request) (int, any) {
	removed := mattermostReaction{User: r.PathValue("user"), Post: p.id, Name: r.PathValue("name"), Updated: m.tick()}
	if removed.User == "me" {
		removed.User = user
	}
	if user != removed.User && user != MattermostAdmin {
		return mattermostForbidden()
	}
	p.reactions, p.updated = slices.DeleteFunc(p.reactions, removed.same), removed.Updated
	m.emit("reaction_removed", p.channel, "", object{"reaction": inString(removed)})
	return http.StatusOK, object{"status": "OK"}
}
