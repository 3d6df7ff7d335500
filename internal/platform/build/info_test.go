package build

import "testing"

func TestTheCommitIsNamedOnce(t *testing.T) {
	const commit = "ab19289c0ffee0000000000000000000000000000"
	for version, want := range map[string]string{
		"v1.0.0":                             "v1.0.0 (go1, commit ab19289, linux/arm64)",
		"(devel)":                            "(devel) (go1, commit ab19289, linux/arm64)",
		"v0.0.0-20260101000000-ab19289c0ffe": "v0.0.0-20260101000000-ab19289c0ffe (go1, linux/arm64)",
	} {
		if got := (Info{Version: version, Commit: commit, Go: "go1", Platform: "linux/arm64"}).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
