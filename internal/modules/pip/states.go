package pip

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type installedArgs struct {
	Name string   `arg:"name,required" doc:"The package, perhaps with versions, as in django >= 4.2, < 5."`
	Pkgs []string `arg:"pkgs" doc:"Several packages, in place of name."`
	installOptions
}

// isForeseen reports whether an earlier state of a dry run would have made what pip needs.
func (s site) isForeseen(env *module.Env) bool {
	environment := filepath.Clean(s.BinEnv)
	return env.Foreseen(module.UserThing, s.User) || env.Foreseen(module.FolderThing, environment) ||
		env.Foreseen(module.FolderThing, filepath.Dir(filepath.Dir(environment))) || env.Foreseen(module.PackageThing, "python3-pip")
}

func planInstalled(ctx context.Context, env *module.Env, a installedArgs) (module.Plan, error) {
	if len(a.Pkgs) == 0 {
		a.Pkgs = []string{a.Name}
	}
	plan := module.Plan{Name: value.Str(tool.Redact(strings.Join(a.Pkgs, ";")))}
	before, err := a.installed(ctx, env, a.Target)
	if err != nil && !a.isForeseen(env) {
		return plan, fmt.Errorf("Error installing '%s': %w", tool.Redact(a.Name), err)
	}
	if len(a.Requirements)+len(a.Editable) > 0 {
		a.planFiles(env, &plan, before)
		return plan, nil
	}
	var missing []requirement
	var comments []string
	for _, text := range a.Pkgs {
		r, err := parseRequirement(text)
		if err != nil {
			return plan, err
		}
		if a.isSatisfied(ctx, env, r, before) {
			comments = append(comments, fmt.Sprintf("Python package %s was already installed\n", r))
		} else {
			missing = append(missing, r)
		}
	}
	plan.Comment = strings.Join(comments, "")
	if len(missing) == 0 {
		plan.Comment += "All specified packages are already installed"
		if a.Upgrade {
			plan.Comment += " and up-to-date"
		}
		return plan, nil
	}
	plan.Pending = fmt.Sprintf("Python package %s is set to be installed", missing[0])
	if len(a.Pkgs) > 1 {
		plan.Pending = "Python package(s) set to be installed:\n" + tool.Redact(strings.Join(texts(missing), "\n"))
	}
	plan.Do(a.installStep(env, missing, before))
	return plan, nil
}

func texts(requirements []requirement) []string {
	all := make([]string, len(requirements))
	for i, r := range requirements {
		all[i] = r.text
	}
	return all
}

func (a installedArgs) isSatisfied(ctx context.Context, env *module.Env, r requirement, installed distributions) bool {
	have, found := installed.find(r.name)
	if !found || a.IgnoreInstalled || a.ForceReinstall || !r.admits(have.Version) {
		return false
	}
	if !a.Upgrade || r.direct {
		return !a.Upgrade
	}
	// Whatever keeps the index from answering, pip install reports it.
	from, err := a.invocation(env)
	if err != nil {
		return false
	}
	offered, err := a.offered(ctx, env.Host, r.name, from)
	return err == nil && !slices.ContainsFunc(offered, func(text string) bool {
		v := parseVersion(text)
		return r.admits(text) && (a.PreReleases || !v.isPrerelease()) && v.compare(parseVersion(have.Version)) > 0
	})
}

func didInstall(output string) bool { return strings.Contains(output, "Successfully installed") }

func (a installedArgs) installStep(env *module.Env, missing []requirement, before distributions) module.Step {
	return func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		output, err := a.attempt(ctx, env, w, "install", texts(missing))
		if err != nil {
			return fmt.Errorf("%sFailed to install packages: %s. Error: %w", out.Comment, tool.Redact(strings.Join(texts(missing), ", ")), err)
		}
		after, err := a.installed(ctx, env, a.Target)
		if err != nil {
			return err
		}
		for _, r := range missing {
			was, _ := before.find(r.name)
			switch now, found := after.find(r.name); {
			case !found && didInstall(output):
				out.Changes.Set(r.String()+"==???", value.Str("Installed"))
			case now.Version != was.Version || found && didInstall(output) && (r.direct || a.ForceReinstall || a.IgnoreInstalled):
				out.Changes.Set(strings.ReplaceAll(r.name, "_", "-")+"=="+now.Version, value.Str("Installed"))
			}
		}
		out.Comment += "All packages were successfully installed"
		return nil
	}
}

func shown(addresses []string) string {
	if len(addresses) == 1 {
		return tool.Redact(addresses[0])
	}
	return tool.Redact(value.Repr(value.Of(addresses)))
}

// planFiles plans for requirements files and editable projects, of which only pip can tell what they need.
func (a installedArgs) planFiles(env *module.Env, plan *module.Plan, before distributions) {
	var pending []string
	if len(a.Requirements) > 0 {
		pending = append(pending, fmt.Sprintf("Requirements file '%s' will be processed.", shown(a.Requirements)))
	}
	if len(a.Editable) > 0 {
		pending = append(pending, fmt.Sprintf(`Package will be installed in editable mode (i.e. setuptools "develop mode") from %s.`, shown(a.Editable)))
	}
	plan.Pending = strings.Join(pending, " ")
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		output, err := a.attempt(ctx, env, w, "install", nil)
		if err != nil && len(a.Requirements) > 0 {
			return fmt.Errorf(`Unable to process requirements file "%s" Error: %w`, shown(a.Requirements), err)
		} else if err != nil {
			return fmt.Errorf("Unable to install from VCS checkout %s. Error: %w", shown(a.Editable), err)
		}
		after, err := a.installed(ctx, env, a.Target)
		var comments []string
		switch {
		case len(a.Requirements) == 0:
		case didInstall(output) || !slices.Equal(before, after):
			out.Changes.Set("requirements", value.True)
			comments = append(comments, fmt.Sprintf("Successfully processed requirements file %s.", shown(a.Requirements)))
		default:
			comments = append(comments, "Requirements were already installed.")
		}
		if len(a.Editable) > 0 {
			out.Changes.Set("editable", value.True)
			comments = append(comments, fmt.Sprintf("Package successfully installed from VCS checkout %s.", shown(a.Editable)))
		}
		out.Comment = strings.Join(comments, " ")
		return err
	})
}

type removedArgs struct {
	Name string `arg:"name,required" doc:"The package."`
	uninstallOptions
}

func planRemoved(ctx context.Context, env *module.Env, a removedArgs) (module.Plan, error) {
	before, err := a.installed(ctx, env, "")
	if err != nil && !a.isForeseen(env) {
		return module.Plan{}, fmt.Errorf("Error uninstalling '%s': %w", a.Name, err)
	}
	if _, found := before.find(a.Name); !found {
		return module.Unchanged("Package is not installed."), nil
	}
	plan := module.Plan{Comment: "Package was successfully removed.", Pending: fmt.Sprintf("Package %s is set to be removed", a.Name)}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		output, err := a.widened().attempt(ctx, env, w, "uninstall", []string{a.Name})
		if err == nil && strings.Contains(output, "No files were found to uninstall") {
			err = errors.New(output) // It lies outside the environment, which pip takes for a success.
		}
		if err != nil {
			return fmt.Errorf("Could not remove package. %w", err)
		}
		out.Changes.Set(a.Name, value.Str("Removed"))
		return nil
	})
	return plan, nil
}

type uptodateArgs struct {
	Name string `arg:"name" doc:"Any name."`
	site
}

func planUptodate(ctx context.Context, env *module.Env, a uptodateArgs) (module.Plan, error) {
	outdated, err := a.listing(ctx, env.Host, "--outdated")
	if err != nil || len(outdated) == 0 {
		return module.Unchanged("System is already up-to-date."), err
	}
	plan := module.Plan{Comment: "Upgrade successful.", Pending: "System update will be performed"}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		changes, err := a.upgradeAll(ctx, env, w, outdated)
		if changes.Len() > 0 {
			out.Changes = value.DictOf("changes", changes, "result", err == nil, "comment", "")
		}
		return err
	})
	return plan, nil
}
