package intercept_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestEachSessionsWritesAddUpToOneProposal(t *testing.T) {
	w := gatetest.Started(t, "")
	writes := &intercept.Writes{Gate: w.Gate}
	replace := func(session, old, to string) string {
		t.Helper()
		from := change.Origin{Actor: change.Actor{ID: change.Agent}, Session: session}
		p, fresh, err := writes.File(t.Context(), intercept.Request(from, []change.Edit{gatetest.Replace(gatetest.BriefPath, old, to).Change()}))
		w.Must(err)
		return fmt.Sprint(p.ID, " ", p.State, " ", fresh)
	}
	assert.Equal(t, replace("a", "two", "2"), "1 pending true")
	assert.Equal(t, replace("a", "two", "2"), "1 pending false")
	assert.Equal(t, replace("b", "five", "5"), "2 pending true")
	assert.Equal(t, replace("a", "eight", "8"), "3 pending true")
	assert.Equal(t, w.Get(1).SupersededBy, 3)
	assert.Contains(t, replace("b", "5", "five"), "2 withdrawn")

	w.Expect(w.Decide("approve", 3), nil, change.Applied)
	assert.Equal(t, w.Read(gatetest.BriefFile), strings.NewReplacer("two", "2", "eight", "8").Replace(gatetest.BriefText))
	assert.Equal(t, replace("a", "eight", "8"), "3 applied false")
}
