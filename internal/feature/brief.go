package feature

import "aerie/internal/change"

// Brief is what the scheduler asks the model to write.
type Brief struct {
	// Model is the job's own, or empty.
	Job, Model, Prompt string
	// MCPTools are those of the agent's MCP servers that it is given, each as server.tool, or as server for all of its reading tools.
	MCPTools []string
	// Materials follow the prompt, and are shortened where the model's window needs that.
	Materials []Material
	// Preview leaves it only the tools that change nothing. It then sees the Proposed files in place of the real ones.
	Preview  bool
	Proposed []change.FileChange
}

// Material is text for a model, with what matters most at its start.
type Material struct {
	// Name says what it is, as in "the status page".
	Name, Text string
}

// MCPServer is one that an agent's approved settings name. It is reached by Command, in Dir and with Env added, or by URL.
type MCPServer struct {
	Name, Dir, URL string
	Command, Env   []string
	Headers        map[string]string
	// Secrets are the values among all those that no model may see.
	Secrets []string
}
