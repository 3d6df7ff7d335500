package check

import (
	"maps"
	"slices"
	"strings"

	"aerie/internal/change"
)

// Repeat names the note that a memory says something again.
const Repeat = "repeat"

// Repeats notes a new line of a memory that has nearly the same words as one that was there, and stays.
func Repeats(f change.FileChange) []change.Finding {
	const fewestWords, mostNew, mostCompared = 3, 50, 200_000
	fresh := map[int]string{}
	for number, line := range addedLines(f) {
		if len(fresh) < mostNew {
			fresh[number] = line
		}
	}
	had := map[string]int{}
	for _, line := range joinedLines(f.Before.Text) {
		had[line]++
	}
	var kept []string
	for number, line := range joinedLines(f.After.Text) {
		if left, old := had[line]; left > 0 {
			kept, had[line] = append(kept, line), left-1
		} else if old && len(fresh) < mostNew { // It is there once more, letter for letter.
			fresh[number] = line
		}
	}
	if len(fresh) == 0 || len(fresh)*len(kept) > mostCompared {
		return nil
	}
	keptWords := make([]map[string]int, len(kept))
	for i, line := range kept {
		keptWords[i] = meaningfulWords(line)
	}
	for _, number := range slices.Sorted(maps.Keys(fresh)) {
		words := meaningfulWords(fresh[number])
		if len(words) < fewestWords || strings.HasPrefix(fresh[number], "#") {
			continue
		}
		if i := slices.IndexFunc(keptWords, func(old map[string]int) bool { return saysNoMore(words, old) }); i >= 0 {
			return one(change.LevelNote, Repeat, "%s says again what it had: %s, after %s", f.Path.Name, quote(fresh[number]), quote(kept[i]))
		}
	}
	return nil
}

// meaningfulWords leaves out the time that a note starts with, the commonest small words, and the s that ends a word.
func meaningfulWords(line string) map[string]int {
	words := map[string]int{}
	for word := range countWords(strings.TrimLeft(line, "-*+[]()0123456789:./ ")) {
		if !slices.Contains([]string{"a", "an", "the", "is", "are", "to", "of", "in", "at", "on", "and", "that", "s", "her", "his", "their", "user", "owner", "always", "also"}, word) {
			words[strings.TrimSuffix(word, "s")]++
		}
	}
	return words
}

// saysNoMore reports whether an old line has every word of a new one, and is not much longer. One new word may be the news.
func saysNoMore(fresh, old map[string]int) bool {
	for word := range fresh {
		if old[word] == 0 {
			return false
		}
	}
	return 2*len(fresh) > len(old) && fresh["not"]+fresh["never"]+fresh["t"] == old["not"]+old["never"]+old["t"]
}
