package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"aerie/internal/agents/checks"
	"aerie/internal/agents/connect"
	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/cli/client"
	"aerie/internal/install/alias"
	"aerie/internal/install/setup"
	"aerie/internal/install/unit"
	"aerie/internal/platform/config"
	"aerie/internal/platform/dialog"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/process"
	"aerie/internal/server/api"
)

// guide is `aerie init` with no flags. Each step looks at how things stand, so it can be run again at any point.
type guide struct {
	*program
	dialog.Terminal
}

func (p *program) guide(ctx context.Context, chatURLs map[string]string) error {
	g := guide{p, p.dialog()}
	if !g.Interactive() || p.json {
		return usage("init asks its questions in a terminal; without one it needs --yes, --sample, or --preset with one of %s", strings.Join(setup.Presets, ", "))
	}
	if declined := (setup.Declined{Home: p.Home}).List(); len(declined) > 0 {
		g.Say("Earlier you declined %s. To be asked again: aerie init --again", text.List(declined, "and"))
	}
	if err := g.govern(ctx); err != nil {
		return err
	}
	if err := (setup.Questions{Dialog: g.Terminal, Home: p.Home, ChatURLs: chatURLs}).Ask(ctx); err != nil {
		return err
	}
	running, err := g.start(ctx)
	if err != nil {
		return err
	}
	if !running {
		g.Say("\nThe settings are in %s. Run aerie init again when you want to go on.", p.Home.Settings())
		return nil
	}
	return g.firstCards(ctx)
}

func (g guide) govern(ctx context.Context) error {
	found, err := g.find()
	if err != nil {
		return err
	}
	if len(found) == 0 {
		g.Say("Aerie governs all that it finds already. The settings are in %s.", g.Home.Settings())
		return nil
	}
	g.Say("Aerie found these, and would stand between them and your agents:")
	for _, f := range found {
		g.Say("\n  %s", f)
	}
	g.Say("\nAny other file in them needs a deliberate yes too. You can change the rules later, in %s.", g.Home.Settings())
	all, err := g.Confirm("Govern them?", true)
	var chosen, left []setup.Found
	for _, f := range found {
		wanted := all
		if err == nil && !all && len(found) > 1 {
			wanted, err = g.Confirm(f.What+"?", true)
		}
		if wanted {
			chosen = append(chosen, f)
		} else {
			left = append(left, f)
		}
	}
	if _, noHome := os.Stat(g.Home.Settings()); err == nil && len(chosen) == 0 && noHome != nil {
		err = change.Errorf(change.ErrInvalid, "there is nothing to govern, so nothing was made").Hintf("try Aerie on sample files: aerie init --sample")
	}
	if err != nil {
		return err
	}
	if _, err := setup.Govern(g.Home, chosen); err != nil {
		return err
	}
	for _, f := range left {
		if err := (setup.Declined{Home: g.Home}).Add(f.Name()); err != nil {
			return err
		}
	}
	return g.check(ctx, chosen)
}

// check says what is wrong already with the files that instruct an agent. Notes do not.
func (g guide) check(ctx context.Context, found []setup.Found) error {
	settings, err := config.Load(g.Home, os.Environ())
	if err != nil {
		return err
	}
	result := checks.Scan{GovernedOnly: true}
	for _, f := range found {
		if err := result.Add(ctx, g.Home, settings, f.Roots[0].Path); err != nil {
			g.Say("Not all of %s could be checked: %s", f.Roots[0].Path, text.Safe(err.Error()))
		}
	}
	const most = 10
	g.Say("\nFiles checked: %d. Things that are wrong already: %d.", result.Files, len(result.Findings))
	for _, f := range result.Findings[:min(len(result.Findings), most)] {
		g.Say("  %s", f.Message)
	}
	if len(result.Findings) > most {
		g.Say("  To see them all, run aerie check with the folder's path.")
	}
	return nil
}

// start has the service run with the settings as they now are, unless the owner would rather not.
func (g guide) start(ctx context.Context) (running bool, err error) {
	if process.Held(g.Home.Lock()) {
		g.sayIfItLingers(ctx)
		if err := g.awaitService(ctx, nil); err != nil {
			return false, err
		}
		_, err := g.reload(ctx)
		return true, err
	}
	g.Say("")
	if yes, err := g.Confirm("Start Aerie now, and whenever you log in?", true); !yes {
		return false, err
	}
	settings, err := config.Load(g.Home, os.Environ())
	if err != nil {
		return false, err
	}
	if _, made := os.Stat(g.Home.Path("postgres")); settings.Database.URL == "" && made != nil { // Here, a download shows its progress.
		if _, err := postgres.SystemBinaries(g.Home.Path("cache")).Dir(ctx, 0, slog.New(slog.NewTextHandler(g.err, nil))); err != nil {
			return false, err
		}
	}
	var ended <-chan error
	placed, err := unit.Start(ctx, g.Home)
	if err == nil {
		g.Say("Installed %s.", placed.File)
		g.sayIfItLingers(ctx)
	} else {
		g.Say("It cannot be installed as a service here: %s\nSo it runs only until this machine restarts. After that, start it with: aerie serve", text.Safe(err.Error()))
		if ended, err = unit.StartAlone(ctx, g.Home); err != nil {
			return false, err
		}
	}
	return true, g.awaitService(ctx, ended)
}

// sayIfItLingers tells the owner what a logout does to the service.
func (g guide) sayIfItLingers(ctx context.Context) {
	found, _ := unit.Lingering(g.Home).Run(ctx) // It has no error.
	for _, d := range found {
		if d.Fix == "" {
			g.Say("%s.", d.Message)
		} else {
			g.Say("%s. To mend that, run: %s", d.Message, d.Fix)
		}
	}
}

func (g guide) awaitService(ctx context.Context, ended <-chan error) error {
	const patience = 2 * time.Minute
	fmt.Fprint(g.err, "Waiting for Aerie")
	defer fmt.Fprintln(g.err)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	dots := time.NewTicker(time.Second)
	defer dots.Stop()
	for {
		if _, err := client.Get[api.Proposals](ctx, g.Client, "/v1/proposals", url.Values{"limit": {"1"}}); err == nil {
			return nil
		}
		select {
		case why := <-ended:
			return change.Errorf(change.ErrUnavailable, "%v", why).Hintf("mend that, and run aerie init again")
		case <-ctx.Done():
			return change.Errorf(change.ErrUnavailable, "the service did not answer within %s", patience).Hintf("run aerie serve in this terminal to see why")
		case <-dots.C:
			fmt.Fprint(g.err, ".")
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// firstCards connects each agent, which takes a card. With no agent, a new home gets a card all the same.
func (g guide) firstCards(ctx context.Context) error {
	settings, err := config.Load(g.Home, os.Environ())
	if err != nil {
		return err
	}
	g.asks = len(settings.Approvers()) == 0
	var next []string
	for _, agent := range setup.Governed(settings) {
		declined, connecting := setup.Declined{Home: g.Home}, "connecting "+agent.Title
		unconnected := fmt.Sprintf("%s is not connected, so Aerie sees its changes only afterwards. To try again: aerie connect %s", agent.Title, agent.Name)
		if place, _ := agent.Find(settings.Roots, os.Environ()); declined.Has(connecting) {
			if found, _ := connect.Inspect(agent, place); found.Command == nil { // What cannot be read counts as not connected.
				next = append(next, unconnected)
			}
			continue
		}
		c := connect.Connection{Agent: agent}
		c.Project = "."
		if err := c.Locate(g.Home, settings, os.Environ()); err != nil {
			return err
		}
		result, failure := g.connection(ctx, c)
		g.Say("")
		g.showFiles(result, false)
		if failure != nil {
			return failure
		}
		state := change.Applied
		if result.card != nil {
			if state, err = g.awaitAnswer(ctx, result.card.Proposal); err != nil {
				return err
			}
		}
		if state == change.Rejected {
			if err := declined.Add(connecting); err != nil {
				return err
			}
		}
		if state == change.Applied {
			step, err := g.offerGuard(ctx, settings, c, result.card != nil)
			if next = append(next, step); err != nil {
				return err
			}
		} else {
			next = append(next, unconnected)
		}
	}
	if next != nil {
		next = append(next, "However else you start an agent, put the same words before it: aerie guard --")
	} else if err := g.sayHello(ctx, settings); err != nil {
		return err
	}
	if settings.Schedule.File == setup.BriefsList {
		next = append(next, "To get a brief now: aerie cron run morning-brief")
	}
	if settings.MayApproveLocally() {
		next = append(next, "To see and answer cards: aerie chat, or aerie open for a browser.")
	}
	g.Say("\nAerie is set up.\n\n%s", strings.Join(append(next, "Plain aerie says how things stand, and aerie uninstall takes it all out again."), "\n\n"))
	return nil
}

// offerGuard has a connected agent start guarded, by its own services or else by a shell alias. It returns what is left to say.
func (g guide) offerGuard(ctx context.Context, settings *config.Settings, c connect.Connection, newlyConnected bool) (next string, err error) {
	services, declined, what := unit.AgentServices(c.Agent, unit.Native(), g.Home), setup.Declined{Home: g.Home}, "guarding "+c.Agent.Title
	byHand, done := fmt.Sprintf("Restart %s. %s", c.Agent.Title, c.Guarded()), c.Agent.Title+" runs guarded."
	inPlace := !newlyConnected && !slices.ContainsFunc(services, func(s unit.AgentService) bool { return !s.IsGuarded() })
	if len(services) == 0 {
		done, inPlace = fmt.Sprintf("Restart %s. %s", c.Agent.Title, aliasAdvice(c.Agent)), len(alias.Installed(g.Home, c.Agent)) > 0
	}
	var yes bool
	switch {
	case inPlace:
		return done, nil
	case declined.Has(what), len(services) == 0 && alias.StartUpFile() == "":
		return byHand, nil
	case len(services) > 0:
		yes, err = g.Confirm(fmt.Sprintf("Restart %s's service inside the guard, so that its shell cannot go around the gate?", c.Agent.Title), true)
		if yes {
			_, err = g.guardServices(ctx, settings, services)
		}
	default:
		yes, err = g.offerAlias(ctx, c.Agent)
	}
	switch {
	case errors.Is(err, dialog.ErrUnanswered):
		return "", err
	case err != nil:
		g.Say("%s cannot be guarded: %s\nhint: %s", c.Agent.Title, text.Safe(err.Error()), change.Hint(err))
		return byHand, nil
	case !yes:
		return byHand, declined.Add(what)
	}
	return done, nil
}

// offerAlias reports whether the owner said yes to the card of an agent's alias.
func (g guide) offerAlias(ctx context.Context, agent *known.Agent) (bool, error) {
	card, err := g.proposeAlias(ctx, agent)
	if err != nil {
		return false, err
	}
	g.Say("")
	if err := g.report(card, true); err != nil {
		return false, err
	}
	state, err := g.awaitAnswer(ctx, card.Proposal)
	return state == change.Applied, err
}

func (g guide) sayHello(ctx context.Context, settings *config.Settings) error {
	earlier, err := client.Get[api.Proposals](ctx, g.Client, "/v1/proposals", url.Values{"limit": {"1"}})
	if err != nil || len(settings.Roots) == 0 || (len(earlier.Proposals) > 0 && earlier.Proposals[0].State != change.Pending) {
		return err
	}
	hello := api.Edit{Path: settings.Roots[0].Name + ":hello-from-aerie.md", Content: new("This note came through Aerie's gate. You can delete it.\n")}
	card, err := client.Post[api.Answer](ctx, g.Client, "/v1/proposals", api.NewProposal{Title: "add a first note", Reason: "You ran aerie init.", Edits: []api.Edit{hello}})
	if err != nil {
		return err
	}
	if err := g.report(card, true); err != nil {
		return err
	}
	_, err = g.awaitAnswer(ctx, card.Proposal)
	return err
}

// awaitAnswer returns how a card ended. Where no chat is set up, it asks here.
func (g guide) awaitAnswer(ctx context.Context, p change.Proposal) (change.State, error) {
	path, answer := fmt.Sprint("/v1/proposals/", p.ID), api.Answer{Proposal: p}
	if g.asks && p.State == change.Pending {
		yes, err := g.Confirm("Apply this change?", false)
		if err != nil {
			return "", err
		}
		if answer, err = client.Post[api.Answer](ctx, g.Client, path+map[bool]string{true: "/approve", false: "/reject"}[yes], api.Decision{Digest: p.Digest}); err != nil {
			return "", err
		}
	} else if p.State.Open() {
		g.Say("Waiting for your answer there. Ctrl-C stops waiting, and the card stays.")
	}
	for answer.State.Open() && answer.Error == "" {
		time.Sleep(200 * time.Millisecond)
		var err error
		if answer, err = client.Get[api.Answer](ctx, g.Client, path, nil); err != nil {
			return "", err
		}
	}
	return answer.State, g.report(answer, false)
}
