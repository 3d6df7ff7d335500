package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/systems"
	"aerie/internal/install/setup"
	"aerie/internal/platform/config"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/process"
)

func (p *program) initCommand() *cobra.Command {
	var sample, again bool
	var preset string
	chatURLs := map[string]string{}
	var paths []string
	var database databaseChoice
	cmd := command("init", cobra.NoArgs, func(cmd *cobra.Command, _ []string) (err error) {
		finds := !sample && preset == ""
		if finds && (len(paths) > 0 || database.address != "" || database.none) {
			return usage("--root, --database and --no-database go with --preset, which takes one of %s", strings.Join(setup.Presets, ", "))
		}
		if again {
			if err := (setup.Declined{Home: p.Home}).Forget(); err != nil {
				return err
			}
		}
		if finds && !database.yes {
			return p.guide(cmd.Context(), chatURLs)
		}
		moved := map[string]string{}
		for _, pair := range paths {
			name, path, _ := strings.Cut(pair, "=")
			if moved[name] = path; path == "" {
				return usage("--root takes NAME=PATH")
			}
		}
		var made setup.Result
		switch {
		case sample:
			made, err = setup.Sample(cmd.Context(), p.Home)
		case finds:
			made, err = p.governAll(cmd.Context())
		default:
			made, err = p.initPreset(cmd.Context(), preset, moved, database)
		}
		return p.printResult(made, err, func() {
			p.printf("Wrote %s, with these roots:", made.Settings)
			for _, root := range made.Roots {
				p.printf("  %-8s %s%s", root.Name, root.Path, map[bool]string{false: " (not found: correct its path in the settings, or remove it and its rules)"}[root.Exists])
			}
			if made.Database != "" {
				p.printf("%s", made.Database)
			}
			if settings, err := config.Load(p.Home, nil); err == nil && !sample {
				for _, d := range setup.InDotfiles(settings) {
					p.printf("%s To leave committing to you, give that root commit: false.", d)
				}
			}
			p.printf("Next: %s", strings.Join(made.Next, "\nThen, in another terminal: "))
		})
	})
	cmd.Flags().BoolVar(&sample, "sample", false, "make a sample set-up to try Aerie on")
	cmd.Flags().BoolVar(&again, "again", false, "ask again what was declined")
	cmd.Flags().StringVar(&preset, "preset", "", "adopt a known layout: "+strings.Join(setup.Presets, ", "))
	cmd.Flags().StringArrayVar(&paths, "root", nil, "put one of the preset's roots elsewhere, as `NAME=PATH`")
	cmd.Flags().StringVar(&database.address, "database", "", "offer the database at this `URL`, which may be env:NAME, file:PATH or cmd:COMMAND")
	cmd.Flags().BoolVar(&database.none, "no-database", false, "look for no database, and use a private Postgres")
	cmd.Flags().BoolVar(&database.yes, "yes", false, "ask nothing: govern all that is found or, with --preset, adopt the database")
	for _, system := range systems.Offered {
		if system.URL != "" {
			cmd.Flags().Func(system.Name+"-url", "pair with the Bot API at this `URL`, in place of "+system.Title+"'s own", func(url string) error {
				chatURLs[system.Name] = url
				return nil
			})
		}
	}
	cmd.MarkFlagsMutuallyExclusive("database", "no-database")
	cmd.MarkFlagsMutuallyExclusive("sample", "database")
	cmd.MarkFlagsMutuallyExclusive("sample", "preset")
	cmd.MarkFlagsMutuallyExclusive("sample", "root")
	_ = cmd.RegisterFlagCompletionFunc("preset", cobra.FixedCompletions(setup.Presets, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// find fails if there is neither a home nor anything to make one for.
func (p *program) find() ([]setup.Found, error) {
	found, err := setup.Find(p.Home)
	if _, noHome := os.Stat(p.Home.Settings()); err == nil && len(found) == 0 && noHome != nil {
		err = change.Errorf(change.ErrNotFound, "no %s, no Obsidian vault and no repository of prompts was found", text.List(known.Titles(), "or")).
			Hintf("try Aerie on sample files with aerie init --sample, or say where your agent is: aerie init --preset %s --root %s=PATH", known.Agents[0].Name, known.Agents[0].Root)
	}
	return found, err
}

func (p *program) governAll(ctx context.Context) (setup.Result, error) {
	found, err := p.find()
	if err != nil {
		return setup.Result{}, err
	}
	made, err := setup.Govern(p.Home, found)
	if err == nil && process.Held(p.Home.Lock()) {
		made.Next[0] = "aerie chat"
		_, err = p.reload(ctx)
	}
	return made, err
}

// databaseChoice is what init's flags say of the database.
type databaseChoice struct {
	address   string
	none, yes bool
}

// initPreset writes the preset's settings, and offers the owner's database.
func (p *program) initPreset(ctx context.Context, preset string, paths map[string]string, choice databaseChoice) (made setup.Result, err error) {
	var found setup.Database
	if choice.address != "" { // first, so that a mistake in it leaves no settings in the way of another try
		if found, err = setup.NamedDatabase(ctx, p.Home, choice.address); err != nil {
			return made, err
		}
	}
	if made, err = setup.Preset(p.Home, preset, paths); err != nil {
		return made, err
	}
	const later = " To use your own, set database.url and run aerie adopt."
	instead := "This home uses a private Postgres." + later
	overridden := os.Getenv("AERIE_DATABASE__URL") != ""
	if overridden {
		instead = "This home uses the database in AERIE_DATABASE__URL, which aerie adopt can adopt."
	}
	if choice.address == "" {
		if choice.none || overridden || preset != setup.PersonalOS {
			made.Database = instead
			return made, nil
		}
		if found, err = setup.LocalDatabase(ctx); err != nil {
			made.Database = fmt.Sprintf("No database was adopted: %s.\n%s", text.Mask(err.Error()), instead)
			return made, nil
		}
	}
	if !p.offerAdoption(found.Adoption, choice.yes) {
		made.Database = "Without a yes, nothing in the database was changed.\n" + instead
		return made, nil
	}
	// The settings come first, so that after a failure aerie adopt can go on from here.
	if err := found.Use(p.Home); err != nil {
		return made, err
	}
	made.Database, made.Adopted = "Adopted the database "+found.Place+".", true
	return made, found.Apply(ctx)
}

// offerAdoption shows what an adoption changes, and reports whether the owner said yes.
func (p *program) offerAdoption(a *postgres.Adoption, yes bool) bool {
	out := p.out
	if p.json {
		out = p.err
	}
	lines := []string{"Found the database " + a.Place + "."}
	if len(a.Statements) > 0 {
		lines = append(lines, "Adopting it runs this, which changes no row and no column:", "", "  "+strings.Join(a.Statements, "\n  "), "")
	}
	lines = append(append(lines, a.Notes...),
		"Aerie then gives its two roles passwords, keeps its own tables in the schema aerie, and adds those of its eight that public lacks.",
		"It tries its writes on a copy of the others, and proposes what they need. aerie doctor names any conflict, with its fix.")
	fmt.Fprintln(out, text.Reveal(strings.Join(lines, "\n")))
	if yes {
		return true
	}
	fmt.Fprintln(out, "Adopt it? Type yes, or anything else to leave it as it is.")
	answer := bufio.NewScanner(p.in)
	answer.Scan()
	word := strings.ToLower(strings.TrimSpace(answer.Text()))
	return word == "yes" || word == "y"
}

func (p *program) adoptCommand() *cobra.Command {
	var yes bool
	cmd := command("adopt", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		adoption, err := setup.HomeDatabase(cmd.Context(), p.Home, os.Environ())
		if err != nil {
			return err
		}
		if len(adoption.Statements) == 0 {
			return p.print(adoption, func() { p.printf("The database %s, is adopted already.", adoption.Place) })
		}
		if !p.offerAdoption(adoption, yes) {
			return change.Errorf(change.ErrForbidden, "without a yes, nothing in the database was changed").Hintf("run it again and type yes, or pass --yes")
		}
		if err := adoption.Apply(cmd.Context()); err != nil {
			return err
		}
		return p.print(adoption, func() {
			p.printf("Adopted the database %s.", adoption.Place)
			if process.Held(p.Home.Lock()) {
				p.printf("Restart aerie serve to have it try its writes on a copy of your tables, and propose what they lack.")
			}
		})
	})
	cmd.Flags().BoolVar(&yes, "yes", false, "adopt it without asking")
	return cmd
}
