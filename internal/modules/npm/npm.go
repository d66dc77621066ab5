// Package npm manages Node.js packages.
package npm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the npm functions and states.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("npm"),
		Functions: []*module.Function{
			module.Action("npm.install", "Install packages, or what a project's package.json names.", install),
			module.Action("npm.uninstall", "Remove a package.", uninstall),
			module.Query("npm.list", "Describe the installed packages.", list),
			module.Action("npm.cache_clean", "Empty the cache, or take one entry from it.", cacheClean),
			module.Query("npm.cache_list", "List the cache's entries.", cacheList),
			module.Query("npm.cache_path", "Return the cache's folder.", cachePath),
		},
		States: []*module.State{
			module.DefineState("npm.installed", "Keep Node.js packages installed.", planInstalled),
			module.DefineState("npm.removed", "Keep a Node.js package uninstalled.", planRemoved),
			module.DefineState("npm.bootstrap", "Keep a project's dependencies installed.", planBootstrap),
			module.DefineState("npm.cache_cleaned", "Keep a package, or everything, out of npm's cache.", planCacheCleaned),
		},
	}
}

type caller struct {
	User string      `arg:"runas,alias=user" doc:"The user who runs npm."`
	Env  *value.Dict `arg:"env" doc:"Environment variables for npm."`
}

func (c caller) command(ctx context.Context, h *host.Reader, args ...string) host.Command {
	quiet := []string{"npm_config_update_notifier=false", "npm_config_logs_max=0"}
	return host.Command{
		Args: append([]string{"npm"}, args...),
		User: c.User,
		Dir:  tool.Home(ctx, h, c.User),
		Env:  append(quiet, tool.Variables(c.Env)...),
	}
}

// project is where packages are installed.
type project struct {
	Dir string `arg:"dir" doc:"The project's folder. Without one, packages are global."`
	caller
}

func (p project) on(ctx context.Context, h *host.Reader, line tool.Line, packages ...string) host.Command {
	line.Flag("--global", p.Dir == "")
	c := p.command(ctx, h, slices.Concat(line, []string{"--"}, packages)...)
	c.Dir = cmp.Or(p.Dir, c.Dir)
	return c
}

type installArgs struct {
	Pkg      string      `arg:"pkg" doc:"The package, perhaps as name@version."`
	Pkgs     []string    `arg:"pkgs" doc:"Several packages."`
	Dir      string      `arg:"dir" doc:"The project's folder. Without one, packages are global."`
	User     string      `arg:"runas" doc:"The user who runs npm."`
	Registry string      `arg:"registry" doc:"The registry's URL."`
	Env      *value.Dict `arg:"env" doc:"Environment variables for npm."`
	DryRun   bool        `arg:"dry_run" doc:"Only tell what would be done."`
	_        struct{}    `arg:"silent,inert"`
}

func (a installArgs) run(ctx context.Context, h *host.Reader, run tool.Runner) (value.Value, error) {
	line := tool.Line{"install", "--json"}
	line.Flag("--dry-run", a.DryRun)
	if a.Pkg != "" {
		a.Pkgs = []string{a.Pkg}
	}
	c := project{a.Dir, caller{a.User, a.Env}}.on(ctx, h, line, a.Pkgs...)
	if a.Registry != "" {
		c.Env = append(c.Env, "npm_config_registry="+a.Registry) // It may hold a password.
	}
	text, err := run.Output(ctx, c)
	return summary(text), err
}

// summary finds npm's JSON, which follows whatever else it and the packages' scripts printed.
func summary(text string) value.Value {
	for i := range len(text) {
		if text[i] == '{' && (i == 0 || text[i-1] == '\n') {
			if found, err := pyjson.LoadString(text[i:]); err == nil {
				return found
			}
		}
	}
	return value.Str(text)
}

func install(ctx context.Context, env *module.Env, w *host.Writer, a installArgs) (value.Value, error) {
	return a.run(ctx, env.Host, w.Run)
}

type uninstallArgs struct {
	Pkg string `arg:"pkg,required" doc:"The package."`
	project
}

func uninstall(ctx context.Context, env *module.Env, w *host.Writer, a uninstallArgs) (bool, error) {
	_, err := tool.Runner(w.Run).Output(ctx, a.on(ctx, env.Host, tool.Line{"uninstall"}, a.Pkg))
	return true, err
}

type listArgs struct {
	Pkg string `arg:"pkg" doc:"List only this package."`
	project
	Depth *int `arg:"depth" doc:"How many levels of dependencies to list."`
}

func list(ctx context.Context, env *module.Env, a listArgs) (*value.Dict, error) {
	line := tool.Line{"list", "--json", "--silent"}
	if a.Depth != nil {
		line.Option("--depth", strconv.Itoa(*a.Depth))
	}
	result, err := env.Host.Probe(ctx, a.on(ctx, env.Host, line, value.Strings(tool.OrNone(a.Pkg))...))
	if err != nil {
		return nil, err
	}
	// npm fails for a package that is missing or extraneous, and still lists the rest.
	tree, ok := summary(result.Stdout).(*value.Dict)
	if !ok {
		return nil, cmp.Or(tool.Failure(result), fmt.Errorf("npm list printed no JSON: %s", result.Stdout))
	}
	return tree.Dict("dependencies"), nil
}

type cacheArgs struct {
	Path string `arg:"path" doc:"One package or entry."`
	caller
}

type cacheCleanArgs struct {
	cacheArgs
	Force bool `arg:"force" doc:"Needed to empty the whole cache."`
}

func cacheClean(ctx context.Context, env *module.Env, w *host.Writer, a cacheCleanArgs) (bool, error) {
	line := tool.Line{"cache", "clean"}
	line.Flag("--force", a.Force)
	line.Add("--")
	line.Operands(a.Path)
	_, err := tool.Runner(w.Run).Output(ctx, a.command(ctx, env.Host, line...))
	return true, err
}

func cacheList(ctx context.Context, env *module.Env, a cacheArgs) (string, error) {
	line := tool.Line{"cache", "ls", "--"}
	line.Operands(a.Path)
	return tool.Runner(env.Host.Probe).Output(ctx, a.command(ctx, env.Host, line...))
}

func cachePath(ctx context.Context, env *module.Env, c caller) (string, error) {
	return tool.Runner(env.Host.Probe).Output(ctx, c.command(ctx, env.Host, "config", "get", "cache"))
}
