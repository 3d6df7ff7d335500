package known

import (
	_ "embed"
	"sync"

	"go.yaml.in/yaml/v4"
)

// Safeguards says which keys of an agent's settings limit it. A key is a path joined by dots, with
// no indexes of lists, and * in it stands for any text.
type Safeguards struct {
	// Files are the base names of its settings, as patterns.
	Files []string
	Dials []Dial
	// Allows are lists in which a new item lets it do more, and Denies those in which an item that is gone does.
	Allows, Denies []string
	// OpenIfEmpty are those of Allows that allow everything if they have no item.
	OpenIfEmpty []string `yaml:"open_if_empty"`
	// Switches turn a hook on when they are true.
	Switches []string
	// Runs are commands that it runs by itself, and Addresses the servers to which it sends its conversations.
	Runs, Addresses []string
	// Hook is the key that holds Aerie's hook, and Matcher the one that says which tools that is called for.
	Hook, Matcher string
	// Variables are those of its .env that limit it.
	Variables []Variable
}

// Dial is a setting with a few values. Its last one switches a safeguard off.
type Dial struct {
	Key string
	// Values go from the strictest to the loosest. Usual is the one that holds if the key is missing.
	Values []string
	Usual  string
	// Off says what the last value means.
	Off string `yaml:"means"`
}

// Variable is one that switches a safeguard off when an agent's .env sets it.
type Variable struct {
	// Name may have * for any text.
	Name string
	// Values are those that do so, in lower case. With none, any new value does.
	Values []string
	// Usual says that those values are what holds without the variable, so that only a change from another counts.
	Usual bool
	// Off says what that means.
	Off string `yaml:"means"`
}

//go:embed safeguards.yaml
var safeguardsText []byte

// safeguards reads the file at its first use, which spares the hook the time.
var safeguards = sync.OnceValue(func() map[string]Safeguards {
	var file struct {
		Agents    map[string]Safeguards
		Variables []Variable
	}
	if err := yaml.Load(safeguardsText, &file, yaml.WithKnownFields()); err != nil {
		panic(err) // The file is part of the program.
	}
	for name, own := range file.Agents {
		own.Variables = append(own.Variables, file.Variables...)
		file.Agents[name] = own
	}
	return file.Agents
})

// Safeguards returns those of the agent, as safeguards.yaml lists them.
func (a *Agent) Safeguards() Safeguards { return safeguards()[a.Name] }
