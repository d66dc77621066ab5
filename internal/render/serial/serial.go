// Package serial holds Salt's serializers: the formats that slsutil.serialize
// and file.serialize write, with the options of the Python libraries behind them.
package serial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// format is one serializer. Its options are checked before write or read runs.
type format struct {
	options string
	write   func(v value.Value, options *value.Dict) (string, error)
	read    func(source *diag.Source, options *value.Dict) (value.Value, error)
}

func withoutOptions(load func(*diag.Source) (value.Value, error)) func(*diag.Source, *value.Dict) (value.Value, error) {
	return func(source *diag.Source, _ *value.Dict) (value.Value, error) { return load(source) }
}

func find(name string, options *value.Dict) (format, error) {
	const yamlOptions = "default_flow_style default_style indent width allow_unicode sort_keys explicit_start explicit_end canonical"
	found, known := map[string]format{
		"json":         {"indent sort_keys separators ensure_ascii", writeJSON, withoutOptions(pyjson.Load)},
		"yaml":         {yamlOptions, writeYAML, withoutOptions(yaml.Standard.Load)},
		"yamlex":       {yamlOptions, writeYAML, withoutOptions(yaml.Extended.Load)},
		"python":       {"", writePython, nil},
		"msgpack":      {"", writeMessagePack, withoutOptions(readMessagePack)},
		"keyvalue":     {"separator quoting line_ending", writeKeyValue, readKeyValue},
		"configparser": {"allow_no_value", writeINI, readINI},
		"toml":         {"", writeTOML, withoutOptions(readTOML)},
		"plist":        {"fmt sort_keys skipkeys", writePlist, readPlist},
	}[name]
	if !known {
		return found, fmt.Errorf("the serializer '%s' is not available: Brine has configparser, json, keyvalue, msgpack, plist, python, toml, yaml and yamlex", name)
	}
	for option := range options.Named() {
		if !slices.Contains(strings.Fields(found.options), option) {
			return found, fmt.Errorf("the serializer '%s' has no option '%s'", name, option)
		}
	}
	return found, nil
}

// Write serializes v in the named format. options may be nil.
func Write(name string, v value.Value, options *value.Dict) (string, error) {
	found, err := find(name, options)
	if err != nil {
		return "", err
	}
	return found.write(v, options)
}

// MakesBytes reports whether Salt returns the named format as bytes, and not as text.
func MakesBytes(name string) bool { return name == "msgpack" || name == "plist" }

// Read parses source in the named format. options may be nil.
func Read(name string, source *diag.Source, options *value.Dict) (value.Value, error) {
	found, err := find(name, options)
	if err != nil {
		return nil, err
	}
	if found.read == nil {
		return nil, fmt.Errorf("the serializer '%s' cannot deserialize", name)
	}
	return found.read(source, options)
}

func writeJSON(v value.Value, options *value.Dict) (string, error) {
	layout := pyjson.Options{SortKeys: value.Truth(options.Get("sort_keys")), ASCII: value.Truth(options.Get("ensure_ascii"))}
	layout = layout.WithIndent(options.Get("indent"))
	if separators := value.Strings(options.Get("separators")); len(separators) == 2 {
		layout.ItemSeparator, layout.KeySeparator = separators[0], separators[1]
	} else if len(separators) > 0 {
		return "", fmt.Errorf("separators must be a pair, not %s", value.Repr(options.Get("separators")))
	}
	return pyjson.Dump(v, layout)
}

func writeYAML(v value.Value, options *value.Dict) (string, error) {
	isOn := func(option string) bool { return value.Truth(options.Get(option)) }
	layout := yaml.DumpOptions{
		Layout:        yaml.LayoutOf(value.OrNone(options.Get("default_flow_style"))),
		ASCII:         !isOn("allow_unicode"),
		KeepOrder:     options.Has("sort_keys") && !isOn("sort_keys"),
		ExplicitStart: isOn("explicit_start"),
		ExplicitEnd:   isOn("explicit_end"),
		Canonical:     isOn("canonical"),
	}
	layout.Indent, _ = value.AsInt(options.Get("indent"))
	layout.Width, _ = value.AsInt(options.Get("width"))
	if style := options.Text("default_style"); style != "" {
		layout.Style = style[0]
	}
	return strings.TrimSuffix(strings.TrimSuffix(yaml.Dump(v, layout), "\n"), "\n..."), nil
}

// writePython goes through JSON, which turns tuples into lists and keys into strings.
func writePython(v value.Value, _ *value.Dict) (string, error) {
	text, err := pyjson.Dump(v, pyjson.Options{})
	if err != nil {
		return "", err
	}
	plain, err := pyjson.LoadString(text)
	return pytext.Pretty(plain), err
}

func writeKeyValue(v value.Value, options *value.Dict) (string, error) {
	entries, isList := value.Sequence(v)
	if dict, isDict := v.(*value.Dict); isDict {
		entries = object.Pairs(dict)
	} else if !isList {
		return "", fmt.Errorf("keyvalue serializes a dict or a list of pairs, not %s", value.TypeName(v))
	}
	lines := make([]string, len(entries))
	for i, entry := range entries {
		pair, _ := value.Sequence(entry)
		if len(pair) != 2 {
			return "", fmt.Errorf("item %d of the list is not a pair", i+1)
		}
		text := value.String(pair[1])
		if value.Truth(options.Get("quoting")) {
			text = shell.Quote(text)
		}
		lines[i] = value.String(pair[0]) + cmp.Or(options.Text("separator"), "=") + text
	}
	return strings.Join(lines, cmp.Or(options.Text("line_ending"), "\n")), nil
}

func readKeyValue(source *diag.Source, options *value.Dict) (value.Value, error) {
	settings := value.NewDict()
	separator := cmp.Or(options.Text("separator"), "=")
	for i, line := range pytext.Lines(strings.TrimPrefix(source.Text, "\uFEFF"), false) {
		key, text, found := strings.Cut(line, separator)
		if !found {
			return nil, fmt.Errorf("line %d of %s has no '%s'", i+1, source.Name, separator)
		}
		if last := len(text) - 1; options.Get("quoting") == value.False && last > 0 && text[0] == text[last] && strings.ContainsAny(text[:1], `'"`) {
			text = text[1:last]
		}
		settings.Set(key, value.Str(text))
	}
	return settings, nil
}
