package chattest

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
)

func postList(order []*mattermostPost, next, previous string) object {
	ids, posts := []string{}, object{}
	for _, p := range order {
		ids, posts[p.id] = append(ids, p.id), p.json()
		if p.root != nil && posts[p.root.id] == nil {
			posts[p.root.id] = p.root.json()
		}
	}
	return object{"order": ids, "posts": posts, "next_post_id": next, "prev_post_id": previous}
}

// The post that was asked for is in the order twice.
func (*Mattermost) thread(_ string, p *mattermostPost, _ *http.Request) (int, any) {
	root := cmp.Or(p.root, p)
	return http.StatusOK, postList(slices.Concat([]*mattermostPost{p}, root.replies, []*mattermostPost{root}), "", "")
}

func newestFirst(rows []*mattermostPost) []*mattermostPost {
	slices.Reverse(rows)
	return rows
}

func (c *mattermostChannel) where(keep func(*mattermostPost) bool) (rows []*mattermostPost) {
	for _, p := range c.rows {
		if keep(p) {
			rows = append(rows, p)
		}
	}
	return rows
}

func (m *Mattermost) history(user string, r *http.Request) (int, any) {
	c := m.channel(r.PathValue("id"))
	if !c.has(user) {
		return mattermostForbidden()
	}
	if since, _ := strconv.ParseInt(r.FormValue("since"), 10, 64); since > 0 {
		return http.StatusOK, postList(newestFirst(withHoles(c.where(func(p *mattermostPost) bool { return p.updated > since }))), "", "")
	}
	size := min(cmp.Or(max(number(r.FormValue("per_page")), 0), 60), 200)
	skip := max(number(r.FormValue("page")), 0) * size
	after := r.FormValue("after")
	rows := c.where(func(p *mattermostPost) bool {
		return p.deleted == 0 && (after == "" || (m.posts[after] != nil && p.created > m.posts[after].created))
	})
	from, to := min(skip, len(rows)), min(skip+size, len(rows))
	if after == "" {
		from, to = len(rows)-to, len(rows)-from
	}
	next, previous := "", after
	if to < len(rows) {
		next = rows[to].id
	}
	if from > 0 {
		previous = rows[from-1].id
	}
	return http.StatusOK, postList(newestFirst(rows[from:to]), next, previous)
}

// withHoles keeps 1,000 of the first 1,031 rows, as a real server was seen to. So a client
// that reads on from the newest row of a full answer loses some.
func withHoles(rows []*mattermostPost) []*mattermostPost {
	const most, holes = 1000, 31
	rows = rows[:min(len(rows), most+holes)]
	for len(rows) > most {
		at := (len(rows) - most) * (most / (holes + 1))
		rows = slices.Delete(rows, at, at+1)
	}
	return rows
}
