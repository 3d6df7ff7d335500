package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/install/setup"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/process"
)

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
