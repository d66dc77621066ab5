package apache

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// part is a kind of thing that Debian's a2en and a2dis programs switch.
type part struct {
	short  string // as in the names of programs
	noun   string // as in the names of states
	title  string // as in results
	folder string // holds a link for each that is enabled
	suffix string
}

type (
	modArg struct {
		Name string `arg:"mod,required" doc:"The module."`
	}
	siteArg struct {
		Name string `arg:"site,required" doc:"The site."`
	}
	confArg struct {
		Name string `arg:"conf,required" doc:"The configuration file."`
	}
	stateArg struct {
		Name string `arg:"name,required" doc:"Its name, without the folder."`
	}
)

// Parts returns the functions and states for Debian's layout of /etc/apache2.
func Parts() []module.Module {
	return []module.Module{
		declare[modArg](part{"mod", "module", "Mod", "mods-enabled", ".load"}),
		declare[siteArg](part{"site", "site", "Site", "sites-enabled", ".conf"}),
		declare[confArg](part{"conf", "conf", "Conf", "conf-enabled", ".conf"}),
	}
}

func declare[A modArg | siteArg | confArg](p part) module.Module {
	declared := module.Module{Available: module.NeedsProgram("a2en" + p.short)}
	declared.Functions = append(declared.Functions, module.Query("apache.check_"+p.short+"_enabled", "Tell whether an Apache "+p.noun+" is enabled.",
		func(ctx context.Context, env *module.Env, a A) (bool, error) {
			return p.isEnabled(ctx, env, stateArg(a).Name)
		}))
	for _, to := range []direction{{"a2en", "Enable", true}, {"a2dis", "Disable", false}} {
		declared.Functions = append(declared.Functions, module.Action("apache."+to.program+p.short, to.title+" an Apache "+p.noun+".",
			func(ctx context.Context, _ *module.Env, w *host.Writer, a A) (*value.Dict, error) {
				name := stateArg(a).Name
				status := p.title + " " + name + " " + to.participle()
				return value.DictOf("Name", "Apache2 "+to.title+" "+p.title, p.title, name, "Status", status), p.turn(ctx, w, to, name)
			}))
		declared.States = append(declared.States, module.DefineState("apache_"+p.noun+"."+to.participle(), "Keep an Apache "+p.noun+" "+to.participle()+".",
			func(ctx context.Context, env *module.Env, a stateArg) (module.Plan, error) {
				return p.plan(ctx, env, to, a.Name)
			}))
	}
	return declared
}

// direction is enabling or disabling.
type direction struct {
	program, title string
	enables        bool
}

func (d direction) participle() string { return strings.ToLower(d.title) + "d" }

func (p part) isEnabled(ctx context.Context, env *module.Env, name string) (bool, error) {
	if p.short == "mod" && env.Grains.Text("os_family") == "Suse" { // It lists modules in a variable, and has no links.
		if err := tool.CheckOperands(name); err != nil {
			return false, err
		}
		result, err := env.Host.Probe(ctx, host.Cmd("a2enmod", "-q", name))
		return result.Code == 0, err
	}
	links := []string{name + p.suffix}
	switch {
	case strings.HasSuffix(name, p.suffix), strings.HasSuffix(name, ".conf"):
		links = []string{name}
	case p.short == "site" && name == "default":
		links = append(links, "000-default.conf")
	}
	return slices.ContainsFunc(links, func(link string) bool { return env.Host.IsLink("/etc/apache2/" + p.folder + "/" + link) }), nil
}

func (p part) turn(ctx context.Context, w *host.Writer, to direction, name string) error {
	err := tool.CheckOperands(name)
	if err == nil {
		err = w.Do(ctx, host.Cmd(to.program+p.short, name))
	}
	if err != nil {
		return fmt.Errorf("Failed to %s %s Apache %s: %w", strings.ToLower(to.title), name, p.noun, err)
	}
	return nil
}

func (p part) plan(ctx context.Context, env *module.Env, to direction, name string) (module.Plan, error) {
	if enabled, err := p.isEnabled(ctx, env, name); err != nil || enabled == to.enables {
		return module.Unchanged("%s already %s.", name, to.participle()), err
	}
	changes := value.DictOf("old", name, "new", value.None)
	if to.enables {
		changes = value.DictOf("old", value.None, "new", name)
	}
	pending := fmt.Sprintf("Apache %s %s is set to be %s.", p.noun, name, to.participle())
	return tool.ShownStep(pending, "", changes, func(ctx context.Context, w *host.Writer) error { return p.turn(ctx, w, to, name) }), nil
}
