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

type virtualenvOptions struct {
	VenvBin        string           `arg:"venv_bin" doc:"The program that makes the environment, or venv for Python's module. The default is virtualenv if it is installed."`
	SystemPackages bool             `arg:"system_site_packages" doc:"Let the environment see the system's packages."`
	_              struct{}         `arg:"distribute,inert"`
	Clear          bool             `arg:"clear" doc:"Empty the environment first."`
	Python         string           `arg:"python" doc:"The interpreter."`
	ExtraSearchDir module.CommaList `arg:"extra_search_dir" doc:"Folders in which virtualenv looks for wheels."`
	NeverDownload  bool             `arg:"never_download" doc:"Keep virtualenv from downloading."`
	Prompt         string           `arg:"prompt" doc:"The environment's prompt."`
	Pip            bool             `arg:"pip" doc:"Install pip if the environment lacks it."`
	Symlinks       bool             `arg:"symlinks" doc:"Have venv link to the interpreter."`
	Upgrade        bool             `arg:"upgrade" doc:"Have venv upgrade the environment to this Python."`
	User           string           `arg:"user" doc:"The user who makes the environment."`
	Saltenv        string           `arg:"saltenv" doc:"The environment of salt:// URLs."`
	_              struct{}         `arg:"use_vt,inert"`
	module.Lenient
}

func interpreter(environment string) string { return filepath.Join(environment, "bin", "python") }

func (o virtualenvOptions) commandLine(env *module.Env) (tool.Line, error) {
	program := cmp.Or(o.VenvBin, value.Text(env.Option("venv_bin")), env.Host.Which("virtualenv"), "venv")
	line := tool.Line{program}
	if program == "venv" {
		line = tool.Line{cmp.Or(o.Python, "python3"), "-m", "venv"}
	}
	isVenv := strings.Contains(filepath.Base(program), "venv")
	switch {
	case o.Python != "" && env.Host.Which(o.Python) == "":
		return nil, fmt.Errorf("Cannot find requested python (%s).", o.Python)
	case isVenv && len(o.ExtraSearchDir) > 0:
		return nil, fmt.Errorf("The `extra_search_dir` option is not supported by '%s'", program)
	case !isVenv && (o.Upgrade || o.Symlinks):
		return nil, fmt.Errorf("The `upgrade` and `symlinks` options are not supported by '%s'", program)
	case program != "venv":
		line.Option("--python", o.Python)
	}
	line.Option("--extra-search-dir", o.ExtraSearchDir...)
	line.Option("--prompt", o.Prompt)
	line.Flag("--never-download", o.NeverDownload && !isVenv)
	line.Flag("--upgrade", o.Upgrade)
	line.Flag("--symlinks", o.Symlinks)
	line.Flag("--clear", o.Clear)
	line.Flag("--system-site-packages", o.SystemPackages)
	return line, nil
}

func (o virtualenvOptions) create(ctx context.Context, env *module.Env, w *host.Writer, path string) (host.Result, error) {
	line, err := o.commandLine(env)
	if err != nil {
		return host.Result{}, err
	}
	c := host.Command{Args: append(line, "--", path), User: o.User, Dir: tool.Home(ctx, env.Host, o.User)}
	result, err := w.Run(ctx, c)
	if err == nil && result.Code == 0 && o.Pip && !w.Exists(filepath.Join(path, "bin", "pip")) {
		c.Args = []string{interpreter(path), "-m", "ensurepip", "--default-pip"}
		return w.Run(ctx, c)
	}
	return result, err
}

type createArgs struct {
	Path string `arg:"path,required" doc:"The environment's folder."`
	virtualenvOptions
}

func createVirtualenv(ctx context.Context, env *module.Env, w *host.Writer, a createArgs) (tool.Report, error) {
	result, err := a.create(ctx, env, w, a.Path)
	return jobReport(env, result), err
}

type virtualenvVersionArgs struct {
	VenvBin string `arg:"venv_bin,required" doc:"The virtualenv program."`
	User    string `arg:"user" doc:"The user who runs it."`
}

func virtualenvVersion(ctx context.Context, env *module.Env, a virtualenvVersionArgs) ([]int, error) {
	text, err := env.Host.Output(ctx, host.Command{Args: []string{a.VenvBin, "--version"}, User: a.User, MergeStderr: true})
	if err != nil {
		return nil, err
	}
	for word := range strings.FieldsSeq(text) {
		if release := parseVersion(word).release; release != nil {
			return release, nil
		}
	}
	return nil, fmt.Errorf("%s printed no version: %s", a.VenvBin, text)
}

type environmentArgs struct {
	Venv string `arg:"venv,required" doc:"The environment's folder."`
}

// evaluate runs code in the environment's interpreter. Users' text reaches it in sys.argv.
func (a environmentArgs) evaluate(ctx context.Context, h *host.Reader, code string, args ...string) (string, error) {
	python := interpreter(a.Venv)
	if !h.Exists(python) {
		return "", fmt.Errorf("Path '%s' does not appear to be a virtualenv: '%s' not found.", a.Venv, python)
	}
	return tool.Runner(h.Probe).Output(ctx, host.Cmd(append([]string{python, "-IBc", code}, args...)...))
}

func sitePackages(ctx context.Context, env *module.Env, a environmentArgs) (string, error) {
	return a.evaluate(ctx, env.Host, "import sysconfig; print(sysconfig.get_paths()['purelib'])")
}

type distributionArgs struct {
	environmentArgs
	Distribution string `arg:"distribution,required" doc:"The distribution's name."`
}

func distributionPath(ctx context.Context, env *module.Env, a distributionArgs) (string, error) {
	const code = "import importlib.metadata as m, sys; print(m.distribution(sys.argv[1]).locate_file(''))"
	return a.evaluate(ctx, env.Host, code, a.Distribution)
}

type resourceArgs struct {
	environmentArgs
	Package  string `arg:"package,required" doc:"The package."`
	Resource string `arg:"resource,required" doc:"The file's path within the package."`
}

// resourceQuery makes a function that runs code with a resource's path in the variable path.
func resourceQuery(code string) func(context.Context, *module.Env, resourceArgs) (string, error) {
	const locate = "import importlib.util as u, os, sys; path = os.path.join(os.path.dirname(u.find_spec(sys.argv[1]).origin), sys.argv[2]); "
	return func(ctx context.Context, env *module.Env, a resourceArgs) (string, error) {
		return a.evaluate(ctx, env.Host, locate+code, a.Package, a.Resource)
	}
}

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
