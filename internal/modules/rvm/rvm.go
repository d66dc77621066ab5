// Package rvm holds the rvm.* functions and states, for Ruby's version manager.
package rvm

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the rvm module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("rvm.is_installed", "Tell whether RVM is installed.", isInstalled),
			module.Query("rvm.list", "List each Ruby's implementation and version, and whether it is the default.", list),
			module.Query("rvm.gemset_list", "List a Ruby's gemsets.", listGemsets),
			module.Query("rvm.gemset_list_all", "List the gemsets of every Ruby.", listAllGemsets),
			module.Action("rvm.install", "Install RVM, with the installer from its makers.", install),
			module.Action("rvm.get", "Update RVM.", get),
			module.Action("rvm.install_ruby", "Install a Ruby.", installRuby),
			module.Action("rvm.reinstall_ruby", "Install a Ruby afresh.", onRuby("reinstall")).
				Ordered("ruby runas env"),
			module.Action("rvm.set_default", "Make a Ruby the default.", onRuby("alias", "create", "default")),
			module.Action("rvm.wrapper", "Make wrappers for a Ruby's programs.", wrap),
			module.Action("rvm.rubygems", "Install a version of RubyGems.", installRubyGems),
			module.Action("rvm.gemset_create", "Create a gemset.", onGemset("create")),
			module.Action("rvm.gemset_delete", "Delete a gemset.", onGemset("delete")),
			module.Action("rvm.gemset_empty", "Remove a gemset's gems.", onGemset("empty")),
			module.Action("rvm.gemset_copy", "Copy a gemset's gems to another.", copyGemset),
			module.Action("rvm.do", "Run a command under a Ruby.", do),
		},
		States: []*module.State{
			module.DefineState("rvm.installed", "Keep a Ruby installed, and RVM with it.", planInstalled),
			module.DefineState("rvm.gemset_present", "Keep a gemset.", planGemset),
		},
	}
}

type owner struct {
	User string `arg:"runas,alias=user" doc:"The user whose RVM it is. By default, rvm.runas."`
}

// command runs the user's own RVM, or else the system's.
func (o owner) command(ctx context.Context, env *module.Env, words ...string) host.Command {
	user := cmp.Or(o.User, value.Text(env.Option("rvm.runas")))
	home := tool.Home(ctx, env.Host, user)
	program := filepath.Join(home, ".rvm/bin/rvm")
	if user == "" || !env.Host.IsFile(program) {
		program = "/usr/local/rvm/bin/rvm"
	}
	return host.Command{Args: append([]string{program}, words...), User: user, Dir: home}
}

func (o owner) tell(ctx context.Context, env *module.Env, w *host.Writer, words ...string) (string, error) {
	return tool.Runner(w.Run).Output(ctx, o.command(ctx, env, words...))
}

func isInstalled(ctx context.Context, env *module.Env, o owner) (bool, error) {
	return env.Host.IsFile(o.command(ctx, env).Args[0]), nil
}

const installer = "https://raw.githubusercontent.com/rvm/rvm/master/binscripts/rvm-installer"

// install runs the installer only once all of it has arrived.
func install(ctx context.Context, env *module.Env, w *host.Writer, o owner) (bool, error) {
	script, err := env.Host.Output(ctx, host.Cmd("curl", "--fail", "--silent", "--show-error", "--location", installer))
	if err != nil {
		return false, fmt.Errorf("Error encountered while downloading the RVM installer: %w", err)
	}
	command := o.command(ctx, env)
	command.Args = []string{"bash", "-s", "stable"}
	command.Stdin = strings.NewReader(script)
	return tool.Done(w.Do(ctx, command))
}

type getArgs struct {
	Version string `arg:"version" default:"stable" doc:"RVM's version."`
	owner
}

func get(ctx context.Context, env *module.Env, w *host.Writer, a getArgs) (string, error) {
	return a.tell(ctx, env, w, "get", a.Version)
}

func list(ctx context.Context, env *module.Env, o owner) (rubies [][]any, err error) {
	if installed, _ := isInstalled(ctx, env, o); !installed {
		return nil, nil
	}
	out, err := env.Host.Output(ctx, o.command(ctx, env, "list"))
	for _, line := range tool.Lines(out) {
		described, _, isRuby := strings.Cut(line, " [ ")
		name := strings.TrimLeft(described, "=*> ")
		if implementation, version, found := strings.Cut(name, "-"); isRuby && found {
			rubies = append(rubies, []any{implementation, version, strings.Contains(described, "*")})
		}
	}
	return rubies, err
}

type rubyArg struct {
	Ruby string `arg:"ruby,required,alias=ruby_string" doc:"The Ruby, such as 3.3.0 or jruby-9.4."`
}

type buildOptions struct {
	Options []string    `arg:"opts" doc:"Further options for rvm install."`
	Env     *value.Dict `arg:"env" doc:"Environment variables."`
}

type rubyArgs struct {
	rubyArg
	owner
	buildOptions
}

func onRuby(verb ...string) func(context.Context, *module.Env, *host.Writer, rubyArgs) (string, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a rubyArgs) (string, error) {
		command := a.command(ctx, env, slices.Concat(verb, []string{a.Ruby}, a.Options)...)
		command.Env = tool.Variables(a.Env)
		return tool.Runner(w.Run).Output(ctx, command)
	}
}

func installRuby(ctx context.Context, env *module.Env, w *host.Writer, a rubyArgs) (string, error) {
	if a.User != "" && a.User != "root" { // Such a user cannot install the libraries that a Ruby needs.
		if _, err := a.tell(ctx, env, w, "autolibs", "disable"); err != nil {
			return "", err
		}
		a.Options = append(slices.Clone(a.Options), "--disable-binary")
	}
	return onRuby("install")(ctx, env, w, a)
}

type wrapperArgs struct {
	rubyArg
	Prefix string `arg:"wrapper_prefix,required" doc:"What the wrappers' names begin with."`
	owner
	Programs []string `arg:"*binaries" doc:"The programs."`
}

func wrap(ctx context.Context, env *module.Env, w *host.Writer, a wrapperArgs) (string, error) {
	return a.tell(ctx, env, w, append([]string{"wrapper", a.Ruby, a.Prefix}, a.Programs...)...)
}

type rubyGemsArgs struct {
	rubyArg
	Version string `arg:"version,required" doc:"The version, or remove."`
	owner
}

func installRubyGems(ctx context.Context, env *module.Env, w *host.Writer, a rubyGemsArgs) (string, error) {
	return a.tell(ctx, env, w, cmp.Or(a.Ruby, "default"), "do", "rvm", "rubygems", a.Version)
}

type doArgs struct {
	rubyArg
	Command string `arg:"command,required" doc:"The command."`
	owner
	Folder string      `arg:"cwd" doc:"Where to run it."`
	Env    *value.Dict `arg:"env" doc:"Environment variables."`
}

func do(ctx context.Context, env *module.Env, w *host.Writer, a doArgs) (string, error) {
	words, err := shell.Split(a.Command)
	if err != nil {
		return "", err
	}
	command := a.command(ctx, env, append([]string{cmp.Or(a.Ruby, "default"), "do"}, words...)...)
	command.Dir = cmp.Or(a.Folder, command.Dir)
	command.Env = tool.Variables(a.Env)
	return tool.Runner(w.Run).Output(ctx, command)
}

type installedArgs struct {
	Name    string `arg:"name,required" doc:"The Ruby, such as 3.3.0 or jruby-9.4."`
	Default bool   `arg:"default" doc:"Make it the default."`
	owner
	buildOptions
}

// findRuby looks for a name that may leave out "ruby-", a patch level, or the whole version.
func findRuby(ctx context.Context, env *module.Env, o owner, name string) (found, isDefault bool, err error) {
	rubies, err := list(ctx, env, o)
	for _, ruby := range rubies {
		full := fmt.Sprintf("%s-%s-", ruby[0], ruby[1])
		if strings.HasPrefix(full, name+"-") || strings.HasPrefix(full, "ruby-"+name+"-") {
			found, isDefault = true, isDefault || ruby[2] == true
		}
	}
	return found, isDefault, err
}

func planInstalled(ctx context.Context, env *module.Env, a installedArgs) (module.Plan, error) {
	plan := module.Plan{Pending: "Ruby " + a.Name + " is set to be the default", Comment: "Requested ruby exists."}
	if installed, _ := isInstalled(ctx, env, a.owner); !installed {
		plan.Add("rvm", "Installed", tool.Calls(env, install, a.owner))
	}
	found, isDefault, err := findRuby(ctx, env, a.owner, a.Name)
	if !found {
		plan.Pending = "Ruby " + a.Name + " is set to be installed"
		plan.Comment = "Successfully installed ruby."
		plan.Add(a.Name, "Installed", tool.Calls(env, installRuby, rubyArgs{rubyArg{a.Name}, a.owner, a.buildOptions}))
	}
	if a.Default && !isDefault {
		plan.Add("default", a.Name, tool.Calls(env, onRuby("alias", "create", "default"), rubyArgs{rubyArg: rubyArg{a.Name}, owner: a.owner}))
	}
	return plan, cmp.Or(tool.CheckOperands(a.Name), err)
}
