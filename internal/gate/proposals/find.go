package proposals

import (
	"cmp"
	"context"
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/history"
	"aerie/internal/gate/store"
)

const longestSearch = 1000

// finder walks the events that pass one filter. Postgres picks the proposals that may pass, and
// only as many of those are read as the caller has use for.
type finder struct {
	*Reader
	// all says that the filter has neither a path nor words.
	all bool
	// page has the candidates, in order.
	page  store.ProposalEventsBeforeParams
	words []*regexp.Regexp
	// said has the candidates that were read, and whether each has the words.
	said map[int64]bool
}

func (r *Reader) newFinder(ctx context.Context, filter EventFilter) (_ *finder, err error) {
	f := &finder{Reader: r, said: map[int64]bool{}}
	f.page.Before = cmp.Or(filter.Before, math.MaxInt64)
	if filter.Since != (history.When{}) {
		if f.page.Since, err = r.SeqAt(ctx, filter.Since); err != nil {
			return nil, err
		}
	}
	patterns, err := searchPatterns(filter.Search)
	if err != nil {
		return nil, err
	}
	for _, pattern := range patterns {
		f.words = append(f.words, regexp.MustCompile(pattern))
	}
	if f.all = filter.Path == "" && len(patterns) == 0; f.all {
		return f, nil
	}
	if filter.Path == "" {
		f.page.Patterns = patterns
	}
	f.page.Ids, err = r.candidates(ctx, filter.Path, patterns)
	return f, err
}

// searchPatterns returns a pattern for each word, which Go and Postgres read alike. It lists each
// letter's cases, since which letters Postgres folds depends on the database's locale.
func searchPatterns(search string) (patterns []string, _ error) {
	if change.CheckEncoding("", search) != nil {
		return nil, change.Errorf(change.ErrInvalid, "the text to search for is not UTF-8 text").Hintf("type it again")
	}
	if utf8.RuneCountInString(search) > longestSearch {
		return nil, change.Errorf(change.ErrTooLarge, "the text to search for is longer than the limit of %d characters", longestSearch).Hintf("give a few of its words")
	}
	for word := range strings.FieldsSeq(search) {
		var pattern strings.Builder
		for _, letter := range word {
			cases := []rune{letter}
			for other := unicode.SimpleFold(letter); other != letter; other = unicode.SimpleFold(other) {
				cases = append(cases, other)
			}
			if len(cases) == 1 {
				pattern.WriteString(regexp.QuoteMeta(string(cases)))
			} else {
				pattern.WriteString("[" + string(cases) + "]")
			}
		}
		patterns = append(patterns, pattern.String())
	}
	return patterns, nil
}

// candidates returns the proposals that are on a path and may match the patterns, in order.
func (r *Reader) candidates(ctx context.Context, path string, patterns []string) (ids []int64, err error) {
	if path != "" {
		files, err := r.FilesOnRecord(ctx, path)
		if err != nil {
			return nil, err
		}
		if ids, err = r.queries.ProposalsOn(ctx, r.places.Get().AllStored(files)); err != nil || len(patterns) == 0 {
			return ids, err
		}
	}
	saying, err := r.queries.ProposalsSaying(ctx, patterns)
	return slices.DeleteFunc(saying, func(id int64) bool {
		_, onPath := slices.BinarySearch(ids, id)
		return path != "" && !onPath
	}), err
}

// events yields those that pass, newest first. It fetches so many at first, and then ever more.
func (f *finder) events(ctx context.Context, first int32) iter.Seq2[store.AerieEvent, error] {
	const largestPage = 10_000
	return func(yield func(store.AerieEvent, error) bool) {
		page := f.page
		for page.Most = first; ; page.Most = min(4*page.Most, largestPage) {
			rows, err := f.fetch(ctx, page)
			if err != nil {
				yield(store.AerieEvent{}, err)
				return
			}
			for _, row := range rows {
				passes, err := f.passes(ctx, row.ProposalID)
				if (passes || err != nil) && !yield(row, err) {
					return
				}
			}
			if len(rows) == 0 || len(rows) < int(page.Most) {
				return
			}
			page.Before = rows[len(rows)-1].Seq
		}
	}
}

func (f *finder) fetch(ctx context.Context, page store.ProposalEventsBeforeParams) ([]store.AerieEvent, error) {
	if f.all {
		return f.queries.EventsBefore(ctx, store.EventsBeforeParams{Before: page.Before, Since: page.Since, Most: page.Most})
	}
	return f.queries.ProposalEventsBefore(ctx, page)
}

// passes reports whether a proposal is on the filter's path, and has its words. Postgres has the last word on an event of no proposal.
func (f *finder) passes(ctx context.Context, id int64) (bool, error) {
	if f.all || id == 0 {
		return true, nil
	}
	if _, isCandidate := slices.BinarySearch(f.page.Ids, id); !isCandidate || len(f.words) == 0 {
		return isCandidate, nil
	}
	if _, read := f.said[id]; !read {
		shown, err := f.searchedText(ctx, id)
		if err != nil {
			return false, err
		}
		f.said[id] = !slices.ContainsFunc(f.words, func(word *regexp.Regexp) bool { return !word.MatchString(shown) })
	}
	return f.said[id], nil
}

// searchedText has only what a card or the record shows, or a search would tell a credential letter by letter.
func (r *Reader) searchedText(ctx context.Context, id int64) (string, error) {
	p, err := r.Get(ctx, id)
	if err != nil {
		return "", err
	}
	steps, err := r.steps(ctx, id)
	texts := []string{p.Title, p.Reason, p.Outcome}
	for _, step := range steps {
		texts = append(texts, step.Detail)
	}
	for _, s := range p.Sections {
		if s.Format == "sql" {
			texts = append(texts, text.Mask(s.Body))
		}
	}
	for line := range strings.Lines(text.Mask(p.Diff)) {
		if line[0] == '+' || line[0] == '-' {
			texts = append(texts, line)
		}
	}
	return strings.Join(texts, "\n"), err
}
