package app

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/postgres"
	"aerie/internal/server/api"
	"aerie/internal/target/schema"
)

func (s *Service) newSchema() *schema.Target {
	var home string
	if usual, _ := config.FindHome("~/.aerie"); s.Home != usual {
		home = string(s.Home)
	}
	return &schema.Target{
		DB: s.db, Client: s.client, Used: postgres.UsedColumns(), SaveDir: s.Home.Path("saved"),
		Home: home, MostCopied: schema.MostCopied, Notify: s.Chat.Notify, Now: s.Now,
		Settings: func() schema.Settings {
			set := s.settings.Load().Schema
			return schema.Settings{Migrations: s.ifRooted(set.Migrations), Page: s.ifRooted(set.Page), Timeout: set.Timeout}
		},
	}
}

// ifRooted returns root:path if there is such a root and its folder exists, or else "".
func (s *Service) ifRooted(place string) string {
	name, _, named := strings.Cut(place, ":")
	for _, root := range s.settings.Load().Roots {
		if _, err := os.Stat(root.Path); named && root.Name == name && err == nil {
			return place
		}
	}
	return ""
}

// SchemaPage runs the task of that name.
func (s *Service) SchemaPage(ctx context.Context) (result api.SchemaPage, err error) {
	req, outside, err := s.schema.Page(ctx)
	if result.Outside = outside; err != nil || req == nil {
		return result, err
	}
	req.Origin = change.Origin{Actor: change.Actor{ID: schema.PageTask}, Task: schema.PageTask}
	p, _, err := s.Gate.Propose(ctx, *req)
	if errors.Is(err, change.ErrNoChange) {
		return result, nil
	}
	return api.SchemaPage{Proposal: &p, Outside: outside}, err
}

// proposeMissingColumns asks, once, for the columns that Aerie needs in adopted tables.
func (s *Service) proposeMissingColumns(ctx context.Context) error {
	const title = "add the columns that Aerie needs"
	script, err := s.db.MissingColumns(ctx)
	if err != nil || script == "" {
		return err
	}
	for _, state := range []change.State{change.Pending, change.Rejected} {
		earlier, _, err := s.Gate.List(ctx, state, 0, 1000)
		if err != nil || slices.ContainsFunc(earlier, func(p change.Proposal) bool {
			return p.Title == title && len(p.Sections) > 0 && p.Sections[0].Body == script
		}) {
			return err
		}
	}
	_, _, err = s.Gate.Propose(ctx, change.Request{
		Kind: change.KindSQL, SQL: script, Title: title, Reason: "The tables that were adopted lack them. No row or column is lost.",
		Origin: change.Origin{Actor: change.Actor{ID: "aerie"}},
	})
	return err
}
