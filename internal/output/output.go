// Package output formats return data for people and for scripts. Its
// outputters have Salt's names and make Salt's bytes, since scripts parse them.
package output

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

// Options tune an outputter. The zero value gives Salt's defaults, without colour.
type Options struct {
	Color   bool
	Retcode int // the job's; if it is not zero, nested output is framed in red
	// Config is Salt's opts, for state_output and its kin, output_indent,
	// nested_indent, strip_colors, color_theme and out.table.*. It may be nil.
	Config *value.Dict
}

// outputter turns data into text. It returns errShape for data that is not of its kind.
type outputter func(*style, value.Value) (string, error)

var errShape = errors.New("the data does not suit this outputter")

var outputters = map[string]outputter{
	"highstate":           highstate,
	"json":                asJSON,
	"key":                 keyLists,
	"nested":              nested,
	"newline_values_only": valuesOnly,
	"no_return":           noReturn,
	"pprint":              pretty,
	"profile":             profile,
	"quiet":               quiet,
	"raw":                 raw,
	"table":               tables,
	"txt":                 asText,
	"yaml":                asYAML,
}

// lookup also knows the outputters' other names.
func lookup(name string) outputter {
	switch name {
	case "", "grains":
		return nested
	case "text":
		return asText
	}
	return outputters[name]
}

// Names lists the outputters.
func Names() []string { return slices.Sorted(maps.Keys(outputters)) }

// Known reports whether name is an outputter. The empty name is the default one, nested.
func Known(name string) bool { return lookup(name) != nil }

// Write prints data, which is usually {minion: return}, and a newline. It prints
// nothing if the text is empty. It does not change data.
func Write(w io.Writer, name string, data value.Value, opts Options) error {
	if name == "json" {
		return pyjson.WriteLine(w, data, jsonOptions(opts.Config))
	}
	text, err := Format(name, data, opts)
	if err != nil || text == "" {
		return err
	}
	_, err = io.WriteString(w, text+"\n")
	return err
}

// Format returns the text that [Write] prints, with no white space at its end.
// Data that does not suit the outputter is shown as nested shows it.
func Format(name string, data value.Value, opts Options) (string, error) {
	format := lookup(name)
	if format == nil {
		return "", errors.New(strings.TrimSpace(fmt.Sprintf("%q is not an outputter. %s", name, diag.Nearest(name, Names()))))
	}
	s, err := newStyle(opts)
	if err != nil {
		return "", err
	}
	text, err := format(s, data)
	if errors.Is(err, errShape) {
		text, err = nested(s, data)
	}
	return trimEnd(text), err
}

func trimEnd(text string) string { return strings.TrimRightFunc(text, unicode.IsSpace) }

// sortedKeys sorts by value, or as text if the keys are of mixed types.
func sortedKeys(d *value.Dict) []value.Value {
	keys := d.Keys()
	if value.Sort(keys) != nil {
		slices.SortFunc(keys, func(a, b value.Value) int { return strings.Compare(value.String(a), value.String(b)) })
	}
	return keys
}

// sortedEntries is a loop over d in the order of sortedKeys.
func sortedEntries(d *value.Dict) iter.Seq2[string, value.Value] {
	return func(yield func(string, value.Value) bool) {
		for _, key := range sortedKeys(d) {
			if v, _ := d.Lookup(key); !yield(value.String(key), v) {
				return
			}
		}
	}
}

func isCollection(v value.Value) bool {
	_, isList := value.Sequence(v)
	_, isDict := v.(*value.Dict)
	return isList || isDict
}
