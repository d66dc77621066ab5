package render

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render/filters"
	"github.com/brine-cm/brine/internal/value"
)

// environments holds a *jinja.Environment for each syntax.Options in use, so
// that a template is compiled once in a process.
var environments sync.Map

func environmentFor(options syntax.Options) *jinja.Environment {
	known, ok := environments.Load(options)
	if !ok {
		extension := jinja.Extension{Filters: filters.Filters(), Tests: filters.Tests(), Globals: filters.Globals(), Tags: tags()}
		known, _ = environments.LoadOrStore(options, jinja.NewEnvironment(options, extension))
	}
	environment, _ := known.(*jinja.Environment)
	return environment
}

// renderJinja renders t. inPipeline is set for a renderer's input, as against a managed file.
func renderJinja(ctx context.Context, env *module.Env, t Template, inPipeline bool) (*jinja.Output, error) {
	t.Saltenv = cmp.Or(t.Saltenv, env.Saltenv())
	setting := "jinja_env"
	if inPipeline && t.SLS != "" {
		setting = "jinja_sls_env"
	}
	options, err := syntaxOptions(env, setting)
	if err != nil {
		return nil, err
	}
	variables := templateVariables(env, t, inPipeline)
	files := &loader{env: env, saltenv: t.Saltenv, mainFolder: cmp.Or(variables.Text("tpldir"), path.Dir(t.Path))}
	output, err := environmentFor(options).Render(ctx, &jinja.File{Source: diag.Source{Name: t.Name, Text: t.Text}, Path: t.Path}, jinja.Input{
		Variables: variables,
		Loader:    func(name string, from *jinja.File) (*jinja.File, error) { return files.load(ctx, name, from) },
		Host:      env,
		Limits:    limits(env.Config),
		Lenient:   env.Config.Bool("allow_undefined"),
		SourceMap: inPipeline,
	})
	if err != nil {
		return nil, err
	}
	// Jinja drops the last line break, and Salt puts one back, whatever the options say.
	if strings.HasSuffix(t.Text, "\n") {
		output.Text += "\n"
	}
	return output, nil
}

func limits(settings *config.Config) object.Limits {
	bounds := object.DefaultLimits()
	for key, limit := range map[string]*object.Limit{
		"template_max_source": &bounds.Source, "template_max_output": &bounds.Output, "template_max_items": &bounds.Items,
	} {
		*limit = object.Limit{Max: cmp.Or(settings.Int(key), limit.Max), Setting: key}
	}
	return bounds
}

// syntaxOptions reads jinja_env or jinja_sls_env.
func syntaxOptions(env *module.Env, setting string) (syntax.Options, error) {
	var options syntax.Options
	texts := map[string]*string{
		"block_start_string": &options.BlockStart, "block_end_string": &options.BlockEnd,
		"variable_start_string": &options.VariableStart, "variable_end_string": &options.VariableEnd,
		"comment_start_string": &options.CommentStart, "comment_end_string": &options.CommentEnd,
		"line_statement_prefix": &options.LineStatementPrefix, "line_comment_prefix": &options.LineCommentPrefix,
		"newline_sequence": &options.NewlineSequence,
	}
	switches := map[string]*bool{
		"trim_blocks": &options.TrimBlocks, "lstrip_blocks": &options.LstripBlocks, "keep_trailing_newline": &options.KeepTrailingNewline,
	}
	for key, v := range env.Config.Dict(setting).Named() {
		if text := texts[strings.ToLower(key)]; text != nil {
			*text = value.Text(v)
		} else if on := switches[strings.ToLower(key)]; on != nil {
			*on = value.Truth(v)
		} else {
			env.Log.Warn(fmt.Sprintf("%s: '%s' is not an option of Jinja, and has no effect", setting, key))
		}
	}
	options.TrimBlocks = options.TrimBlocks || env.Config.Bool("jinja_trim_blocks")
	options.LstripBlocks = options.LstripBlocks || env.Config.Bool("jinja_lstrip_blocks")
	if newline := options.NewlineSequence; newline != "" && syntax.Normalize(newline) != "\n" {
		return options, fmt.Errorf(`%s: newline_sequence must be "\n", "\r\n" or "\r" in double quotes, not %q`, setting, newline)
	}
	return options, nil
}

func templateVariables(env *module.Env, t Template, inPipeline bool) *value.Dict {
	showAll := jinja.ContextFunc(plainData)
	variables := value.DictOf(
		"salt", &functions{env: env},
		"grains", env.Grains,
		"pillar", env.Pillar,
		"opts", env.Config.Opts,
		"saltenv", t.Saltenv,
		"proxy", value.NewDict(),
		"show_full_context", &showAll,
	)
	// As in Salt, a managed file is told neither its SLS nor its path.
	if inPipeline || t.SLS != "" {
		variables.Update(slsVariables(t))
	}
	variables.Update(t.Context)
	return variables
}

// fileVariables describe a file by its path under the file root.
func fileVariables(served string) *value.Dict {
	folder := path.Dir(served)
	return value.DictOf("tplfile", served, "tpldir", folder, "tpldot", joinFolders(folder, "."))
}

func slsVariables(t Template) *value.Dict {
	served := t.Path
	if t.SLS == "" || served == "" {
		// Salt places a file that is no SLS, such as the top file, at the root.
		served = path.Base(t.Name)
	}
	variables, folder := fileVariables(served), path.Dir(served)
	variables.Update(value.DictOf(
		"sls", t.SLS,
		"tplpath", t.Name,
		"slspath", joinFolders(folder, "/"),
		"slsdotpath", joinFolders(folder, "."),
		"slscolonpath", joinFolders(folder, ":"),
		"sls_path", joinFolders(folder, "_"),
	))
	return variables
}

// joinFolders writes a path with another separator, and the root as nothing.
func joinFolders(folder, separator string) string {
	if folder == "." {
		return ""
	}
	return strings.ReplaceAll(folder, "/", separator)
}

// plainData is show_full_context: the variables, with whatever is not data as its repr.
func plainData(variables *value.Dict) value.Value { return simplify(variables, 0) }

func simplify(v value.Value, depth int) value.Value {
	if dict, ok := v.(*value.Dict); ok && depth < value.MaxDepth {
		plain := value.NewDictSize(dict.Len())
		for key, item := range dict.All() {
			plain.Put(key, simplify(item, depth+1))
		}
		return plain
	}
	if items, ok := value.Sequence(v); ok && depth < value.MaxDepth {
		plain := value.NewList()
		for _, item := range items {
			plain.Append(simplify(item, depth+1))
		}
		return plain
	}
	if _, isText := object.AsText(v); isText || value.IsNumber(v) || value.IsNone(v) {
		return v
	}
	return value.Str(value.Repr(v))
}
