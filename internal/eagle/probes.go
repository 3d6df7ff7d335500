package eagle

import (
	"context"

	"aerie/internal/doctor"
	"aerie/internal/model"
)

// probeOllama finds out whether Ollama would cut Eagle's prompts, which it does without an error.
func (e *Eagle) probeOllama(ctx context.Context) ([]doctor.Diagnosis, error) {
	m := e.Settings().Model
	if m == nil {
		return nil, nil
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
