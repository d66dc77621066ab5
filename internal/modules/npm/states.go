package npm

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

// installed lists the top level. A project that a dry run has yet to create has nothing.
func (p project) installed(ctx context.Context, env *module.Env) (*value.Dict, error) {
	if env.Foreseen(module.FolderThing, filepath.Clean(p.Dir)) || env.Foreseen(module.UserThing, p.User) {
		return nil, nil
	}
	return list(ctx, env, listArgs{project: p, Depth: new(0)})
}

// satisfier returns the name@version of the installed package that a specification asks for, or "".
// A range or a tag has none, since only the registry can tell what it means.
func satisfier(specification string, installed *value.Dict) string {
	name, wanted := specification, ""
	if at := strings.LastIndex(specification, "@"); at > 0 {
		name, wanted = specification[:at], specification[at+1:]
	}
	if have := installed.Dict(name).Text("version"); have != "" && (wanted == "" || wanted == have) {
		return name + "@" + have
	}
	_, address, isURL := strings.Cut(specification, "://")
	for name := range installed.Named() {
		details := installed.Dict(name)
		if isURL && (strings.HasSuffix(details.Text("from"), "://"+address) || strings.HasSuffix(details.Text("resolved"), "://"+address)) {
			return name + "@" + details.Text("version")
		}
	}
	return ""
}

type installedArgs struct {
	Name string   `arg:"name,required" doc:"The package, perhaps as name@version."`
	Pkgs []string `arg:"pkgs" doc:"Several packages, in place of name."`
	project
	ForceReinstall bool   `arg:"force_reinstall" doc:"Install again what is installed."`
	Registry       string `arg:"registry" doc:"The registry's URL."`
}

func planInstalled(ctx context.Context, env *module.Env, a installedArgs) (module.Plan, error) {
	if len(a.Pkgs) == 0 {
		a.Pkgs = []string{a.Name}
	}
	before, err := a.installed(ctx, env)
	if err != nil {
		return module.Plan{}, fmt.Errorf("Error looking up '%s': %w", tool.Redact(a.Name), err)
	}
	var missing, satisfiers []string
	for _, specification := range a.Pkgs {
		if found := satisfier(specification, before); found != "" && !a.ForceReinstall {
			satisfiers = append(satisfiers, found)
		} else {
			missing = append(missing, tool.Redact(specification))
		}
	}
	all := tool.Redact(strings.Join(a.Pkgs, ", "))
	satisfied := fmt.Sprintf("Package(s) '%s' satisfied by %s", all, strings.Join(satisfiers, ", "))
	if len(missing) == 0 {
		return module.Plan{Comment: satisfied}, nil
	}
	plan := module.Plan{
		Comment: fmt.Sprintf("Package(s) '%s' successfully installed", strings.Join(missing, ", ")),
		Pending: fmt.Sprintf("NPM package(s) '%s' are set to be installed", strings.Join(missing, ", ")),
		Changes: value.DictOf("old", value.NewList(), "new", missing),
	}
	if len(satisfiers) > 0 {
		plan.Pending += ". " + satisfied
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if _, err := install(ctx, env, w, installArgs{Pkgs: a.Pkgs, Dir: a.Dir, User: a.User, Registry: a.Registry, Env: a.Env}); err != nil {
			return fmt.Errorf("Error installing '%s': %w", all, err)
		}
		after, err := a.installed(ctx, env)
		if a.ForceReinstall || !value.Equal(value.Of(before), value.Of(after)) {
			out.Changes.Update(plan.Changes)
		}
		return err
	})
	return plan, nil
}

type removedArgs struct {
	Name string `arg:"name,required" doc:"The package."`
	project
}

func planRemoved(ctx context.Context, env *module.Env, a removedArgs) (module.Plan, error) {
	installed, err := a.installed(ctx, env)
	if err != nil || !installed.Has(a.Name) {
		return module.Unchanged("Package '%s' is not installed", a.Name), err
	}
	plan := module.Plan{
		Comment: fmt.Sprintf("Package '%s' was successfully removed", a.Name),
		Pending: fmt.Sprintf("Package '%s' is set to be removed", a.Name),
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if _, err := uninstall(ctx, env, w, uninstallArgs{a.Name, a.project}); err != nil {
			return fmt.Errorf("Error removing package '%s': %w", a.Name, err)
		}
		out.Changes.Set(a.Name, value.Str("Removed"))
		return nil
	})
	return plan, nil
}

type bootstrapArgs struct {
	Name string `arg:"name,required" doc:"The project's folder."`
	caller
	_ struct{} `arg:"silent,inert"`
}

// hasChanges reads the summary of npm install, which holds counts or, before npm 7, lists.
func hasChanges(summary value.Value) bool {
	counts, ok := summary.(*value.Dict)
	return !ok || slices.ContainsFunc([]string{"added", "removed", "changed", "updated"}, func(key string) bool { return value.Truth(counts.Get(key)) })
}

func planBootstrap(_ context.Context, env *module.Env, a bootstrapArgs) (module.Plan, error) {
	plan := module.Plan{Comment: "Directory is already bootstrapped", Pending: a.Name + " is set to be bootstrapped"}
	plan.Preview = func(ctx context.Context, out *module.Outcome) error {
		if env.Foreseen(module.FolderThing, filepath.Clean(a.Name)) {
			return nil
		}
		summary, err := installArgs{Dir: a.Name, User: a.User, Env: a.Env, DryRun: true}.run(ctx, env.Host, env.Host.Probe)
		switch {
		case err != nil:
			return fmt.Errorf("Error Bootstrapping '%s': %w", a.Name, err)
		case hasChanges(summary):
			out.Changes = value.DictOf("old", value.NewList(), "new", summary)
		default:
			out.Result, out.Comment = module.Succeeded, a.Name+" is already bootstrapped"
		}
		return nil
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		summary, err := install(ctx, env, w, installArgs{Dir: a.Name, User: a.User, Env: a.Env})
		if err != nil {
			return fmt.Errorf("Error Bootstrapping '%s': %w", a.Name, err)
		}
		if hasChanges(summary) {
			out.Comment = "Directory was successfully bootstrapped"
			out.Changes.Set(a.Name, value.Str("Bootstrapped"))
		}
		return nil
	})
	return plan, nil
}

type cacheCleanedArgs struct {
	Name string `arg:"name" doc:"The package. None means all."`
	caller
	_ struct{} `arg:"force,inert"`
}

func planCacheCleaned(ctx context.Context, env *module.Env, a cacheCleanedArgs) (module.Plan, error) {
	subject, key := a.Name, a.Name
	if a.Name == "" {
		subject, key = "packages", "cache"
	}
	entries, err := cacheList(ctx, env, cacheArgs{a.Name, a.caller})
	if err != nil || entries == "" {
		return module.Unchanged("Package %s is not in the cache", subject), err
	}
	plan := module.Plan{Comment: fmt.Sprintf("Cached %s successfully removed", subject), Pending: fmt.Sprintf("Cached %s set to be removed", subject)}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		line := tool.Line{"cache", "clean", "--force", "--"}
		if a.Name != "" {
			line.Add(tool.Lines(entries)...)
		}
		if _, err := tool.Runner(w.Run).Output(ctx, a.command(ctx, env.Host, line...)); err != nil {
			return fmt.Errorf("Error cleaning cached %s: %w", subject, err)
		}
		out.Changes.Set(key, value.Str("Removed"))
		return nil
	})
	return plan, nil
}
