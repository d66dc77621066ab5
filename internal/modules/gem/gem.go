// Package gem manages Ruby gems, also under RVM and rbenv.
package gem

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the gem functions and states.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Action("gem.install", "Install gems.", install).
				Ordered("gems ruby gem_bin runas version rdoc ri pre_releases proxy"),
			module.Action("gem.uninstall", "Remove every version of gems.", uninstall),
			module.Action("gem.update", "Update gems.", onGems("update")),
			module.Action("gem.update_system", "Update RubyGems itself.", updateSystem),
			module.Query("gem.version", "Return the version of RubyGems.", version),
			module.Query("gem.list", "Map the installed gems to their versions.", list),
			module.Query("gem.list_upgrades", "Map the outdated gems to their latest versions.", listUpgrades),
			module.Action("gem.sources_add", "Add a source of gems.", onSource("--add")),
			module.Action("gem.sources_remove", "Remove a source of gems.", onSource("--remove")),
			module.Query("gem.sources_list", "List the sources of gems.", listSources),
		},
		States: []*module.State{
			module.DefineState("gem.installed", "Keep a gem installed.", planInstalled),
			module.DefineState("gem.removed", "Keep a gem uninstalled.", planRemoved),
			module.DefineState("gem.sources_add", "Keep a source of gems.", planSourceAdded),
			module.DefineState("gem.sources_remove", "Keep a source of gems removed.", planSourceRemoved),
		},
	}
}

// ruby says which gem to run.
type ruby struct {
	Ruby   string `arg:"ruby" doc:"The Ruby of RVM or rbenv, such as 3.2.2@gemset."`
	User   string `arg:"runas,alias=user" doc:"The user who runs gem."`
	GemBin string `arg:"gem_bin" doc:"The gem program."`
}

func (r ruby) command(ctx context.Context, h *host.Reader, args ...string) (host.Command, error) {
	home := tool.Home(ctx, h, r.User)
	rvm, rbenv := "/usr/local/rvm/bin/rvm", "/usr/local/rbenv"
	if r.User != "" && r.User != "root" {
		rvm = filepath.Join(home, ".rvm/bin/rvm")
		rbenv = filepath.Join(home, ".rbenv")
	}
	c := host.Command{User: r.User, Dir: home, KeepLocale: true}
	switch {
	case r.GemBin != "":
		c.Args = []string{r.GemBin}
	case h.IsFile(rvm) && r.Ruby == "":
		c.Args = []string{rvm, "default", "do", "gem"}
	case h.IsFile(rvm):
		c.Args = []string{rvm, r.Ruby, "do", "gem"}
	case h.IsFile(rbenv + "/bin/rbenv"):
		c.Args = []string{rbenv + "/bin/rbenv", "exec", "gem"}
		c.Env = []string{"RBENV_ROOT=" + rbenv, "RBENV_VERSION=" + r.Ruby}
	case r.Ruby != "":
		return c, fmt.Errorf("the Ruby %s was asked for, but neither RVM nor rbenv is installed", r.Ruby)
	default:
		c.Args = []string{"gem"}
	}
	c.Args = append(c.Args, args...)
	return c, nil
}

func (r ruby) output(ctx context.Context, h *host.Reader, run tool.Runner, args ...string) (string, error) {
	c, err := r.command(ctx, h, args...)
	if err != nil {
		return "", err
	}
	return run.Output(ctx, c)
}

// names is a list of gems, or one string with spaces between them.
type names []string

// BindValue implements [module.Binder].
func (n *names) BindValue(v value.Value) error {
	if *n = value.Strings(v); len(*n) == 1 {
		*n = strings.Fields((*n)[0])
	}
	return tool.CheckOperands(*n...)
}

type installOptions struct {
	ruby
	Version     string `arg:"version" doc:"The version, or requirements such as >= 2.1."`
	Rdoc        bool   `arg:"rdoc" doc:"Build RDoc documentation."`
	Ri          bool   `arg:"ri" doc:"Build ri documentation."`
	PreReleases bool   `arg:"pre_releases" doc:"Take pre-releases too."`
	Proxy       string `arg:"proxy" doc:"An HTTP proxy's URL."`
	Source      string `arg:"source" doc:"A further source of gems."`
}

type installArgs struct {
	Gems names `arg:"gems,required" doc:"The gems."`
	installOptions
}

func install(ctx context.Context, env *module.Env, w *host.Writer, a installArgs) (string, error) {
	line := append(tool.Line{"install"}, a.Gems...)
	var documents tool.Line
	documents.Flag("rdoc", a.Rdoc)
	documents.Flag("ri", a.Ri)
	line.Flag("--no-document", len(documents) == 0)
	line.Option("--document", strings.Join(documents, ","))
	line.Option("--version", a.Version)
	line.Flag("--prerelease", a.PreReleases)
	line.Option("--source", a.Source)
	c, err := a.command(ctx, env.Host, line...)
	if err != nil {
		return "", err
	}
	if a.Proxy != "" {
		c.Env = append(c.Env, "http_proxy="+a.Proxy, "https_proxy="+a.Proxy) // It may hold a password.
	}
	return tool.Runner(w.Run).Output(ctx, c)
}

type gemsArgs struct {
	Gems names `arg:"gems,required" doc:"The gems."`
	ruby
}

func onGems(words ...string) func(context.Context, *module.Env, *host.Writer, gemsArgs) (string, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a gemsArgs) (string, error) {
		return a.output(ctx, env.Host, w.Run, slices.Concat(words, a.Gems)...)
	}
}

func uninstall(ctx context.Context, env *module.Env, w *host.Writer, a gemsArgs) (string, error) {
	return onGems("uninstall", "--all", "--executables")(ctx, env, w, a)
}

type updateSystemArgs struct {
	Version names `arg:"version" doc:"The version. The default is the latest."`
	ruby
}

func updateSystem(ctx context.Context, env *module.Env, w *host.Writer, a updateSystemArgs) (string, error) {
	return onGems("update", "--system")(ctx, env, w, gemsArgs{a.Version, a.ruby})
}

func version(ctx context.Context, env *module.Env, r ruby) (string, error) {
	return r.output(ctx, env.Host, env.Host.Probe, "--version")
}

// listing runs a command that prints lines such as "rake (13.0.6, 12.3.3)", and splits what is in brackets.
func (r ruby) listing(ctx context.Context, h *host.Reader, command, separator string) (map[string][]string, error) {
	text, err := r.output(ctx, h, h.Probe, command)
	gems := map[string][]string{}
	for _, line := range tool.Lines(text) {
		if name, versions, ok := strings.Cut(line, " ("); ok && !strings.Contains(name, " ") {
			gems[name] = strings.Split(strings.TrimSuffix(versions, ")"), separator)
		}
	}
	return gems, err
}

type listArgs struct {
	Prefix string `arg:"prefix" doc:"List only the gems whose names hold this."`
	ruby
}

func list(ctx context.Context, env *module.Env, a listArgs) (map[string][]string, error) {
	gems, err := a.listing(ctx, env.Host, "list", ", ")
	for name := range gems {
		if !strings.Contains(strings.ToLower(name), strings.ToLower(a.Prefix)) {
			delete(gems, name)
		}
	}
	return gems, err
}

func listUpgrades(ctx context.Context, env *module.Env, r ruby) (map[string]string, error) {
	gems, err := r.listing(ctx, env.Host, "outdated", " < ")
	latest := map[string]string{}
	for name, versions := range gems {
		latest[name] = versions[len(versions)-1]
	}
	return latest, err
}

type sourceArgs struct {
	URL string `arg:"source_uri,required" doc:"The source's URL."`
	ruby
}

func onSource(flag string) func(context.Context, *module.Env, *host.Writer, sourceArgs) (string, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a sourceArgs) (string, error) {
		text, err := a.output(ctx, env.Host, w.Run, "sources", flag+"="+a.URL)
		return tool.Redact(text), err
	}
}

func listSources(ctx context.Context, env *module.Env, r ruby) ([]string, error) {
	text, err := r.output(ctx, env.Host, env.Host.Probe, "sources")
	_, sources, _ := strings.Cut(text, "\n\n") // after the heading
	return tool.Lines(sources), err
}
