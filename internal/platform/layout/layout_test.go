package layout_test

import (
	"testing"

	"aerie/internal/platform/layout"
)

// FuzzAnEditIsMadeOrChangesNothing holds for any file that parses, however it is laid out.
func FuzzAnEditIsMadeOrChangesNothing(f *testing.F) {
	for _, source := range []string{
		"a:\n  b:\n  - c: x # y\n  - [d]\nz: |\n  t\n", "a: {b: [{c: ~}, 'd',]}\r\n...\r\n", "? a\n: &x !!map\n  b:\nz: *x",
		"{\n\t\"a\": {\"b\": [ /* c */ {\"c\": 1}, null, ]} // d\n}", `{"z":1,"a":{"b":[{"c":"x"}]}}`, "\r\r\r\r",
		"{z: 'it\\'s', a: {b: [{c: 0x1F,},], /* d */ e: .5}} // f",
	} {
		f.Add(source, false)
		f.Add(source, true)
	}
	f.Fuzz(func(t *testing.T, source string, isJSON bool) {
		format, path := layout.YAML, layout.Path{"a", "b", layout.Index(0), "c"}
		if isJSON {
			format = layout.JSON5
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

func TestJSON5IsRead(t *testing.T) {
	for source, want := range map[string]string{
		`{a: 'say "hi", it\'s // no comment'}`:       `say "hi", it's // no comment`,
		"{a: 'one \\\ntwo \\\r\nthree'}":             "one two three",
		`{"a": "\x41\u00e9\ud83e\udd85\v\0\q\/\\n"}`: "Aé🦅\v\x00q/\\n",
		"{a: 'a\tb'}": "a\tb",
		"// it's\n{\u00a0$é_1: [+1, .5, 5., 0xFF, -Infinity, NaN], a/* ' */: 'x',} // end": "x",
		`{null: null, true: true, \u0061 : 'x'}`:                                           "x",
	} {
		d, err := layout.Parse(layout.JSON5, source)
		if err != nil {
			t.Errorf("%q: %v", source, err)
		} else if got := d.Text(layout.Path{"a"}); got != want || d.String() != source {
			t.Errorf("%q has %q, want %q", source, got, want)
		}
	}
	for _, source := range []string{`{a: b}`, `{a-b: 1}`, `{1: 1}`, `{a: 'x}`, "{a: 'x\ny'}", `{a: 1 b: 2}`, `{a: 01}`, `{a: '\xZZ'}`, `{} /*`, `{a: 1/**/2}`} {
		if _, err := layout.Parse(layout.JSON5, source); err == nil {
			t.Errorf("%q was read", source)
		}
	}
}
