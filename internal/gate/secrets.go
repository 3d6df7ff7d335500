package gate

import (
	"context"
	"sync"
	"time"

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
		g.readEnvFiles()
	}
	secrets.Read(h.list)
}

func (g *Gate) readEnvFiles() {
	for _, root := range g.Roots() {
		secrets.Under(root.Dir)
	}
}

// planKnowingSecrets is Plan, with all that its files hold or lie near masked from then on. It returns the
// context in which to check the plan.
func (g *Gate) planKnowingSecrets(ctx context.Context, d *draft) (_ context.Context, err error) {
	g.readSecrets(relistSecrets)
	g.readEnvFiles()
	if d.plan, err = g.Plan(ctx, d.Request); err != nil {
		return ctx, err
	}
	texts, _ := check.Texts(d.plan.Files, g.Judge)
	ctx = check.Sharing(ctx, texts)
	if d.secrets = check.ProposedSecrets(ctx, texts); text.Remember(d.secrets...) { // What it would commit depends on them.
		d.plan, err = g.Plan(ctx, d.Request)
	}
	return ctx, err
}
