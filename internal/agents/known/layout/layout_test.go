package layout_test

import (
	"testing"

	"aerie/internal/agents/known/layout"
)

// FuzzAnEditIsMadeOrChangesNothing holds for any file that parses, however it is laid out.
func FuzzAnEditIsMadeOrChangesNothing(f *testing.F) {
	for _, source := range []string{
		"a:\n  b:\n  - c: x # y\n  - [d]\nz: |\n  t\n", "a: {b: [{c: ~}, 'd',]}\r\n...\r\n", "? a\n: &x !!map\n  b:\nz: *x",
		"{\n\t\"a\": {\"b\": [ /* c */ {\"c\": 1}, null, ]} // d\n}", `{"z":1,"a":{"b":[{"c":"x"}]}}`, "\r\r\r\r",
	} {
		f.Add(source, false)
		f.Add(source, true)
	}
	f.Fuzz(func(t *testing.T, source string, isJSON bool) {
		format, path := layout.YAML, layout.Path{"a", "b", layout.Index(0), "c"}
		if isJSON {
			format = layout.JSON
		}
		d, err := layout.Parse(format, source)
		if err != nil {
			return
		}
		other := d.Text(layout.Path{"z"})
		for _, want := range []string{"", "new", ""} {
			before := d.String()
			if want == "" {
				err = d.Remove(path)
			} else {
				err = d.Set(path, want)
			}
			if (err != nil && d.String() != before) || (err == nil && want != "" && d.Text(path) != want) || d.Text(layout.Path{"z"}) != other {
				t.Fatalf("%q became %q, %v", before, d, err)
			}
		}
	})
}
