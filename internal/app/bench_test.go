//go:build bench

package app_test

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func posting(req *http.Request) bool {
	return req.Method == http.MethodPost && (strings.HasSuffix(req.URL.Path, "/messages") || strings.HasSuffix(req.URL.Path, "/posts"))
}

// benchWorld runs the built program on a private Postgres, with every fsync in place.
func benchWorld(t *testing.T, files int, more string) (*apptest.World, *os.Process) {
	w := apptest.New(t)
	w.Database = ""
	w.Configure(more)
	for i := 2; i < files; i++ {
		w.Write(fmt.Sprintf("os/notes/%02d/%d.md", i%50, i), strings.Repeat(fmt.Sprintln("line", i), 40))
	}
	// Git reads again each file that is as young as the index, which no real repository is.
	w.Run("find", ".", "-name", ".git", "-prune", "-o", "-type", "f", "-exec", "touch", "-t", "202001010000", "{}", "+")
	w.Git("add", ".")
	w.Git("commit", "-qm", "notes", "--allow-empty")
	w.Git("gc", "--quiet")
	process, _ := w.Spawn("../../.build/aerie")
	return w, process
}

// privateURL finds the private server of a running world.
func privateURL(w *apptest.World) string {
	socket := strings.Split(w.Read("home/postgres/data/postmaster.pid"), "\n")[4]
	return "postgres://aerie:" + w.Read("home/postgres/password") + "@/personal_os?host=" + socket
}

type timings []time.Duration

// time runs work once the background work of the step before has died down.
func (ts *timings) time(work func()) {
	time.Sleep(40 * time.Millisecond)
	began := time.Now()
	work()
	*ts = append(*ts, time.Since(began))
}

func (ts timings) ms(percentile int) float64 {
	return float64(slices.Sorted(slices.Values(ts))[(len(ts)-1)*percentile/100]) / float64(time.Millisecond)
}

func figure(t *testing.T, what string, got, most float64, detail string) {
	fmt.Printf("%-46s %7.2f  (at most %g)  %s\n", what, got, most, detail)
	if got > most {
		t.Errorf("%s is past its target", what)
	}
}

func ratio(t *testing.T, what string, got, baseline timings, most float64) {
	figure(t, what, got.ms(50)/baseline.ms(50), most, fmt.Sprintf("medians of %d: %.2f ms against %.2f ms", len(got), got.ms(50), baseline.ms(50)))
}

func TestBenchApproval(t *testing.T) {
	for _, c := range []struct {
		files int
		most  float64
	}{{50, 2.4}, {5000, 1.9}} {
		t.Run(fmt.Sprint(c.files), func(t *testing.T) {
			w, _ := benchWorld(t, c.files, "")
			var byAerie, byHand timings
			for i := range 100 {
				p := w.Propose(gatetest.Append(gatetest.BriefPath, fmt.Sprint("proposed ", i)))
				byAerie.time(func() { w.Expect(w.Decide("approve", p.ID), 200, change.Applied) })
				w.Write(gatetest.BriefFile, w.Read(gatetest.BriefFile)+"by hand\n")
				byHand.time(func() {
					w.Git("add", "prompts/brief.md")
					w.Git("commit", "-qm", "by hand")
				})
			}
			ratio(t, fmt.Sprintf("approval / git by hand, %d files", c.files), byAerie, byHand, c.most)
		})
	}
}

func TestBenchHistory(t *testing.T) {
	fresh, _ := benchWorld(t, 50, "")
	old, _ := benchWorld(t, 50, "")
	pgtest.Exec(t, privateURL(old), pastProposals(100_000, "applied"),
		"INSERT INTO aerie.proposal_bodies SELECT id, diff::bytea, diff::bytea, diff::bytea FROM aerie.proposals",
		`INSERT INTO aerie.file_changes SELECT p.id, 0, 'governed', '@' || places.id || '/prompts/brief.md', '', '', NULL, '', NULL, '', 0
		 FROM aerie.proposals p, aerie.places WHERE dir = '`+old.Path("os")+"'",
		`INSERT INTO aerie.events SELECT n, now(), 'applied', (n + 2) / 3, 'owner', 'a change', md5(n::text), md5(n::text), md5(n::text) FROM generate_series(1, 300000) n`,
		`INSERT INTO aerie.chat_outbox (transport, key, card_of, card_state, thread, reply_to, follows, subject, state, waiting, created_at)
		 SELECT 'terminal', 'card ' || id, id, 'applied', '', '', 0, title, 'sent', false, now() FROM aerie.proposals`,
		"INSERT INTO aerie.chat_posts (outbox_id, transport, text, file_name, state, thread, position) SELECT id, 'terminal', repeat(key, 20), '', 'sent', 'terminal', id FROM aerie.chat_outbox",
		"VACUUM ANALYZE", "CHECKPOINT")
	var propose, approve, list, waiting [2]timings
	// The first rounds fill a page, so that both lists have as much to send.
	const warmUp = 50
	for round := range warmUp + 150 {
		for i, w := range []*apptest.World{fresh, old} {
			if round < warmUp {
				w.Apply(gatetest.Append(gatetest.BriefPath, fmt.Sprint("line ", round)))
				continue
			}
			var p apptest.Reply
			propose[i].time(func() { p = w.Propose(gatetest.Append(gatetest.BriefPath, fmt.Sprint("line ", round))) })
			waiting[i].time(func() { assert.Equal(t, w.Call("owner", "GET", "/v1/proposals?state=pending", "").Status, 200) })
			approve[i].time(func() { w.Expect(w.Decide("approve", p.ID), 200, change.Applied) })
			list[i].time(func() { assert.Equal(t, w.Call("owner", "GET", "/v1/proposals", "").Status, 200) })
		}
	}
	ratio(t, "proposing, 100,000 past / none", propose[1], propose[0], 1.2)
	ratio(t, "approving, 100,000 past / none", approve[1], approve[0], 1.2)
	ratio(t, "listing, 100,000 past / none", list[1], list[0], 1.2)
	ratio(t, "listing the pending, 100,000 past / none", waiting[1], waiting[0], 1.2)
}

func TestBenchAnswer(t *testing.T) {
	z, m := chattest.NewZulip(t), chattest.NewMattermost(t)
	for _, c := range []struct {
		name, settings string
		network        *chattest.Network
		owner          chattest.User
	}{{"Zulip", z.Settings(), z.Network, z.As(chattest.ZulipOwner)}, {"Mattermost", m.Settings(), m.Network, m.As(chattest.MattermostOwner)}} {
		t.Run(c.name, func(t *testing.T) {
			w, _ := benchWorld(t, 50, "chat:\n"+c.settings)
			w.Connected()
			r := &apptest.Room{World: w, Owner: c.owner}
			var answers timings
			for i := range 100 {
				id, card := r.Posted(gatetest.Append(gatetest.BriefPath, fmt.Sprint("line ", i)))
				answered := make(chan struct{}, 1)
				c.network.Faults(func(req *http.Request) chattest.Fault {
					if posting(req) {
						answered <- struct{}{}
					}
					return chattest.None
				})
				answers.time(func() {
					c.owner.Say(card.Thread, "go")
					<-answered
				})
				c.network.Faults(nil)
				r.Hears(fmt.Sprintf("#%d applied", id))
			}
			figure(t, "ms from go to its answer, p95, "+c.name, answers.ms(95), 250, fmt.Sprintf("of %d; the median is %.2f ms", len(answers), answers.ms(50)))
		})
	}
}

func TestBenchPress(t *testing.T) {
	g := chattest.NewTelegram(t)
	w, _ := benchWorld(t, 50, "chat:\n"+g.Settings())
	w.Connected()
	owner := g.As(chattest.TelegramOwner)
	r := &apptest.Room{World: w, Owner: owner}
	var answers timings
	for i := range 100 {
		id, card := r.Posted(gatetest.Append(gatetest.BriefPath, fmt.Sprint("line ", i)))
		answered := make(chan struct{}, 1)
		g.Faults(func(req *http.Request) chattest.Fault {
			if strings.HasSuffix(req.URL.Path, "/sendMessage") {
				answered <- struct{}{}
			}
			return chattest.None
		})
		answers.time(func() {
			owner.Press(card, g.Face(card).Data["Apply"])
			<-answered
		})
		g.Faults(nil)
		r.Hears(fmt.Sprintf("#%d applied", id))
	}
	figure(t, "ms from a press to its answer, p95, Telegram", answers.ms(95), 250, fmt.Sprintf("of %d; the median is %.2f ms", len(answers), answers.ms(50)))
}

func TestBenchRehearsal(t *testing.T) {
	w, _ := benchWorld(t, 50, "")
	w.Database = privateURL(w)
	w.AsSQLRole("CREATE TABLE notes (id serial PRIMARY KEY, body text, at timestamptz DEFAULT now())",
		"INSERT INTO notes (body) SELECT repeat(md5(n::text), 3) FROM generate_series(1, 100000) n", "ANALYZE notes")
	var rehearsal, plain timings
	for i := range 7 {
		rehearsal.time(func() { w.Expect(w.OfferSQL(fmt.Sprintf("ALTER TABLE notes ADD a%d int", i), ""), 201, change.Pending) })
		pgtest.Exec(t, w.Database, "CREATE DATABASE plain")
		plain.time(func() {
			w.Run("sh", "-c", `pg_dump -t public.notes "$1" | psql -q -v ON_ERROR_STOP=1 "$2"`, "sh", w.Database, strings.Replace(w.Database, "/personal_os", "/plain", 1))
		})
		pgtest.Exec(t, w.Database, "DROP DATABASE plain")
	}
	figure(t, "ms for a rehearsal on 100,000 rows", rehearsal.ms(50), math.Round(3*plain.ms(50)+2000), fmt.Sprintf("medians of %d; pg_dump | psql takes %.0f ms", len(plain), plain.ms(50)))
}

func TestBenchBinarySize(t *testing.T) {
	info, err := os.Stat("../../.build/aerie")
	if err != nil {
		t.Fatal(err)
	}
	figure(t, "MB for the program", float64(info.Size())/1e6, 50, "as make build leaves it")
}
