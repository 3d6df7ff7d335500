package gate

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/check"
	"aerie/internal/gate/secrets"
)

// relistSecrets is how often the rules are searched for hidden files that are new.
const relistSecrets = 10 * time.Minute

// hiddenFiles are those whose secrets are masked by value.
type hiddenFiles struct {
	mu       sync.Mutex
	list     []string
	listedAt time.Time
}

// readSecrets takes in what has changed in the hidden files. It looks for new ones if its list is older than maxAge.
func (g *Gate) readSecrets(maxAge time.Duration) {
	h := &g.hidden
	h.mu.Lock()
	defer h.mu.Unlock()
	if g.Now().Sub(h.listedAt).Abs() >= maxAge {
		h.list, h.listedAt = secrets.Files(g.Policy()), g.Now()
	}
	secrets.Read(h.list)
	for _, root := range g.Roots() {
		secrets.Near(g.Roots(), root.Dir)
	}
}

// secretsOf has the secrets of a plan's files masked from now on, and returns those that are known only by their keys there.
func (g *Gate) secretsOf(ctx context.Context, files []change.File) []string {
	for _, f := range files {
		secrets.Near(g.Roots(), filepath.Dir(f.Path.File))
	}
	values := check.ProposedSecrets(ctx, files)
	text.Remember(values...)
	return values
}
