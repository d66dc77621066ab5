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
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/render/filters"
	"github.com/brine-cm/brine/internal/value"
)

// environments holds a *jinja.Environment for each dialect in use, so
// that a template is compiled once in a process.
var environments sync.Map

type dialect struct {
	options syntax.Options
	plugins string
}

func environmentFor(options syntax.Options, plugins []python.JinjaFunction) *jinja.Environment {
	key := dialect{options: options}
	if len(plugins) > 0 {
		key.plugins = fmt.Sprint(plugins)
	}
	known, ok := environments.Load(key)
	if !ok {
		extension := jinja.Extension{Filters: filters.Filters(), Tests: filters.Tests(), Globals: filters.Globals(), Tags: tags()}
		addPlugins(&extension, plugins)
		known, _ = environments.LoadOrStore(key, jinja.NewEnvironment(options, extension))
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
	input := jinja.Input{
		Variables: variables,
		Loader:    func(name string, from *jinja.File) (*jinja.File, error) { return files.load(ctx, name, from) },
		Recovery:  recoveryFor(ctx, t),
		Host:      env,
		Limits:    limits(env.Config),
		Lenient:   env.Config.Bool("allow_undefined"),
		SourceMap: inPipeline,
	}
	// Jinja drops the last line break, and Salt puts one back, whatever the options say.
	if strings.HasSuffix(t.Text, "\n") || strings.HasSuffix(t.Text, "\r") {
		input.Trailer = "\n"
	}
	return environmentFor(options, python.JinjaFunctions(env)).Render(ctx, &jinja.File{Source: diag.Source{Name: t.Name, Text: t.Text}, Path: t.Path}, input)
}

func limits(settings *config.Config) object.Limits {
	read := func(key string, usual object.Limit) object.Limit {
		if settings.Get(key) != nil {
			usual.Max = cmp.Or(settings.Int(key), usual.Max)
		}
		return object.Limit{Max: usual.Max, Setting: key}
	}
	usual := object.DefaultLimits()
	return object.Limits{
		Source: read("template_max_source", usual.Source),
		Output: read("template_max_output", usual.Output),
		Items:  read("template_max_items", usual.Items),
	}
}

// syntaxOptions reads jinja_env or jinja_sls_env.
func syntaxOptions(env *module.Env, setting string) (options syntax.Options, err error) {
	if env.Config.Dict(setting).Len() > 0 {
		options, err = parseOptions(env, setting)
	}
	options.TrimBlocks = options.TrimBlocks || env.Config.Bool("jinja_trim_blocks")
	options.LstripBlocks = options.LstripBlocks || env.Config.Bool("jinja_lstrip_blocks")
	return options, err
}

func parseOptions(env *module.Env, setting string) (syntax.Options, error) {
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
	if newline := options.NewlineSequence; newline != "" && syntax.Normalize(newline) != "\n" {
		return options, fmt.Errorf(`%s: newline_sequence must be "\n", "\r\n" or "\r" in double quotes, not %q`, setting, newline)
	}
	return options, nil
}

// The numbers of variables that every template has, that describe a file, and that describe an SLS besides.
const commonCount, fileCount, slsCount = 7, 3, 6

func templateVariables(env *module.Env, t Template, inPipeline bool) *value.Dict {
	// As in Salt, a managed file is told neither its SLS nor its path.
	isSLS := inPipeline || t.SLS != ""
	count := commonCount + t.Context.Len()
	if isSLS {
		count += fileCount + slsCount
	}
	variables := value.NewDictSize(count)
	variables.Set("salt", &functions{env: env})
	variables.Set("grains", value.Of(env.Grains))
	variables.Set("pillar", value.Of(env.Pillar))
	variables.Set("opts", value.Of(env.Config.Opts))
	variables.Set("saltenv", value.Str(t.Saltenv))
	variables.Set("proxy", value.NewDict())
	variables.Set("show_full_context", new(jinja.ContextFunc(plainData)))
	if isSLS {
		describeSLS(variables, t)
	}
	variables.Update(t.Context)
	return variables
}

// fileVariables describe a file by its path under the file root.
func fileVariables(served string) *value.Dict {
	variables := value.NewDictSize(fileCount)
	describeFile(variables, served)
	return variables
}

func describeFile(variables *value.Dict, served string) {
	folder := path.Dir(served)
	variables.Set("tplfile", value.Str(served))
	variables.Set("tpldir", value.Str(folder))
	variables.Set("tpldot", joinFolders(folder, "."))
}

func describeSLS(variables *value.Dict, t Template) {
	served := t.Path
	if t.SLS == "" || served == "" {
		// Salt places a file that is no SLS, such as the top file, at the root.
		served = path.Base(t.local)
	}
	describeFile(variables, served)
	folder := path.Dir(served)
	variables.Set("sls", value.Str(t.SLS))
	variables.Set("tplpath", value.Str(t.local))
	variables.Set("slspath", joinFolders(folder, "/"))
	variables.Set("slsdotpath", joinFolders(folder, "."))
	variables.Set("slscolonpath", joinFolders(folder, ":"))
	variables.Set("sls_path", joinFolders(folder, "_"))
}

// joinFolders writes a path with another separator, and the root as nothing.
func joinFolders(folder, separator string) value.Str {
	if folder == "." {
		return ""
	}
	return value.Str(strings.ReplaceAll(folder, "/", separator))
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
