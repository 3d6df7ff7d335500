//go:build real

package memory_test

import (
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/eagle/memory"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/platform/servertest"
)

// realHindsight has a Postgres with pgvector, real embeddings, and Hindsight's own mock for a model,
// which takes each sentence for a fact.
func realHindsight(t *testing.T) string {
	dir, err := os.MkdirTemp("", "aerie-test-") //nolint:usetesting // A socket's path must be short.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	binaries := pgtest.Binaries()
	binaries.Places, binaries.Download.Offline = []string{servertest.Path("pgvector/bin")}, true
	database, err := postgres.StartPrivate(t.Context(), filepath.Join(dir, "postgres"), filepath.Join(dir, "log"), binaries, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(database.Stop)
	address, err := url.Parse(database.URL)
	if err != nil {
		t.Fatal(err)
	}
	address.Scheme = "postgresql"
	env := []string{"HF_HUB_OFFLINE=1", "LITELLM_LOCAL_MODEL_COST_MAP=True"}
	for key, value := range map[string]string{
		"DATABASE_URL": address.String(), "LLM_PROVIDER": "mock", "RERANKER_PROVIDER": "rrf", "EMBEDDINGS_PROVIDER": "onnx",
		"EMBEDDINGS_ONNX_MODEL_PATH": servertest.Path("embedder/onnx/model.onnx"), "EMBEDDINGS_ONNX_TOKENIZER_NAME_OR_PATH": servertest.Path("embedder"),
		"TENANT_EXTENSION": "hindsight_api.extensions.builtin.tenant:ApiKeyTenantExtension", "TENANT_API_KEY": "sesame",
		// Observations are made later, from facts that may by then have been replaced.
		"ENABLE_OBSERVATIONS": "false",
	} {
		env = append(env, "HINDSIGHT_API_"+key+"="+value)
	}
	return servertest.Server{Program: "hindsight/bin/hindsight-api", Env: env, Ready: "/health"}.Start(t)
}

func TestRealHindsight(t *testing.T) {
	server := realHindsight(t)
	r, m := apptest.TerminalRoom(t), echoing(t)
	configure := func(more string) {
		r.Reload(fmt.Sprintf("local_approvals: true\n%s\nmemory: {backend: hindsight, hindsight: {api_url: %q, bank_mission: Help, %s}}\n", m.Settings(), server, more))
	}
	use := func(tool, key, words string) string {
		t.Helper()
		m.Script(apptest.Calling(tool, `{%q: %s}`, key, apptest.Encode(words)), modeltest.Step{Text: "Done."})
		r.Owner.Say("", "go on")
		return apptest.LastSeen(m).Last
	}
	waiting := func() int64 { return apptest.Decode[memory.View](r.World, "/v1/memory").Waiting }

	// A wrong token loses nothing.
	configure("api_token: wrong, retain_every_n_turns: 1")
	m.Script(modeltest.Step{Text: "Good."})
	r.Owner.Say("", "I keep three hives of bees on the roof.")
	assert.Eventually(t, "the turn to be queued", func() bool { return waiting() == 1 })
	assert.Contains(t, use("recall", "query", "bees"), "401", "api_token")

	// The bank is not made until the first retain.
	configure("api_token: sesame, auto_retain: false")
	assert.Lacks(t, use("reflect", "query", "what do I keep?"), "error")
	r.Must(r.MaintainMemory())
	assert.Eventually(t, "the conversation to be recalled", func() bool { return strings.Contains(use("recall", "query", "where are the bees?"), "three hives") })

	assert.Lacks(t, use("retain", "content", "The owner's dentist is in Zürich."), "error")
	assert.Eventually(t, "the note to be recalled", func() bool { return strings.Contains(use("recall", "query", "dentist"), "Zürich") })
	assert.Contains(t, use("reflect", "query", "what do I keep?"), "<memory>")
	for _, query := range []string{"?!", strings.Repeat("蜂🐝 ", 1000), "<|endoftext|> bees"} {
		assert.Lacks(t, use("recall", "query", query), "error")
	}

	// A new conversation starts with what the old one left.
	maintainAfter(r.World, time.Hour)
	assert.Equal(t, waiting(), 0)
	r.Owner.Say("", "how are my bees?")
	assert.Contains(t, apptest.LastSeen(m).System, "three hives")
}
