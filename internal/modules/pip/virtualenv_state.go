package pip

import (
	"cmp"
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

type managedArgs struct {
	Name string `arg:"name,required" doc:"The environment's folder."`
	virtualenvOptions
	index
	Requirements    module.CommaList `arg:"requirements" doc:"Requirements files: paths or salt:// URLs."`
	Pkgs            value.Value      `arg:"pip_pkgs" doc:"Packages to install."`
	Cwd             string           `arg:"cwd" doc:"The folder in which pip runs."`
	EnvVars         *value.Dict      `arg:"env_vars" doc:"Environment variables for pip."`
	PreReleases     bool             `arg:"pre_releases" doc:"Take pre-releases too."`
	NoDeps          bool             `arg:"no_deps" doc:"Install no dependencies."`
	NoBinary        module.CommaList `arg:"no_binary" doc:"Packages to build from source, or :all:."`
	Download        string           `arg:"pip_download" doc:"A folder to download into, for a pip before 10."`
	CacheDir        string           `arg:"pip_cache_dir,alias=pip_download_cache" doc:"The folder of pip's cache."`
	NoCacheDir      bool             `arg:"pip_no_cache_dir" doc:"Use no cache."`
	ExistsAction    string           `arg:"pip_exists_action" doc:"What pip does when a path exists: s, i, w or b."`
	IgnoreInstalled bool             `arg:"pip_ignore_installed" doc:"Install over what is installed."`
	PipUpgrade      bool             `arg:"pip_upgrade" doc:"Take the latest versions that are allowed."`
	DependencyLinks bool             `arg:"process_dependency_links" doc:"Follow dependency links, for a pip before 19."`
	ExtraArgs       []value.Value    `arg:"extra_args" doc:"Further words for pip."`
	_               struct{}         `arg:"use_wheel,inert"`
	_               struct{}         `arg:"no_use_wheel,unsupported"`
}

func (a managedArgs) pip() installOptions {
	return installOptions{
		site: site{BinEnv: a.Name, User: a.User, Cwd: a.Cwd, EnvVars: a.EnvVars}, index: a.index,
		Requirements: a.Requirements, PreReleases: a.PreReleases, NoDeps: a.NoDeps, NoBinary: a.NoBinary,
		Download: a.Download, CacheDir: a.CacheDir, NoCacheDir: a.NoCacheDir, ExistsAction: a.ExistsAction,
		IgnoreInstalled: a.IgnoreInstalled, Upgrade: a.PipUpgrade, DependencyLinks: a.DependencyLinks,
		ExtraArgs: a.ExtraArgs, Saltenv: a.Saltenv,
	}
}

func planVirtualenv(ctx context.Context, env *module.Env, a managedArgs) (module.Plan, error) {
	plan := module.Plan{Comment: "virtualenv exists"}
	for _, address := range a.Requirements {
		_, remove, err := installOptions{Saltenv: a.Saltenv}.requirementsFile(ctx, env, address)
		if err != nil {
			return plan, fmt.Errorf("pip requirements file '%s' not found: %w", address, err)
		}
		remove()
	}
	switch exists := env.Host.Exists(interpreter(a.Name)); {
	case !exists:
		plan.Pending = fmt.Sprintf("Virtualenv %s is set to be created", a.Name)
		plan.Creates = []module.Thing{{Kind: module.FolderThing, Name: filepath.Clean(a.Name)}}
		plan.Do(a.createStep(env, nil))
	case a.Clear:
		packages, _ := freeze(ctx, env, a.pip().site) // Clearing is also the cure for a broken pip.
		plan.Pending = fmt.Sprintf("Virtualenv %s is set to be cleared", a.Name)
		plan.Changes = value.DictOf("cleared_packages", packages, "old", a.pythonVersion(ctx, env.Host))
		plan.Do(a.createStep(env, plan.Changes))
	default:
		plan.Preview = func(ctx context.Context, out *module.Outcome) error { return a.previewPackages(ctx, env, out) }
	}
	if len(a.Requirements) > 0 || value.Truth(a.Pkgs) {
		plan.Do(a.packagesStep(env))
	}
	return plan, nil
}

// pythonVersion is what Python 2 prints on standard error. Salt reports just that, so Python 3 gives "".
func (a managedArgs) pythonVersion(ctx context.Context, h *host.Reader) string {
	result, _ := h.Probe(ctx, host.Command{Args: []string{interpreter(a.Name), "-V"}, User: a.User, Dir: "/"})
	return strings.TrimSpace(result.Stderr)
}

func (a managedArgs) createStep(env *module.Env, cleared *value.Dict) module.Step {
	return func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		result, err := a.create(ctx, env, w, a.Name)
		if err = cmp.Or(err, tool.Failure(result)); err != nil {
			return fmt.Errorf("Failed to create virtualenv: %w", err)
		}
		out.Changes.Update(cleared)
		out.Changes.Set("new", value.Str(a.pythonVersion(ctx, env.Host)))
		out.Comment = "Created new virtualenv"
		if a.Clear {
			out.Comment = "Cleared existing virtualenv"
		}
		return nil
	}
}

// previewPackages finds out whether an environment lacks one of pip_pkgs.
func (a managedArgs) previewPackages(ctx context.Context, env *module.Env, out *module.Outcome) error {
	out.Result = module.Succeeded
	out.Comment = fmt.Sprintf("Virtualenv %s is already created", a.Name)
	for _, text := range packageList(a.Pkgs) {
		r, invalid := parseRequirement(text)
		installed, err := a.pip().installed(ctx, env, "")
		if err = cmp.Or(invalid, err); err != nil {
			return err
		}
		if !(installedArgs{installOptions: a.pip()}).isSatisfied(ctx, env, r, installed) {
			out.Result = module.Pending
			out.Comment += fmt.Sprintf("\nPython package %s is set to be installed", r)
		}
	}
	return nil
}

func (a managedArgs) packagesStep(env *module.Env) module.Step {
	return func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		pip := a.pip()
		before, err := freeze(ctx, env, pip.site)
		if err != nil {
			return err
		}
		_, failure := pip.attempt(ctx, env, w, "install", packageList(a.Pkgs))
		after, err := freeze(ctx, env, pip.site)
		if err == nil && !slices.Equal(before, after) {
			out.Changes.Set("packages", value.DictOf("new", without(after, before), "old", without(before, after)))
		}
		return errors.Join(failure, err)
	}
}

// without returns the lines that others lacks, or "" as Salt does if there are none.
func without(lines, others []string) value.Value {
	rest := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
	if len(rest) == 0 {
		return value.Str("")
	}
	return value.Of(rest)
}
