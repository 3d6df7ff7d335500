package status

import (
	"errors"
	"fmt"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v4"
)

const mostSource = 64 << 10

// Signal is the file that one section is made from.
type Signal struct {
	// Name is the file's, such as "overdue.yaml".
	Name, Source string
	// Err says why the file could not be read.
	Err error

	builtIn bool
}

// IsSignal reports whether a file of that name, in the signals folder, is one.
func IsSignal(name string) bool {
	return strings.HasSuffix(name, ".yaml") && !strings.HasPrefix(name, ".")
}

type definition struct {
	Title    string `yaml:"title"`
	SQL      string `yaml:"sql"`
	Template string `yaml:"template"`

	compiled *template.Template
}

// parse returns the title even with an error, if it got that far.
func (s Signal) parse() (d definition, err error) {
	if s.Err != nil {
		return d, s.Err
	}
	if len(s.Source) > mostSource {
		return d, fmt.Errorf("it is past the limit of %d KiB; move the long query into a view", mostSource>>10)
	}
	const form = "a signal has the keys title, sql and template"
	if strings.TrimSpace(s.Source) == "" {
		return d, errors.New("it is empty; " + form)
	}
	if err := yaml.Load([]byte(s.Source), &d, yaml.WithKnownFields()); err != nil {
		return d, fmt.Errorf("%w; %s", err, form)
	}
	switch {
	case strings.TrimSpace(d.Title) == "":
		return d, errors.New("it has no title; " + form)
	case strings.TrimSpace(d.Template) == "":
		return d, errors.New("it has no template; " + form)
	case strings.TrimSpace(d.SQL) == "" && !strings.Contains(d.Template, ".Proposals"):
		return d, errors.New("it has no sql; " + form)
	}
	d.compiled, err = compile(d.Template)
	return d, err
}
