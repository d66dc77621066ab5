package serial

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/value"
)

// tomlWriter lays a document out as Python's toml package does, so that a file that Salt wrote stays as it is.
type tomlWriter struct {
	strings.Builder
	err error
}

// table is a dict with the dotted keys that lead to it.
type table struct {
	path string
	*value.Dict
}

func (t table) child(key string, dict *value.Dict) table {
	return table{strings.TrimPrefix(t.path+"."+tomlKey(key), "."), dict}
}

func (t table) subtables() (tables []table) {
	for key, v := range t.Named() {
		if dict, ok := v.(*value.Dict); ok {
			tables = append(tables, t.child(key, dict))
		}
	}
	return tables
}

// hasBody reports whether the table holds more than tables and None, which TOML lacks.
func (t table) hasBody() bool {
	return slices.ContainsFunc(t.Values(), func(v value.Value) bool { return !isDict(v) && !value.IsNone(v) })
}

func isDict(v value.Value) bool {
	_, ok := v.(*value.Dict)
	return ok
}

// asTables returns the items of a list that has only dicts.
func asTables(v value.Value) []value.Value {
	items, _ := value.Sequence(v)
	if slices.ContainsFunc(items, func(item value.Value) bool { return !isDict(item) }) {
		return nil
	}
	return items
}

func writeTOML(v value.Value, _ *value.Dict) (string, error) {
	root, ok := v.(*value.Dict)
	if !ok {
		return "", fmt.Errorf("toml serializes a dict, not %s", value.TypeName(v))
	}
	if err := checkDepth(v, 0); err != nil {
		return "", err
	}
	var w tomlWriter
	w.body(table{Dict: root})
	w.descendants(table{Dict: root}, true)
	return w.String(), w.err
}

// checkDepth refuses data that a writer would never get to the end of.
func checkDepth(v value.Value, depth int) error {
	members, _ := value.Sequence(v)
	if dict, ok := v.(*value.Dict); ok {
		members = dict.Values()
	}
	if depth > value.MaxDepth {
		return errEndless
	}
	for _, member := range members {
		if err := checkDepth(member, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// descendants writes the tables under t, one level after another.
func (w *tomlWriter) descendants(t table, spaced bool) {
	for waiting := t.subtables(); len(waiting) > 0; waiting = waiting[1:] {
		next, inner := waiting[0], waiting[0].subtables()
		if next.hasBody() || len(inner) == 0 {
			if spaced && w.Len() > 0 && !strings.HasSuffix(w.String(), "\n\n") {
				w.WriteString("\n")
			}
			w.WriteString("[" + next.path + "]\n")
			w.body(next)
		}
		waiting = append(waiting, inner...)
	}
}

func (w *tomlWriter) body(t table) {
	w.pairs(t)
	w.arrays(t)
}

func isPair(v value.Value) bool { return !isDict(v) && !value.IsNone(v) && len(asTables(v)) == 0 }

func (w *tomlWriter) pairs(t table) {
	for key, v := range t.Named() {
		if isPair(v) {
			w.WriteString(tomlKey(key) + " = " + w.inline(v) + "\n")
		}
	}
}

func (w *tomlWriter) arrays(t table) {
	for key, v := range t.Named() {
		for _, item := range asTables(v) {
			dict, _ := item.(*value.Dict)
			element := t.child(key, dict)
			w.WriteString("[[" + element.path + "]]\n")
			if slices.ContainsFunc(dict.Values(), isPair) {
				w.body(element)
				w.WriteString("\n")
			} else {
				w.WriteString("\n")
				w.body(element)
			}
			w.descendants(element, false)
		}
	}
}

func (w *tomlWriter) inline(v value.Value) string {
	var parts []string
	switch v := v.(type) {
	case moment:
		return string(v)
	case value.Bool:
		return strings.ToLower(value.String(v))
	case value.Int, *value.BigInt, value.Float:
		return strings.NewReplacer("e+0", "e+", "e-0", "e-").Replace(value.String(v))
	case *value.List, value.Tuple:
		for _, item := range value.Listify(v) {
			parts = append(parts, " "+w.inline(item)+",")
		}
		return "[" + strings.Join(parts, "") + "]"
	case *value.Dict:
		for key, item := range v.Named() {
			if !value.IsNone(item) {
				parts = append(parts, tomlKey(key)+" = "+w.inline(item))
			}
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	if _, isText := value.Unwrap(v).(value.Str); !isText {
		w.err = fmt.Errorf("TOML has no form for a value of type %s", value.TypeName(v))
	}
	return tomlString(value.String(v))
}

func tomlKey(key string) string {
	const bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	if key != "" && strings.Trim(key, bare) == "" {
		return key
	}
	return tomlString(key)
}

func tomlString(text string) string {
	quoted := []byte{'"'}
	for _, char := range text {
		switch simple := strings.IndexRune("\"\\\t\n\r", char); {
		case simple >= 0:
			quoted = append(quoted, '\\', `"\tnr`[simple])
		case unicode.IsPrint(char):
			quoted = append(quoted, string(char)...)
		case char <= 0xffff:
			quoted = fmt.Appendf(quoted, `\u%04x`, char)
		default:
			quoted = fmt.Appendf(quoted, `\U%08x`, char)
		}
	}
	return string(quoted) + `"`
}
