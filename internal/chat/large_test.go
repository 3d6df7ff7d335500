package chat

import (
	"reflect"
	"runtime"
	"strings"
	"testing"
)

func TestSplittingAHugeDiffCopiesItOnce(t *testing.T) {
	diff := strings.Repeat("+`\n", 8<<20)
	m := say("**#1 title**")
	m.Blocks = append(m.Blocks, block{Fence: "diff", Text: strings.TrimSuffix(diff, "\n")})
	m.line("the question")
	for _, limit := range []int{0, 10_000} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		post := m.split(limit)[0]
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > uint64(len(diff))*3/2 {
			t.Errorf("with the limit %d, it allocated %d bytes for a diff of %d", limit, used, len(diff))
		}
		if !strings.Contains(post.Text+string(post.File), diff) {
			t.Errorf("with the limit %d, the diff is not whole", limit)
		}
	}
}

func TestParseNoAll(t *testing.T) {
	for message, want := range map[string]command{
		"No  all.": {verb: noAll}, "no all, too many": {verb: noAll, reason: "too many"}, "no all: stop": {verb: noAll, reason: "stop"},
		"no, all of it is wrong": {verb: reject, reason: "all of it is wrong"}, "no all good": {}, "no allergies": {}, "no all?": {},
	} {
		if got := parse(message); !reflect.DeepEqual(got, want) {
			t.Errorf("parse(%q) = %+v, want %+v", message, got, want)
		}
	}
}
