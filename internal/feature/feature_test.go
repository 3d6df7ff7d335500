package feature_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"unicode/utf8"

	"aerie/internal/change"
	"aerie/internal/feature"
	"aerie/internal/model"
	"aerie/internal/platform/assert"
)

func TestAMessageIsACommandOnlyAsAWhole(t *testing.T) {
	commands := []feature.Command{{Usage: "sync"}, {Usage: "cd <repo>"}, {Usage: "run <repo> <task>"}, {Usage: "cd back <number>"}}
	for message, want := range map[string]string{
		" Sync! ":              "sync||",
		"sync my calendar":     "",
		"cd app":               "cd <repo>|app|",
		"CD back 3.":           "cd back <number>|3|",
		"syncing":              "",
		"cd":                   "",
		"run app: fix\nthe UI": "run <repo> <task>|app|fix\nthe UI",
		"run app":              "",
		"":                     "",
	} {
		var got string
		if command, asked, ok := feature.Match(commands, message); ok {
			got = command.Usage + "|" + asked.Name + "|" + asked.Text
		}
		assert.Equal(t, got, want)
	}
}

func TestToolsKeepTheirOrderAndGetNoOwnersRights(t *testing.T) {
	offering := func(name string) feature.Offer {
		return feature.Offer{Tools: []func(change.Origin) []model.Tool{func(from change.Origin) []model.Tool {
			assert.Equal(t, from.Actor, change.Actor{ID: "owner"})
			return []model.Tool{{Name: name}}
		}}}
	}
	tools := feature.Join(offering("b"), feature.Offer{}, offering("a")).ToolsFor(change.Origin{Actor: change.Actor{ID: "owner", Owner: true, Approver: true}})
	assert.Equal(t, tools[0].Name+tools[1].Name, "ba")
}

func TestALoopLogsOnlyTheFirstOfSeveralFailures(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	results := []error{errors.New("first"), errors.New("second"), nil, errors.New("third")}
	step := func(context.Context) (err error) {
		if len(results) == 0 {
			stop()
			return ctx.Err()
		}
		err, results = results[0], results[1:]
		return err
	}
	var log strings.Builder
	feature.Repeat(slog.New(slog.NewTextHandler(&log, nil)), "the sweep", step, feature.Every(0))(ctx)
	assert.Contains(t, log.String(), "the sweep could not finish", "err=first", "err=third")
	assert.Equal(t, strings.Count(log.String(), "\n"), 2)
}

func TestPagesAddUpToTheAnswerAndCutNoCharacter(t *testing.T) {
	all := "a" + strings.Repeat("é", feature.PageBytes)
	var read string
	for paging, more := (feature.Paging{}), true; more; {
		page, err := paging.Page(all)
		assert.Equal(t, err, nil)
		var offset string
		page, offset, more = strings.Cut(page, "\n[there is more: call again with offset ")
		assert.Equal(t, utf8.ValidString(page) && len(page) <= feature.PageBytes, true)
		read += page
		_, _ = fmt.Sscanf(offset, "%d]", &paging.Offset)
	}
	assert.Equal(t, read, all)
	_, err := feature.Paging{Offset: len(all) + 1}.Page(all)
	assert.Equal(t, errors.Is(err, change.ErrInvalid), true)
}
