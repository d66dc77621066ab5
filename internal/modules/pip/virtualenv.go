package pip

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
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
