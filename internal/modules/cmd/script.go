package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// scriptOptions are those that a script takes beside a command's.
type scriptOptions struct {
	Args value.Value `arg:"args" doc:"The script's arguments: a line, or a list of words."`
	options
	Defaults  *value.Dict `arg:"defaults" doc:"Variables for the template."`
	Context   *value.Dict `arg:"context" doc:"Variables for the template, which win over defaults."`
	Variables *value.Dict `arg:"**kwargs" doc:"Further variables for the template."`
}

type scriptArgs struct {
	Source string `arg:"source,required" doc:"Where the script is: a salt://, http(s):// or local address."`
	scriptOptions
}

func runScript(ctx context.Context, env *module.Env, w *host.Writer, a scriptArgs) (result, error) {
	return a.runScript(ctx, env, w.Run, a.Source)
}

func scriptRetcode(ctx context.Context, env *module.Env, w *host.Writer, a scriptArgs) (*int, error) {
	a.Template = cmp.Or(a.Template, "jinja")
	r, err := runScript(ctx, env, w, a)
	return r.Retcode, err
}

func (o scriptOptions) runScript(ctx context.Context, env *module.Env, start runner, address string) (result, error) {
	location, err := source.Parse(address, cmp.Or(o.Saltenv, env.Saltenv()))
	if err != nil {
		return result{}, err
	}
	text, err := o.scriptText(ctx, env, location, source.Redact(address))
	if err != nil {
		return result{}, err
	}
	path, remove, err := o.stage(ctx, env, text, filepath.Ext(location.Path))
	if err != nil {
		return result{}, err
	}
	if !o.Background { // such a script may not have been opened yet
		defer remove()
	}
	line := shell.Quote(path) + " " + value.Text(o.Args)
	if _, isList := value.Sequence(o.Args); isList {
		line = shell.Join(append([]string{path}, value.Strings(o.Args)...)...)
	}
	args, err := o.arguments(env, value.Str(line))
	if err != nil {
		return result{}, err
	}
	return o.execute(ctx, env, start, args, source.Redact(address))
}

func (o scriptOptions) scriptText(ctx context.Context, env *module.Env, location source.Location, name string) (string, error) {
	text, err := source.ReadText(ctx, env, location, source.Options{})
	if err != nil {
		return "", fmt.Errorf("Unable to cache script %s from saltenv '%s': %w", name, location.Saltenv, err)
	}
	variables := o.Variables.Copy()
	variables.Update(o.Defaults)
	variables.Update(o.Context)
	template := render.Template{Name: name, Text: text, Saltenv: location.Saltenv, Context: variables}
	if location.Kind == source.Served {
		template.Path = location.Path
	}
	return o.render(ctx, env, template)
}

// stage writes a program where only its user can read and run it: in cwd, as
// in Salt, since /tmp may not allow programs.
func (o *options) stage(ctx context.Context, env *module.Env, text, suffix string) (path string, remove func(), err error) {
	attrs := host.Attributes{Mode: new(host.Mode(0o500))}
	if name := cmp.Or(o.RunAs, env.Host.Settings().RunAs); name != "" {
		user, err := env.Host.User(ctx, name)
		if err != nil {
			return "", nil, fmt.Errorf("User '%s' is not available: %w", name, err)
		}
		attrs.Owner = &host.Owner{UID: user.UID, GID: host.Keep}
	}
	path, remove, err = env.Host.TempProgram(o.Cwd, suffix, text, attrs)
	if errors.Is(err, fs.ErrNotExist) && o.Cwd != "" {
		err = fmt.Errorf("Specified cwd '%s' does not exist", o.Cwd)
	}
	return path, remove, err
}

type codeArgs struct {
	Interpreter string   `arg:"lang,required" doc:"The interpreter, such as python3."`
	Code        string   `arg:"code,required" doc:"The source code."`
	Args        []string `arg:"args" doc:"Arguments for the code."`
	options
}

func execCodeAll(ctx context.Context, env *module.Env, w *host.Writer, a codeArgs) (result, error) {
	if a.Origin == module.FromCommandLine && !isPermitted(env, a.Interpreter) {
		return result{}, fmt.Errorf(`The shell command "%s" is not permitted`, a.Interpreter)
	}
	path, remove, err := a.stage(ctx, env, a.Code, "")
	if err != nil {
		return result{}, err
	}
	defer remove()
	args := append([]string{a.Interpreter, path}, a.Args...)
	return a.execute(ctx, env, w.Run, args, strings.Join(args[:2], " "))
}

func execCode(ctx context.Context, env *module.Env, w *host.Writer, a codeArgs) (string, error) {
	r, err := execCodeAll(ctx, env, w, a)
	return r.Stdout, err
}
