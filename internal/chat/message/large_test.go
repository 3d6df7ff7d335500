package message

import (
	"runtime"
	"strings"
	"testing"
)

func TestSplittingAHugeDiffCopiesItOnce(t *testing.T) {
	diff := strings.Repeat("+`\n", 8<<20)
	m := New("**#1 title**")
	m.Blocks = append(m.Blocks, Block{Fence: "diff", Text: strings.TrimSuffix(diff, "\n")})
	m.Line("the question")
	for _, limit := range []int{0, 10_000} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		post := m.Split(limit)[0]
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > uint64(len(diff))*3/2 {
			t.Errorf("with the limit %d, it allocated %d bytes for a diff of %d", limit, used, len(diff))
		}
		if !strings.Contains(post.Text+string(post.File), diff) {
			t.Errorf("with the limit %d, the diff is not whole", limit)
		}
	}
}
