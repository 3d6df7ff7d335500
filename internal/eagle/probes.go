package eagle

import (
	"context"
	"strings"

	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/model"
)

// probeWindow finds out whether what Eagle sends with every message leaves any room for the message.
func (e *Eagle) probeWindow(ctx context.Context) ([]doctor.Diagnosis, error) {
	m := e.Settings().Model
	if m == nil || m.Provider == "command" {
		return nil, nil
	}
	window, err := e.Thinker.window(ctx, "")
	if err != nil {
		return nil, err
	}
	own, personality, err := e.character(ctx, nil)
	if err != nil {
		return nil, err
	}
	needed := model.Request{System: own + personality, Tools: model.OnlyWhenAsked(e.Tools(change.Origin{Actor: change.Actor{ID: change.Eagle}}), usualInConversation...)}.Tokens()
	if needed < window {
		return []doctor.Diagnosis{doctor.Fine("a request may hold %d tokens, and Eagle's prompt and tools take about %d", window, needed)}, nil
	}
	fix := "use a model with a larger window, and run aerie reload"
	if window == m.Window {
		fix = "raise model.window or take it out, and run aerie reload"
	}
	return []doctor.Diagnosis{doctor.Found(doctor.Fault, fix, "a request may hold only %d tokens, and Eagle's prompt and tools take about %d", window, needed)}, nil
}

func (e *Eagle) probeName(ctx context.Context) ([]doctor.Diagnosis, error) {
	m := e.Settings().Model
	switch {
	case m == nil:
		return nil, nil
	case m.Follow == "":
		return e.ProbeModel(ctx, "", "model.name in aerie.yaml"), nil
	}
	return append(e.ProbeModel(ctx, "", "the model in "+m.Follow), e.Unapproved(ctx, m.Follow)...), nil
}

// ProbeModel asks the provider whether it has a model, or the usual one if name is empty. where says where that is named.
func (e *Eagle) ProbeModel(ctx context.Context, name, where string) []doctor.Diagnosis {
	return e.probeModel(ctx, name, where, ". After an edit of aerie.yaml, run aerie reload")
}

// Misspelt reports whether the provider is sure to lack a model that a proposal names, and says what to do then.
func (e *Eagle) Misspelt(ctx context.Context, name string) (_ doctor.Diagnosis, is bool) {
	if found := e.probeModel(ctx, name, "the name", ""); len(found) > 0 {
		return found[0], found[0].Level == doctor.Fault
	}
	return doctor.Diagnosis{}, false
}

// probeModel has at most one finding. then ends the fix for a name that the provider does not list.
func (e *Eagle) probeModel(ctx context.Context, name, where, then string) []doctor.Diagnosis {
	m, err := e.Thinker.chosen(ctx, name)
	switch {
	case err != nil:
		return nil
	case name != "" && !m.TakesName():
		return []doctor.Diagnosis{doctor.Found(doctor.Note, `put "{model}" in model.command, and run aerie reload`, "%s has no effect", where)}
	case m.Provider == "command":
		return nil
	}
	found, offered, err := model.Lookup(ctx, m, e.Home)
	switch {
	case found:
		return []doctor.Diagnosis{doctor.Fine("the provider has the model %s", m.Name)}
	case err != nil:
		return []doctor.Diagnosis{doctor.Found(doctor.Note, "ask Eagle something, to see whether it works", "the provider's models could not be listed: %v", err)}
	case len(offered) == 0:
		return nil
	}
	level := doctor.Fault
	if len(offered) == 1 { // A server of one model, such as llama.cpp's, answers under any name.
		level = doctor.Note
	}
	return []doctor.Diagnosis{doctor.Found(level, "correct "+where+"; the nearest are "+strings.Join(offered[:min(len(offered), 3)], ", ")+then, "the provider lists no model %s", m.Name)}
}
