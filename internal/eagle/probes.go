package eagle

import (
	"context"
	"strings"

	"aerie/internal/doctor"
	"aerie/internal/model"
)

// probeOllama finds out whether Ollama would cut Eagle's prompts, which it does without an error.
func (e *Eagle) probeOllama(ctx context.Context) ([]doctor.Diagnosis, error) {
	if !e.Present() {
		return nil, nil
	}
	m, err := e.Thinker.chosen(ctx, "")
	if err != nil {
		return nil, err
	}
	const fix = "start Ollama with OLLAMA_CONTEXT_LENGTH=32000 or more, and set model.window to the same number"
	switch tokens, isOllama := model.OllamaContext(ctx, m); {
	case !isOllama:
		return nil, nil
	case tokens == 0:
		return []doctor.Diagnosis{doctor.Found(doctor.Note, "ask Eagle something and run the doctor again, or "+fix,
			"Ollama tells its context only while %s is loaded; by default it silently cuts a prompt at about 4,000 tokens, and Eagle's is longer", m.Name)}, nil
	case tokens < m.Window:
		return []doctor.Diagnosis{doctor.Found(doctor.Fault, fix, "Ollama silently cuts a prompt at %d tokens, and model.window allows %d", tokens, m.Window)}, nil
	default:
		return []doctor.Diagnosis{doctor.Fine("Ollama keeps %d tokens of a prompt, which covers model.window", tokens)}, nil
	}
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
	m, err := e.Thinker.chosen(ctx, name)
	switch {
	case err != nil:
		return nil
	case name != "" && !m.TakesName():
		return []doctor.Diagnosis{doctor.Found(doctor.Note, `put "{model}" in model.command`, "%s has no effect", where)}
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
	return []doctor.Diagnosis{doctor.Found(level, "correct "+where+"; the nearest are "+strings.Join(offered[:min(len(offered), 3)], ", "), "the provider lists no model %s", m.Name)}
}
