package render

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/render/serial"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// renderer is one step of a pipeline. It replaces the document's value.
type renderer func(ctx context.Context, env *module.Env, t Template, d *Document) error

// Renderers returns the names of the renderers that Brine has.
func Renderers() []string {
	return []string{"gpg", "jinja", "json", "py", "pyobjects", "toml", "yaml", "yamlex"}
}

func findRenderer(name string) renderer {
	switch name {
	case "jinja":
		return jinjaStep
	case "yaml":
		return parsingStep(name, yaml.SLS.Load)
	case "yamlex":
		return parsingStep(name, yaml.Extended.Load)
	case "json":
		return parsingStep(name, loadJSON)
	case "toml":
		return tomlStep
	case "py":
		return pythonStep
	case "pyobjects":
		return objectsStep
	case "gpg":
		return gpgStep
	}
	return nil
}

func choosePipeline(env *module.Env, pipeline string, source *diag.Source) ([]renderer, error) {
	where := diag.Span{Source: source}
	firstLine, _ := source.Line(1)
	if named, ok := strings.CutPrefix(firstLine, "#!"); ok && !strings.HasPrefix(named, "/") {
		pipeline, where.Line = named, 1
	}
	pipeline = cmp.Or(strings.TrimSpace(pipeline), env.Config.Text("renderer"), "jinja|yaml")
	// The old spelling of "jinja|yaml" is "yaml_jinja".
	if format, engine, ok := strings.Cut(pipeline, "_"); ok && slices.Contains([]string{"yaml", "yamlex", "json"}, format) {
		pipeline = engine + "|" + format
	}
	var steps []renderer
	for part := range strings.SplitSeq(pipeline, "|") {
		name, option, _ := strings.Cut(strings.TrimSpace(part), " ")
		step, problem := chooseRenderer(env, name, strings.TrimSpace(option))
		if problem != nil {
			problem.Span = where
			return nil, problem
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// chooseRenderer prefers Brine's renderer to a plug-in of the same name, so that most templates never look for one.
func chooseRenderer(env *module.Env, name, option string) (renderer, *diag.Diagnostic) {
	allowed := env.Config.Strings("renderer_whitelist")
	switch {
	case slices.Contains(env.Config.Strings("renderer_blacklist"), name), len(allowed) > 0 && !slices.Contains(allowed, name):
		return nil, diag.Errorf(diag.Span{}, "the renderer '%s' is forbidden by renderer_blacklist or renderer_whitelist", name)
	case name == "jinja" && option != "" && option != "-s":
		return nil, diag.Errorf(diag.Span{}, "the renderer 'jinja' has no option '%s'", option)
	}
	if step := findRenderer(name); step != nil {
		return step, nil
	}
	if plugin, exists := python.Renderers.Find(env, name); exists {
		return pluginStep(plugin, option), nil
	}
	return nil, diag.Errorf(diag.Span{}, "the renderer '%s' is not available: Brine has %s", name, strings.Join(Renderers(), ", ")).
		WithHint(diag.Nearest(name, Renderers()))
}

func pluginStep(plugin python.Plugin, option string) renderer {
	return func(ctx context.Context, env *module.Env, t Template, d *Document) (err error) {
		keywords := value.DictOf("tmplpath", t.local, "context", t.Context.Copy())
		if option != "" {
			keywords.Set("argline", value.Str(option))
		}
		d.Value, err = plugin.Render(ctx, env, d.Value, t.Saltenv, t.SLS, keywords)
		return err
	}
}

// text returns what the previous step made, for a renderer that reads text.
func (d *Document) text(renderer string) (string, error) {
	text, isText := d.Value.(value.Str)
	if !isText {
		return "", diag.Errorf(diag.Span{Source: d.source}, "the renderer '%s' reads text, but the one before it made a %s", renderer, d.Value.TypeName())
	}
	return string(text), nil
}

func jinjaStep(ctx context.Context, env *module.Env, t Template, d *Document) (err error) {
	if t.Text, err = d.text("jinja"); err != nil {
		return err
	}
	output, err := renderJinja(ctx, env, t, true)
	if err != nil {
		return err
	}
	d.Value, d.passes = value.Str(output.Text), append(d.passes, output)
	return nil
}

func parsingStep(name string, load func(*diag.Source) (value.Value, error)) renderer {
	return func(_ context.Context, _ *module.Env, t Template, d *Document) error {
		text, err := d.text(name)
		if err != nil {
			return err
		}
		if d.Value, err = load(&diag.Source{Name: t.Name, Text: text}); err != nil {
			return d.trace(err)
		}
		if name != "json" && !value.Truth(d.Value) {
			d.Value = value.NewDict()
		}
		d.setParsed(text)
		return nil
	}
}

func loadJSON(source *diag.Source) (value.Value, error) {
	text := source.Text
	if strings.HasPrefix(text, "#!") {
		_, rest, _ := strings.Cut(text, "\n")
		text = "\n" + rest // the lines keep their numbers
	}
	if strings.TrimSpace(text) == "" {
		return value.NewDict(), nil
	}
	return pyjson.Load(&diag.Source{Name: source.Name, Text: text})
}

func tomlStep(_ context.Context, _ *module.Env, t Template, d *Document) error {
	text, err := d.text("toml")
	if err == nil {
		d.Value, err = serial.Read("toml", &diag.Source{Name: t.Name, Text: text}, nil)
	}
	return d.trace(err)
}

func pythonStep(ctx context.Context, env *module.Env, t Template, d *Document) (err error) {
	if t.Text, err = d.text("py"); err == nil {
		d.Value, err = python.Render(ctx, env, t.local, t.Text, t.Saltenv, t.SLS, t.Context)
	}
	return err
}

func objectsStep(ctx context.Context, env *module.Env, t Template, d *Document) (err error) {
	if t.Text, err = d.text("pyobjects"); err == nil {
		d.Value, err = python.RenderObjects(ctx, env, t.local, t.Text, t.Saltenv, t.SLS)
	}
	return err
}

func gpgStep(_ context.Context, env *module.Env, t Template, d *Document) (err error) {
	decrypter := newDecrypter(env, value.Truth(t.Context.Get("translate_newlines")))
	if d.Value, err = decrypter.value(d.Value); err != nil {
		return diag.Errorf(d.Locate(decrypter.path...), "%w", err)
	}
	return nil
}

// Decrypt replaces each encrypted message in v, for the option decrypt_pillar.
// It changes dicts and lists in place.
func Decrypt(_ context.Context, env *module.Env, renderer string, v value.Value) (value.Value, error) {
	if renderer != "gpg" {
		return nil, fmt.Errorf("the decryption renderer '%s' is not available: Brine has gpg", renderer)
	}
	return newDecrypter(env, true).value(v)
}
