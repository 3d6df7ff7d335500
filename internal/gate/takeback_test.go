package gate_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

const list, listFile = "os:prompts/allow.txt", "os/prompts/allow.txt"

func TestUndoAndRewindFindALineThatWasSorted(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write(listFile, "alpha\ncharlie\ndelta\n")
	p := w.Apply(gatetest.Append(list, "bravo"))
	w.Write(listFile, "alpha\nbravo\ncharlie\ndelta\n")
	assert.Contains(t, w.Rewind("1").Diff, "\n-bravo\n")

	t.Log("and so does an undo that waits while it is moved again")
	undo := w.Decide("undo", p.ID)
	w.Write(listFile, "delta\ncharlie\nalpha\nbravo\n")
	w.Confirm(w.Get(w.Decide("approve", undo.ID).SupersededBy))
	assert.Equal(t, w.Read(listFile), "delta\ncharlie\nalpha\n")
}

func TestAnUndoSaysWhereItCannotBeSure(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write(listFile, "allow:\n- alpha\ndeny:\n- yankee\n- zulu\n")
	p := w.Apply(gatetest.Replace(list, "alpha\n", "alpha\n- bravo\n"))
	for byHand, says := range map[string]string{
		"allow:\n- alpha\ndeny:\n- yankee\n- zulu\n- bravo\n":          "cannot be sure",
		"allow:\n- bravo\n- alpha\n- bravo\ndeny:\n- yankee\n- zulu\n": "that copy stays",
	} {
		w.Write(listFile, byHand)
		undo := w.Decide("undo", p.ID)
		assert.Equal(t, fmt.Sprint(undo.State, " ", undo.Tier, " ", undo.Paths[0].Removed), "pending approval 1")
		assert.Contains(t, card(undo), says)
		w.Decide("reject", undo.ID)
	}
}

func TestAnUndoGoesToTheFileThatWasChanged(t *testing.T) {
	w := gatetest.Started(t, "")
	point := func(link, to string) {
		_ = os.Remove(w.Path("os/prompts/" + link))
		w.Must(os.Symlink(to, w.Path("os/prompts/"+link)))
	}
	w.Write("os/prompts/a.md", "one\n")
	w.Write("os/prompts/b.md", "one\ntwo\n")
	point("link.md", "a.md")
	p := w.Apply(gatetest.Append("os:prompts/link.md", "two"))
	rejected := w.Decide("reject", w.Rewind("1").ID)
	point("link.md", "b.md")
	for _, r := range []gatetest.Result{w.Rewind("1"), w.Decide("retry", rejected.ID)} {
		assert.Equal(t, r.Paths[0].Name, "os:prompts/a.md")
	}

	point("a.md", "b.md")
	w.Expect(w.Decide("undo", p.ID), change.ErrConflict, change.Applied, "no longer the file that was changed")
	w.Must(os.Remove(w.Path("os/prompts/a.md")))
	w.Write("os/prompts/a.md", "one\ntwo\n")
	w.Expect(w.Decide("undo", p.ID), nil, change.Applied)
	assert.Equal(t, w.Read("os/prompts/a.md")+w.Read("os/prompts/b.md"), "one\none\ntwo\n")
}

func TestARetryAfterAConflictTouchesOnlyItsOwnLines(t *testing.T) {
	w := gatetest.Started(t, "")
	whole, part := w.Propose(gatetest.Put(brief, briefWith("five", "5"))), w.Propose(gatetest.Replace(brief, "five", "V"))
	w.Write(gatetest.BriefFile, briefWith("five", "half ten", "one", "1", "nine", "9"))
	for _, p := range []gatetest.Result{whole, part} {
		w.Expect(w.Decide("approve", p.ID), change.ErrConflict, change.Stale)
	}
	again, err := w.Gate.RetryOverEdits(t.Context(), part.ID, change.Decision{By: change.Actor{ID: "owner", Owner: true}}, change.Origin{})
	w.Must(err)
	assert.Equal(t, fmt.Sprint(again.Paths[0].Added, again.Paths[0].Removed), "1 1")
	assert.Contains(t, card(w.Confirm(w.Decide("retry", whole.ID))), "in the same lines")
	assert.Equal(t, w.Read(gatetest.BriefFile), briefWith("five", "5", "one", "1", "nine", "9"))
}

// listHistory adds words to a list, rearranges it by hand, and takes changes back, all at random.
type listHistory struct {
	*gatetest.World
	*rand.Rand
	// added has the word that each proposal added, and ids those proposals in order.
	added map[int64]string
	ids   []int64
	// copied has the words of which a copy was made by hand.
	copied map[string]bool
	claims int
}

func (h *listHistory) words() []string { return strings.Fields(h.Read(listFile)) }

func (h *listHistory) editByHand() {
	words := h.words()
	from, to := h.IntN(len(words)), h.IntN(len(words))
	switch word := words[from]; h.IntN(5) {
	case 0:
		slices.Sort(words)
	case 1:
		h.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	case 2:
		words, h.copied[word] = slices.Insert(words, to, word), true
	case 3:
		words = slices.Insert(words, to, fmt.Sprint("hand", h.Uint32()))
	default:
		words = slices.Insert(slices.Delete(words, from, from+1), to, word)
	}
	h.Write(listFile, strings.Join(words, "\n")+"\n")
}

// holdTo checks an undo or a rewind that is to take out some words against what it says.
func (h *listHistory) holdTo(r gatetest.Result, before, takesOut []string) {
	if r.Err != nil && !errors.Is(r.Err, change.ErrNoChange) && !strings.Contains(r.Err.Error(), "nothing of") {
		h.T.Fatal(r.Err)
	}
	if r.Err == nil && r.State == change.Pending {
		h.Confirm(r)
	}
	said, after := fmt.Sprint(r.Err, card(r)), h.words()
	for _, word := range slices.Concat(before, after) {
		switch was, is := slices.Contains(before, word), slices.Contains(after, word); {
		case slices.Contains(takesOut, word) && is && (!h.copied[word] || !strings.Contains(said, "stay")):
			h.T.Fatalf("%s is still in %v, which was %v, and Aerie says: %s", word, after, before, said)
		case !slices.Contains(takesOut, word) && was != is && !strings.Contains(said, "warning"):
			h.T.Fatalf("%v became %v, though only %v were to go, and Aerie says: %s", before, after, takesOut, said)
		}
	}
	h.claims++
}

func (h *listHistory) step() {
	before := h.words()
	switch kind := h.IntN(10); {
	case kind < 3 || len(h.ids) == 0:
		word := fmt.Sprint("word", h.Uint32())
		p := h.Confirm(h.Propose(gatetest.Append(list, word)))
		h.added[p.ID], h.ids = word, append(h.ids, p.ID)
	case kind < 7:
		h.editByHand()
	case kind < 9:
		if id := h.ids[h.IntN(len(h.ids))]; h.Get(id).UndoneBy == 0 {
			h.holdTo(h.Decide("undo", id), before, []string{h.added[id]})
		}
	default:
		// It goes back no further than the last undo, which it would bring back in force.
		first := len(h.ids) - 1
		for first > 0 && h.ids[first-1] == h.ids[first]-1 && h.IntN(3) > 0 {
			first--
		}
		if h.All()[0].ID == h.ids[len(h.ids)-1] {
			var words []string
			for _, id := range h.ids[first:] {
				words = append(words, h.added[id])
			}
			h.holdTo(h.Rewind(fmt.Sprint(h.ids[first])), before, words)
		}
	}
}

func TestEachClaimOfAnUndoAgreesWithTheFile(t *testing.T) {
	assert.Slow(t)
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := gatetest.Started(t, "")
			w.Write("os/.gitignore", "allow.txt\n") // Git has no part in this, and would take most of the time.
			w.Write(listFile, "mike\nalpha\nzulu\n")
			h := listHistory{World: w, Rand: rand.New(rand.NewPCG(seed, 26)), added: map[int64]string{}, copied: map[string]bool{}}
			for h.claims < 15 {
				h.step()
			}
		})
	}
}
