package filters

import (
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja"
	"github.com/brine-cm/brine/internal/jinja/builtin"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

func addSerializers(filters object.Library) {
	filters.Add("yaml(value, flow_style?)", func(c *object.Call) value.Value {
		// Salt writes NULL for what is undefined, and trees use that for optional settings.
		return toYAML(c.Raw(0), c.Raw(1), yaml.Flow)
	})
	filters.Add("dict_to_sls_yaml_params(value, flow_style?)", func(c *object.Call) value.Value {
		arguments := value.NewList()
		for key, v := range c.Dict(0).All() {
			argument := value.NewDict()
			argument.Put(key, v)
			arguments.Append(argument)
		}
		return toYAML(arguments, c.Raw(1), yaml.Block)
	})
	filters.Add("json(value, sort_keys?, indent?)", func(c *object.Call) value.Value {
		text, err := pyjson.Dump(c.Printable(0), pyjson.Options{SortKeys: c.BoolOr(1, true)}.WithIndent(c.Value(2)))
		return c.Result(object.Markup(text), err)
	})
	filters["json"].Appender = appendJSON
	filters.Add("tojson(val, indent?, sort_keys?, ensure_ascii?, separators?)", toJSON)
	filters.Add("python(value)", func(c *object.Call) value.Value { return object.Markup(pytext.Pretty(c.Printable(0))) })
	filters.Add("xml(value)", toXML)
	filters.Add("yaml_dquote(text)", func(c *object.Call) value.Value { return doubleQuoted(c.Text(0)) })
	filters.Add("yaml_squote(text)", singleQuoted)
	filters.Add("yaml_encode(data)", yamlScalar)
	filters.Add("load_yaml(value)", func(c *object.Call) value.Value { return load(c, yaml.Imported.Load) })
	filters.Add("load_json(value)", func(c *object.Call) value.Value { return load(c, pyjson.Load) })
	filters.Add("load_text(value)", func(c *object.Call) value.Value {
		if imported, ok := c.Raw(0).(*jinja.Module); ok {
			return value.Str(imported.Text)
		}
		return c.Raw(0)
	})
}

func toYAML(v, flowStyle value.Value, layout yaml.Layout) value.Value {
	if flowStyle != nil {
		layout = yaml.LayoutOf(flowStyle)
	}
	text := strings.TrimFunc(yaml.Dump(v, yaml.DumpOptions{Layout: layout, HeedOrdered: true}), pytext.IsSpace)
	return object.Markup(strings.TrimSuffix(text, "\n..."))
}

func appendJSON(s *object.State, out []byte, v value.Value) ([]byte, error) {
	if err := s.CheckPrintable(v); err != nil {
		return nil, err
	}
	return pyjson.Append(out, v, pyjson.Options{SortKeys: true})
}

func toJSON(c *object.Call) value.Value {
	options := pyjson.Options{SortKeys: c.Bool(2), ASCII: c.BoolOr(3, true)}.WithIndent(c.Value(1))
	if c.Given(4) {
		if separators, err := object.Unpack(c.State, c.Raw(4), 2); c.Check(err) {
			options.ItemSeparator = value.Text(separators[0])
			options.KeySeparator = value.Text(separators[1])
		}
	}
	return value.Str(builtin.HTMLSafeJSON(c, options))
}

func doubleQuoted(text string) value.Value {
	quoted := yaml.Dump(value.Str(text), yaml.DumpOptions{Style: '"', ASCII: true, Width: -1})
	return value.Str(quoted[:strings.LastIndexByte(quoted, '"')+1])
}

func singleQuoted(c *object.Call) value.Value {
	var quoted strings.Builder
	previous := rune(0)
	for _, r := range c.Text(0) {
		// A lone line break would be read back as a space.
		if r == '\'' || r == '\n' && previous != '\n' {
			quoted.WriteRune(r)
		}
		quoted.WriteRune(r)
		previous = r
	}
	return value.Str("'" + quoted.String() + "'")
}

func yamlScalar(c *object.Call) value.Value {
	if text, isText := object.AsText(c.Value(0)); isText {
		return doubleQuoted(text)
	}
	if !value.IsNumber(c.Raw(0)) && !value.IsNone(c.Raw(0)) {
		return c.WrongType(0, "a string, a number, a boolean or None")
	}
	return value.Unwrap(toYAML(c.Raw(0), nil, yaml.Flow))
}

// load parses the first argument: text, or a template that was imported.
func load(c *object.Call, parse func(*diag.Source) (value.Value, error)) value.Value {
	imported, isModule := c.Raw(0).(*jinja.Module)
	if !isModule {
		return c.Result(parse(&diag.Source{Name: "the loaded text", Text: c.Data(0)}))
	}
	data, err := parse(&diag.Source{Name: imported.Name, Text: imported.Text})
	return c.Result(data, imported.Trace(err))
}
