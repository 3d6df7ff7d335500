package daily

import (
	"context"
	"errors"
	"os"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/postgres"
	"aerie/internal/target/schema"
)

func (d *Daily) tablesConfig() schema.Config {
	var home string
	if usual, _ := homedir.Find("~/.aerie"); d.Home != usual {
		home = string(d.Home)
	}
	return schema.Config{
		DB: d.DB, Client: d.Client, Used: postgres.UsedColumns(), SaveDir: d.Home.Path("saved"),
		Home: home, MostCopied: schema.MostCopied, Notify: d.Notify, Now: d.Now, Try: d.trySignal,
		ReadPage: func(place string) string {
			page, _ := config.ReadText(d.Settings().InRoot(place)) // The gate refuses a page that cannot be read.
			return page
		},
		Settings: func() schema.Settings {
			set := d.Settings().Schema
			return schema.Settings{Migrations: d.ifRooted(set.Migrations), Page: d.ifRooted(set.Page), Timeout: set.Timeout}
		},
	}
}

// ifRooted returns root:path if there is such a root and its folder exists, or else "".
func (d *Daily) ifRooted(place string) string {
	name, _, named := strings.Cut(place, ":")
	for _, root := range d.Settings().Roots {
		if _, err := os.Stat(root.Path); named && root.Name == name && err == nil {
			return place
		}
	}
	return ""
}

// SchemaPage is the result of the task of that name.
type SchemaPage struct {
	// Proposal is the page's, or null if the page is up to date or has no place.
	Proposal *change.Proposal `json:"proposal"`
	// Outside is the diff of what was changed outside Aerie since the last look.
	Outside string `json:"outside"`
}

// SchemaPage runs the task of that name.
func (d *Daily) SchemaPage(ctx context.Context) (result SchemaPage, err error) {
	req, outside, err := d.tables.Page(ctx)
	if result.Outside = outside; err != nil {
		return result, err
	}
	if req == nil {
		return result, nil
	}
	req.Origin = change.Origin{Actor: change.Actor{ID: schema.PageTask}, Task: schema.PageTask}
	p, _, err := d.Gate.Propose(ctx, *req)
	if errors.Is(err, change.ErrNoChange) {
		return result, nil
	}
	return SchemaPage{Proposal: &p, Outside: outside}, err
}

func (d *Daily) schemaPageTask(ctx context.Context) (string, error) {
	result, err := d.SchemaPage(ctx)
	if page := result.Proposal; err == nil && page != nil && !page.State.Open() {
		return "", page.Unmet(change.Applied)
	}
	return "", err
}

// HoldScripts keeps approved SQL waiting until release is called.
func (d *Daily) HoldScripts() (release func()) { return d.tables.HoldScripts() }
