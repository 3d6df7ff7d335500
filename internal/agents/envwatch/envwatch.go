// Package envwatch tells the owner when an agent's .env changes. Such a file is hidden, so no card can
// show it, and yet one line there can switch the agent's approvals off. A notice has only the names of the
// variables, and what is remembered of a value is a keyed hash. Start reading at Watcher.Look.
package envwatch

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/feature"
)

// Watcher compares each governed agent's .env files with how it last reported them.
type Watcher struct {
	feature.Core
	Notify func(context.Context, change.Notice) error

	mu sync.Mutex
	// last has each file's hashes at the previous look.
	last   map[string]hashes
	stored *state
}

// hashes has that of each variable's value, by its name. The empty name stands for the lines that set nothing.
type hashes map[string]string

// state is env-keys.json in the home, by which a change is found that was made while Aerie was down.
type state struct {
	Key   string            `json:"key"`
	Files map[string]hashes `json:"files"`
	// Reports counts the notices, so that a change which is made, undone and made again is told each time.
	Reports int `json:"reports"`
}

func (w *Watcher) stateFile() string { return w.Home.Path("env-keys.json") }

// Look reports each file that has changed, once it has been the same for two looks.
func (w *Watcher) Look(ctx context.Context) (failures error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stored == nil {
		w.last, w.stored = map[string]hashes{}, &state{Key: rand.Text(), Files: map[string]hashes{}}
		written, _ := os.ReadFile(w.stateFile()) // Without it, each file is seen for the first time.
		_ = json.Unmarshal(written, w.stored)
	}
	for _, agent := range known.Agents {
		place, isRoot := agent.Find(w.Settings().Roots, w.Environ)
		if !isRoot {
			continue
		}
		for _, home := range agent.Homes(place) {
			for _, name := range agent.EnvFiles {
				failures = errors.Join(failures, w.lookAt(ctx, agent, filepath.Join(home.Dir, name)))
			}
		}
	}
	return failures
}

func (w *Watcher) lookAt(ctx context.Context, agent *known.Agent, file string) error {
	values, rest := known.ReadVariables(file)
	now := hashes{}
	for name, value := range values {
		now[name] = w.hash(value)
	}
	if rest != "" {
		now[""] = w.hash(rest)
	}
	before, seen := w.stored.Files[file]
	settled := maps.Equal(w.last[file], now)
	if w.last[file] = now; seen && (!settled || maps.Equal(before, now)) {
		return nil
	}
	next := state{Key: w.stored.Key, Files: maps.Clone(w.stored.Files), Reports: w.stored.Reports}
	next.Files[file] = now
	if changes, off := compare(agent, before, now, values, seen); len(changes)+len(off) > 0 {
		next.Reports++
		if err := w.report(ctx, change.NameIn(w.Gate.Roots(), file), w.hash(fmt.Sprint(next.Reports, file, now)), changes, off); err != nil {
			return err
		}
	}
	encoded, _ := json.Marshal(next) // It holds only texts and a number.
	w.stored = &next
	return w.Home.Publish(w.stateFile(), string(encoded), 0o600)
}

func (w *Watcher) hash(value string) string {
	mac := hmac.New(sha256.New, []byte(w.stored.Key))
	mac.Write([]byte(value))
	return hex.EncodeToString(mac.Sum(nil))
}

// plainName matches a name that cannot be a line of a key that has lost its quotes, such as one in base64.
var plainName = text.LazyRegexp(`^(?:[A-Z_][A-Z0-9_]{0,63}|[a-z_]{1,40})$`)

// compare says which variables have changed, and which of those switch a safeguard off. Of a file that
// has not been seen before, it tells only what is plainly off.
func compare(agent *known.Agent, before, now hashes, values map[string]string, seen bool) (changes, off []string) {
	all := maps.Clone(now)
	maps.Copy(all, before)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if before[name] == now[name] {
			continue
		}
		shown, verb := text.Mask(name), "changed"
		if !plainName().MatchString(name) {
			shown = "a line with no plain name"
		}
		if before[name] == "" {
			verb = "added"
		} else if now[name] == "" {
			verb = "removed"
		}
		if seen {
			changes = append(changes, shown+": "+verb)
		}
		value := strings.ToLower(strings.TrimSpace(values[name]))
		for _, v := range agent.Safeguards().Variables {
			named, _ := path.Match(v.Name, strings.ToUpper(name)) // The patterns are well formed.
			if named && (slices.Contains(v.Values, value) || (v.Values == nil && seen && value != "")) && (!v.Usual || before[name] != "") {
				off = append(off, fmt.Sprintf("With %s's %s as it is now, %s.", agent.Title, shown, v.Off))
			}
		}
	}
	return slices.Compact(changes), off
}

func (w *Watcher) report(ctx context.Context, name, key string, changes, off []string) error {
	notice := change.Notice{Key: "env " + key, Subject: "watched files", Text: name + " was changed outside Aerie."}
	if len(off) > 0 {
		notice.Topic = change.Failures
		notice.Text = text.Line(fmt.Sprintf("%s switches a safeguard off. %s If that was not you, edit the file and restart the agent.", name, strings.Join(off, " ")), 1500)
	}
	list := text.Clip(strings.Join(changes, "\n"), 4000)
	if list != "" {
		notice.Sections = []change.Section{{Title: "Its variables, whose values are never shown", Body: list}}
	}
	if err := w.Notify(ctx, notice); err != nil {
		return err
	}
	return w.Gate.Note(ctx, change.Event{Type: change.EventInvalid, Actor: change.Watcher, Detail: strings.TrimSpace(notice.Text + "\n" + list)})
}
