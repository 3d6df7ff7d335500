package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/skill"
)

// When more than maxSeparateCards files change together, they share one card.
const maxSeparateCards = 5

// batch is the files of one proposal.
type batch struct {
	batchKey
	names []string
	found []sighting
	size  int
	// replaces is the pending card that it brings up to date.
	replaces change.Proposal
}

type batchKey struct {
	lock, root string
	how        change.Watch
	// contested is true if the files have been put back so often that they now stay on disk.
	contested bool
	// byGit says that git wrote its files, so that they stay as they are and share a card.
	byGit  bool
	author Author
	// conversation keeps apart what two conversations have written, so that each can be taken back.
	conversation int64
	// lostLink is the symlink that stood above its files. They share a card, since one no brings them all back.
	lostLink string
	card     int64
}

// judge decides for each settled file whether it needs a card, a notice, more time or nothing.
func (w *Watcher) judge(ctx context.Context, names []string) (failures error) {
	var batches []*batch
	var unshown []unshowable
	var fresh []sighting
	lockedFolders := map[string]bool{}
	for i := 0; i < len(names); i++ {
		name := names[i]
		f := w.files[name]
		if f.target == name && lockedFolders[filepath.Dir(name)] {
			f.retry = w.Now().Add(settle / 2)
			continue
		}
		s, err := w.inspect(ctx, name)
		if s.Locked && s.Path.File == name {
			lockedFolders[filepath.Dir(name)] = true
		}
		names = w.include(names, s.Behind)
		waiting := s.Last.Observed && s.Last.State == change.Pending
		if answered(s.Last) && s.Last.ID == f.card {
			f.unanswered = 0
		}
		switch {
		case change.Actionable(err):
			unshown, err = append(unshown, unshowable{name, err.Error() + ". Rename or remove it."}), nil
		case err != nil:
		case s.Busy || ((s.Differs || s.Unfit != "") && w.gitIsWriting(name)):
			f.retry = w.Now().Add(settle / 2)
			continue
		case s.Unfit != "" || w.passesOver(name, s):
			if !w.passesOver(name, s) && (s.Displaces || !f.preexisting) { // a picture that was there all along is no news
				unshown = append(unshown, unshowable{name, s.Unfit + ". " + w.displace(ctx, name, s)})
			}
			if s.Last.Observed && (waiting || s.Last.State == change.Stale) { // its card can no longer be answered
				s.Watch = change.WatchNotify
				batches = f.join(batches, s, true, false, Unknown, 0)
				continue
			}
		case (s.Differs || waiting) && w.hasWatchedLink(ctx, name):
		case s.Offered, s.Shown && (waiting || (f.preexisting && leftInPlace(s.Last))):
		case waiting:
			batches = f.join(batches, s, true, false, Unknown, 0)
			continue
		case s.Differs:
			fresh = append(fresh, s)
			continue
		}
		failures = errors.Join(failures, w.judged(name, err))
	}
	failures = errors.Join(failures, w.report(ctx, unshown))
	var files []string
	for _, s := range fresh {
		files = append(files, s.Path.File)
	}
	byGit, authors, cards := w.writtenByGit(ctx, files), w.authors(fresh), w.skillCards(ctx, fresh)
	for _, s := range fresh {
		card, joins := cards[s.name]
		if joins {
			s.Last = card
		}
		batches = w.files[s.name].join(batches, s, joins, byGit[s.Path.File], authors[s.Path.File], w.writer(s.Path.File))
	}
	for _, b := range batches {
		failures = errors.Join(failures, w.ask(ctx, b))
	}
	return failures
}

// include adds files that no search can find to those that are being judged.
func (w *Watcher) include(names, more []string) []string {
	for _, name := range more {
		if w.files[name] == nil {
			w.files[name] = &file{preexisting: true}
			w.files[name].update(name, w.Now())
			names = append(names, name)
		}
	}
	return names
}

// passesOver reports whether a name is left from a folder that stood in place of a symlink. Now that
// the link is back, the name leads to a file that no search reaches by it.
func (w *Watcher) passesOver(name string, s sighting) bool {
	return s.NewBehindLink && !slices.ContainsFunc(w.searches, func(s *search) bool { return s.saw(name) || s.saw(filepath.Dir(name)) })
}

// hasWatchedLink reports whether a file's changes get their card by way of a symlink that leads to it.
// That name is the better one, since the checks know a file by the place in which its agent finds it.
func (w *Watcher) hasWatchedLink(ctx context.Context, name string) bool {
	for other, f := range w.files {
		if other == name || f.target != name {
			continue
		}
		if s, err := w.inspect(ctx, other); err == nil && s.Unfit == "" {
			return true
		}
	}
	return false
}

// ask files a batch as one card or as one for each file, or holds it until its stream has ended.
func (w *Watcher) ask(ctx context.Context, b *batch) (failures error) {
	if b.card != 0 || b.author == Owner {
		return w.propose(ctx, *b)
	}
	s := w.streamOf(ctx, b)
	late := s.add(b.names, w.Now())
	if late && w.hold(s, b.names) {
		return nil
	}
	if late || b.byGit || b.lostLink != "" || len(b.names) > maxSeparateCards {
		failures = w.propose(ctx, *b)
	} else {
		for _, names := range w.belongingTogether(b.found) {
			failures = errors.Join(failures, w.propose(ctx, batch{batchKey: b.batchKey, names: names}))
		}
	}
	s.card = w.files[b.names[len(b.names)-1]].card
	return failures
}

// belongingTogether parts a few files into cards. The two ends of a move share one, and so do the
// files of a skill, or of any folder that came or went whole.
func (w *Watcher) belongingTogether(found []sighting) (cards [][]string) {
	cardOf := map[string]int{}
	for _, s := range found {
		keys := []string{w.wholeFolder(s, found), cmp.Or(skill.Folder(w.Gate.Roots(), s.Path.File), s.name)}
		if slices.ContainsFunc(found, func(other sighting) bool {
			return s.blob == other.blob && s.Action != other.Action && s.Action != change.Modify && other.Action != change.Modify
		}) {
			keys = append(keys, s.blob)
		}
		i := len(cards)
		for _, key := range keys {
			if known, ok := cardOf[key]; ok {
				i = known
			}
		}
		if i == len(cards) {
			cards = append(cards, nil)
		}
		for _, key := range keys {
			cardOf[key] = i
		}
		cards[i] = append(cards[i], s.name)
	}
	return cards
}

// wholeFolder returns the outermost folder that came or went with a file, or else the file's own name.
func (w *Watcher) wholeFolder(s sighting, found []sighting) string {
	root, _ := change.RootOf(w.Gate.Roots(), s.name)
	whole := s.name
	for dir := filepath.Dir(s.name); s.Action != change.Modify && len(dir) > len(root.Dir)+1; dir = filepath.Dir(dir) {
		for name, f := range w.files {
			with := slices.ContainsFunc(found, func(other sighting) bool { return other.name == name && other.Action == s.Action })
			if strings.HasPrefix(name, dir+"/") && !with && f.stamp != (stamp{}) {
				return whole
			}
		}
		whole = dir
	}
	return whole
}

// leftInPlace reports whether an observed proposal ended with its edit on disk, unapproved.
func leftInPlace(p change.Proposal) bool {
	return p.State == change.Expired || p.State == change.Failed
}

// judged marks a file as dealt with, or schedules another try if err is set.
func (w *Watcher) judged(name string, err error) error {
	f := w.files[name]
	if err != nil {
		f.retry = w.Now().Add(5 * time.Second)
		return fmt.Errorf("%s: %w", name, err)
	}
	f.since = time.Time{}
	return nil
}

// join adds the file to a batch of its kind that has room, or to a new one.
func (f *file) join(batches []*batch, s sighting, waiting, byGit bool, author Author, conversation int64) []*batch {
	root, _, _ := strings.Cut(s.Path.Name, ":")
	key := batchKey{lock: s.Lock, root: root, how: s.Watch}
	if waiting {
		key.card = s.Last.ID
	} else {
		key.lostLink, key.author, key.conversation = s.LostLink, author, conversation
	}
	switch {
	case key.author == Owner:
		key.how = change.WatchRecord
	case byGit && s.Watch != change.WatchRecord:
		key.how, key.byGit = change.WatchNotify, true
	case s.Watch == change.WatchRevert && (waiting || f.unanswered >= maxReverts):
		key.how, key.contested = change.WatchNotify, true
	}
	i := slices.IndexFunc(batches, func(b *batch) bool {
		return b.batchKey == key && (waiting || (len(b.names) < change.MaxFiles && b.size+s.Size <= change.MaxProposalBytes/2))
	})
	if i < 0 {
		i, batches = len(batches), append(batches, &batch{batchKey: key})
	}
	b := batches[i]
	if b.names, b.found, b.size = append(b.names, s.name), append(b.found, s), b.size+s.Size; waiting {
		b.replaces = s.Last
	}
	return batches
}

// propose files a batch as one proposal.
func (w *Watcher) propose(ctx context.Context, b batch) (failures error) {
	paths := slices.Clone(b.names)
	for _, path := range b.replaces.Paths {
		paths = append(paths, path.Asked())
	}
	slices.Sort(paths)
	if paths = slices.Compact(paths); b.card != 0 { // a new card has only files that were just found fit
		paths = slices.DeleteFunc(paths, func(path string) bool {
			s, err := w.inspect(ctx, path)
			if err != nil {
				return false // Observe will report it.
			}
			return s.Unfit != "" || w.passesOver(path, s)
		})
	}
	req := change.Request{Outside: b.how, Replaces: b.card, Reason: "This was changed outside Aerie, and was left on disk for you to decide."}
	if req.Title = fmt.Sprintf("outside edits to %d files", len(paths)); len(paths) == 1 {
		req.Title = text.Clip("outside edit to "+filepath.Base(paths[0]), change.MaxTitle)
	}
	req.Untitled = b.how == change.WatchRecord || w.isOneSkill(paths)
	switch {
	case b.author == Owner:
		req.Origin.Actor, req.Reason = change.OwnerByHand, "You changed this outside Aerie. The guard would have refused it to an agent."
	case b.how == change.WatchRevert:
		req.Reason = "This was changed outside Aerie, which has put back what was there."
	case b.how == change.WatchRecord:
		req.Reason = "This was written outside Aerie, which keeps each version of it."
	case b.byGit:
		req.Reason = "Git has changed this, as in a checkout, a pull or a stash. It was left on disk, and is not approved until you say so."
	case b.contested:
		req.Reason = "Something keeps rewriting this, so Aerie has stopped putting it back, and left it on disk for you to decide."
	}
	if b.author == MaybeUnguardedAgent {
		req.Reason += " If it was you: starting the agent guarded, with aerie guard, ends these questions."
	}
	for _, path := range paths {
		req.Changes = append(req.Changes, change.FileChange{Path: change.Path{File: path}})
	}
	p, err := w.Gate.Observe(ctx, b.lock, req)
	for _, name := range b.names {
		f := w.files[name]
		if p.ID != 0 {
			f.card = p.ID
		}
		if p.ID != 0 && !b.byGit { // switching branches is no fight
			f.unanswered++
		}
		failures = errors.Join(failures, w.judged(name, err))
	}
	return failures
}
