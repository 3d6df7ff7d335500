package tool

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"aerie/internal/change/text"
	"aerie/internal/platform/layout"
)

type deliveryArguments struct {
	Title  string            `json:"title" jsonschema:"What changes, in a few words"`
	Focus  *[]string         `json:"focus,omitempty" jsonschema:"All the focus windows, each like mon-fri 09:00-12:00. Empty removes them; left out keeps them"`
	Routes map[string]string `json:"routes,omitempty" jsonschema:"The channel for each of cards, briefs, failures and notices that changes. Empty removes that route"`
	Why
}

var soulMatter = text.LazyRegexp(`(?s)\A(\x{FEFF}?)(?:---[ \t]*\r?\n(.*?\n)??---[ \t]*(?:\r?\n|\z))?`)

// setDelivery writes focus windows and routes into the front matter of SOUL.md, where code enforces them.
func (s Set) setDelivery(ctx context.Context, in deliveryArguments) (string, error) {
	place := s.Settings().Agent.Soul
	if place == "" {
		return "", unset("agent.soul")
	}
	return s.rewrite(ctx, place, in.Title, in.Why, func(source string) (string, error) {
		m := soulMatter().FindStringSubmatch(source)
		matter, err := layout.Parse(layout.YAML, text.ToLF(m[2]))
		if err != nil {
			return "", err
		}
		if in.Focus != nil && len(*in.Focus) > 0 {
			err = matter.Set(layout.Path{"focus"}, *in.Focus)
		} else if in.Focus != nil {
			err = matter.Remove(layout.Path{"focus"})
		}
		for _, topic := range slices.Sorted(maps.Keys(in.Routes)) {
			if channel := strings.TrimLeft(in.Routes[topic], "#~"); channel != "" {
				err = errors.Join(err, matter.Set(layout.Path{"routes", topic}, channel))
			} else {
				err = errors.Join(err, matter.Remove(layout.Path{"routes", topic}))
			}
		}
		head := ""
		if keys := strings.TrimSpace(matter.String()); keys != "" && keys != "{}" {
			head = "---\n" + keys + "\n---\n"
		}
		if text.UsesCRLF(source) {
			head = text.ToCRLF(head)
		}
		return m[1] + head + source[len(m[0]):], err
	})
}
