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
	"aerie/internal/platform/homedir"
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
func Load(home homedir.Home, environ []string) (*Settings, error) {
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
func Parse(home homedir.Home, source string, environ []string) (*Settings, error) {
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
		faults = slices.Insert(faults, 0, Fault{line: line, message: "there is " + what})
	}
	lines := make([]string, len(faults))
	for i, f := range faults {
		lines[i] = f.place(home, keys, environ) + ": " + f.message
	}
	return nil, change.Errorf(change.ErrInvalid, "%s", strings.Join(lines, "\n")).
		Hintf("correct the file and try again; docs/reference/settings.md lists every key")
}

// Fault is a mistake at a key such as rules[2].tier, or at a line.
type Fault struct {
	key, message string
	line         int
}

// faultAt makes a Fault whose message starts with its key.
func faultAt(key, format string, args ...any) Fault {
	return Fault{key: key, message: key + " " + fmt.Sprintf(format, args...)}
}

// Faults collects the mistakes in the settings.
type Faults []Fault

// Check adds a Fault at key unless ok is true. It returns ok.
func (f *Faults) Check(ok bool, key, format string, args ...any) bool {
	if !ok {
		*f = append(*f, faultAt(key, format, args...))
	}
	return ok
}

// Required adds a Fault for each key of a section whose value is empty.
func (f *Faults) Required(section string, namesAndValues ...string) {
	for pair := range slices.Chunk(namesAndValues, 2) {
		f.Check(pair[1] != "", section+"."+pair[0], "is missing")
	}
}

// usable adds a Fault if there is an error, and reports whether there is none.
func (f *Faults) usable(key string, err error) bool {
	return f.Check(err == nil, key, "cannot be used: %v", err)
}

// place names the variable or the line that the mistake is in.
func (f Fault) place(home homedir.Home, keys keyLines, environ []string) string {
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

func decode(tree map[string]any, environ []string) (*Settings, []Fault) {
	k := koanf.New(".")
	variables := env.Provider(".", env.Opt{Prefix: "AERIE_", TransformFunc: variableKey, EnvironFunc: func() []string { return environ }})
	if err := errors.Join(k.Load(confmap.Provider(tree, ""), nil), k.Load(variables, nil)); err != nil {
		return nil, []Fault{{message: err.Error()}}
	}

	s := &Settings{Listen: "127.0.0.1:7421", ExpireAfter: 72 * time.Hour, Backup: Backup{Keep: usualBackups}, Schema: Schema{
		Migrations: "os:migrations", Page: "vault:wiki/personal-os-schema.md", Timeout: time.Minute,
	}}
	faults := decodeInto(s, "", k.Raw())
	return s, append(faults, s.Chat.decodeServers()...)
}

// decodeInto fills a struct from what is written under a key, which is empty for the whole file.
func decodeInto(section any, key string, written any) []Fault {
	var seen mapstructure.Metadata
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{DecodeHook: convert, Metadata: &seen, Result: section, TagName: "koanf"})
	if err == nil {
		err = decoder.Decode(written)
	}
	faults := decodeFaults(key, err)
	slices.Sort(seen.Unused)
	for _, name := range seen.Unused {
		faults = append(faults, unknownKey(joinKey(key, name)))
	}
	return faults
}

func joinKey(section, name string) string { return strings.Trim(section+"."+name, ".") }

func unknownKey(key string) Fault {
	names := siblings(key)
	if slices.Contains(names, key[strings.LastIndexByte(key, '.')+1:]) {
		return faultAt(key, "is not a setting; write each part as a key of its own, inside the one before")
	}
	return faultAt(key, "is not a setting; here you can use %s", strings.Join(names, ", "))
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

func decodeFaults(section string, err error) (faults []Fault) {
	switch e := err.(type) { //nolint:errorlint // this walks the tree itself
	case nil:
	case *mapstructure.DecodeError:
		return []Fault{faultAt(joinKey(section, e.Name()), "%v", e.Unwrap())}
	case interface{ Unwrap() []error }:
		for _, inner := range e.Unwrap() {
			faults = append(faults, decodeFaults(section, inner)...)
		}
	case interface{ Unwrap() error }:
		return decodeFaults(section, e.Unwrap())
	default:
		return []Fault{{message: err.Error()}}
	}
	return faults
}

// KeysOf returns the fields of a section, each with the name of its key.
func KeysOf(section reflect.Type) (fields []reflect.StructField) {
	if section == reflect.TypeFor[Chat]() {
		for _, system := range chatSystems {
			fields = append(fields, reflect.StructField{Name: system.Name, Type: reflect.TypeOf(system.ChatSettings)})
		}
	}
	for field := range section.Fields() {
		if field.Name, _, _ = strings.Cut(field.Tag.Get("koanf"), ","); field.Name != "" && field.Name != "-" {
			fields = append(fields, field)
		}
	}
	return fields
}

// siblings lists the keys that may stand where key does.
func siblings(key string) (names []string) {
	section := reflect.TypeFor[Settings]()
	for part := range strings.SplitSeq(key, ".") {
		part, _, _ = strings.Cut(part, "[")
		names = nil
		var next reflect.Type
		for _, field := range KeysOf(section) {
			if names = append(names, field.Name); field.Name == part {
				next = field.Type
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
