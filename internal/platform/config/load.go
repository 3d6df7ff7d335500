package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-viper/mapstructure/v2"
	"github.com/knadh/koanf/providers/confmap"
	"github.com/knadh/koanf/providers/env/v2"
	"github.com/knadh/koanf/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// ReadText reads a file that a person saved, as UTF-8 with LF line ends.
func ReadText(path string) (string, error) {
	b, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	b, _, err = transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), b)
	return strings.ReplaceAll(string(b), "\r\n", "\n"), err
}

// Load reads the home's aerie.yaml and the AERIE_ variables in environ.
func Load(home Home, environ []string) (*Settings, error) {
	source, err := ReadText(home.Settings())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, change.Errorf(change.ErrNotFound, "there is no %s", home.Settings()).
			Hintf("make one: aerie init, or aerie init --sample to try it on sample files")
	}
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return nil, change.Errorf(change.ErrInvalid, "%s is not UTF-8 text", home.Settings()).Hintf("save it as UTF-8")
	}
	if err != nil {
		return nil, fmt.Errorf("read the settings: %w", err)
	}
	return Parse(home, source, environ)
}

// Parse is Load for a text that need not be on disk.
func Parse(home Home, source string, environ []string) (*Settings, error) {
	var s *Settings
	tree, keys, faults := readYAML(source)
	if len(faults) == 0 {
		s, faults = decode(tree, environ)
	}
	if len(faults) == 0 {
		faults = s.complete(home, keys)
	}
	if len(faults) == 0 {
		return s, nil
	}
	if line, what := text.FalseSpacing(source); line > 0 {
		faults = slices.Insert(faults, 0, fault{line: line, message: "there is " + what})
	}
	lines := make([]string, len(faults))
	for i, f := range faults {
		lines[i] = f.place(home, keys, environ) + ": " + f.message
	}
	return nil, change.Errorf(change.ErrInvalid, "%s", strings.Join(lines, "\n")).
		Hintf("correct the file and try again; docs/reference/settings.md lists every key")
}

// fault is a mistake at a key such as rules[2].tier, or at a line.
type fault struct {
	key, message string
	line         int
}

func faultAt(key, format string, args ...any) fault {
	return fault{key: key, message: key + " " + fmt.Sprintf(format, args...)}
}

// place names the variable or the line that the mistake is in.
func (f fault) place(home Home, keys keyLines, environ []string) string {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if key, _ := variableKey(name, value); strings.HasPrefix(name, "AERIE_") && key != "" && (under(key, f.key) || under(f.key, key)) {
			return name
		}
	}
	if line := cmp.Or(f.line, keys[f.key]); line > 0 {
		return fmt.Sprintf("%s, line %d", home.Settings(), line)
	}
	return home.Settings()
}

func under(key, section string) bool {
	return key == section || strings.HasPrefix(key, section+".") || strings.HasPrefix(key, section+"[")
}

func decode(tree map[string]any, environ []string) (*Settings, []fault) {
	k := koanf.New(".")
	variables := env.Provider(".", env.Opt{Prefix: "AERIE_", TransformFunc: variableKey, EnvironFunc: func() []string { return environ }})
	if err := errors.Join(k.Load(confmap.Provider(tree, ""), nil), k.Load(variables, nil)); err != nil {
		return nil, []fault{{message: err.Error()}}
	}

	s := &Settings{Listen: "127.0.0.1:7421", ExpireAfter: 72 * time.Hour, Backup: Backup{Keep: usualBackups}, Schema: Schema{
		Migrations: "os:migrations", Page: "vault:wiki/personal-os-schema.md", Timeout: time.Minute,
	}}
	var seen mapstructure.Metadata
	err := k.UnmarshalWithConf("", s, koanf.UnmarshalConf{DecoderConfig: &mapstructure.DecoderConfig{
		DecodeHook: convert, Metadata: &seen, Result: s,
	}})
	faults := decodeFaults(err)
	slices.Sort(seen.Unused)
	for _, key := range seen.Unused {
		names := siblings(key)
		advice := "here you can use " + strings.Join(names, ", ")
		if slices.Contains(names, key[strings.LastIndexByte(key, '.')+1:]) {
			advice = "write each part as a key of its own, inside the one before"
		}
		faults = append(faults, faultAt(key, "is not a setting; %s", advice))
	}
	return s, faults
}

// variableKey maps AERIE_DATABASE__URL to database.url. It passes over an empty
// variable, and one such as AERIE_HOME that does not look like a setting.
func variableKey(name, value string) (string, any) {
	key := strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(name, "AERIE_")), "__", ".")
	if value == "" || (!strings.Contains(key, ".") && !slices.Contains(siblings(key), key)) {
		return "", nil
	}
	return key, value
}

func decodeFaults(err error) (faults []fault) {
	switch e := err.(type) { //nolint:errorlint // this walks the tree itself
	case nil:
	case *mapstructure.DecodeError:
		return []fault{faultAt(e.Name(), "%v", e.Unwrap())}
	case interface{ Unwrap() []error }:
		for _, inner := range e.Unwrap() {
			faults = append(faults, decodeFaults(inner)...)
		}
	case interface{ Unwrap() error }:
		return decodeFaults(e.Unwrap())
	default:
		return []fault{{message: err.Error()}}
	}
	return faults
}

// siblings lists the keys that may stand where key does.
func siblings(key string) (names []string) {
	section := reflect.TypeFor[Settings]()
	for part := range strings.SplitSeq(key, ".") {
		part, _, _ = strings.Cut(part, "[")
		names = nil
		var next reflect.Type
		for field := range section.Fields() {
			if name := field.Tag.Get("koanf"); name != "-" {
				names = append(names, name)
				if name == part {
					next = field.Type
				}
			}
		}
		for next != nil && (next.Kind() == reflect.Pointer || next.Kind() == reflect.Slice) {
			next = next.Elem()
		}
		if next == nil || next.Kind() != reflect.Struct {
			break
		}
		section = next
	}
	return names
}
