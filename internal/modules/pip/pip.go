// Package pip manages Python packages with pip, and the virtual environments that hold them.
package pip

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the pip and virtualenv functions and states.
func Module() module.Module {
	managed := module.DefineState("virtualenv.managed", "Keep a virtual environment, and packages in it.", planVirtualenv)
	return module.Module{
		Functions: []*module.Function{
			module.Action("pip.install", "Install packages, and return pip's output.", install).
				Ordered("pkgs requirements bin_env use_wheel no_use_wheel log proxy timeout editable"),
			module.Action("pip.uninstall", "Remove packages, and return pip's output.", uninstall).
				Ordered("pkgs requirements bin_env log proxy timeout user cwd saltenv"),
			module.Action("pip.upgrade", "Upgrade every outdated package.", upgrade).
				Ordered("bin_env user cwd use_vt"),
			module.Query("pip.freeze", "List the installed packages as requirements.", freeze).
				Ordered("bin_env user cwd use_vt env_vars"),
			module.Query("pip.list", "Map the installed packages to their versions.", list),
			module.Query("pip.list_freeze_parse", "Map the installed packages to their versions.", list),
			module.Query("pip.version", "Return pip's version.", pipVersion),
			module.Query("pip.is_installed", "Tell whether a package is installed.", isInstalled),
			module.Query("pip.list_upgrades", "Map the outdated packages to their latest versions.", listUpgrades),
			module.Query("pip.upgrade_available", "Tell whether a package is outdated.", upgradeAvailable),
			module.Query("pip.list_all_versions", "List the versions that the index has of a package, oldest first.", listAllVersions),
			module.Action("virtualenv.create", "Create a virtual environment.", createVirtualenv),
			module.Query("virtualenv.virtualenv_ver", "Return the parts of virtualenv's version.", virtualenvVersion),
			module.Query("virtualenv.get_site_packages", "Return an environment's folder of packages.", sitePackages),
			module.Query("virtualenv.get_distribution_path", "Return where a distribution is installed.", distributionPath),
			module.Query("virtualenv.get_resource_path", "Return the path of a package's file.", resourceQuery("print(path)")),
			module.Query("virtualenv.get_resource_content", "Return the text of a package's file.", resourceQuery("print(open(path).read())")),
		},
		States: []*module.State{
			module.DefineState("pip.installed", "Keep Python packages installed.", planInstalled),
			module.DefineState("pip.removed", "Keep a Python package uninstalled.", planRemoved),
			module.DefineState("pip.uptodate", "Keep every Python package at its latest version.", planUptodate),
			managed, managed.Alias("virtualenv.manage"), managed.Alias("virtualenv_mod.managed"),
		},
	}
}

// site says which pip to run, and how.
type site struct {
	BinEnv  string      `arg:"bin_env,alias=pip_bin" doc:"A virtual environment, or the path of a pip or a Python. The default is the system's python3."`
	User    string      `arg:"user" doc:"The user who runs pip."`
	Cwd     string      `arg:"cwd" doc:"The folder in which pip runs."`
	EnvVars *value.Dict `arg:"env_vars" doc:"Environment variables for pip."`
	_       struct{}    `arg:"use_vt,inert"`
}

var errNoPip = errors.New("Could not find a pip binary")

func (s site) program(h *host.Reader) ([]string, error) {
	program := s.BinEnv
	switch {
	case program == "":
		program = h.Which("python3", "python")
	case h.IsDir(program):
		program = h.Which(filepath.Join(program, "python"), filepath.Join(program, "bin", "python"))
	default:
		program = h.Which(program)
	}
	switch {
	case program == "":
		return nil, fmt.Errorf("%w in %s", errNoPip, cmp.Or(s.BinEnv, "PATH"))
	case strings.Contains(filepath.Base(program), "python"):
		return []string{program, "-m", "pip"}, nil
	}
	return []string{program}, nil
}

func (s site) command(ctx context.Context, h *host.Reader, args ...string) (host.Command, error) {
	program, err := s.program(h)
	c := host.Command{Args: append(program, args...), User: s.User, Dir: cmp.Or(s.Cwd, tool.Home(ctx, h, s.User)), KeepLocale: true}
	c.Env = append(tool.Variables(s.EnvVars), "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_INPUT=1")
	if h.IsDir(s.BinEnv) {
		c.Env = append(c.Env, "VIRTUAL_ENV="+s.BinEnv)
	}
	return c, err
}

// ask runs a pip command that changes nothing, not even pip's caches.
func (s site) ask(ctx context.Context, h *host.Reader, variables []string, args ...string) (string, error) {
	c, err := s.command(ctx, h, args...)
	if err != nil {
		return "", err
	}
	c.Env = slices.Concat(c.Env, variables, []string{"PYTHONDONTWRITEBYTECODE=1", "PIP_NO_CACHE_DIR=1"})
	return tool.Runner(h.Probe).Output(ctx, c)
}

// distribution is an entry of pip list.
type distribution struct {
	Name       string `json:"name"`
	Version    string `json:"version"`
	Latest     string `json:"latest_version"`
	LatestType string `json:"latest_filetype"`
}

type distributions []distribution

func (all distributions) find(name string) (distribution, bool) {
	name = canonical(name)
	for _, d := range all {
		if canonical(d.Name) == name {
			return d, true
		}
	}
	return distribution{}, false
}

func (s site) listing(ctx context.Context, h *host.Reader, flags ...string) (distributions, error) {
	text, err := s.ask(ctx, h, nil, append([]string{"list", "--format=json"}, flags...)...)
	if err != nil {
		return nil, err
	}
	var all distributions
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&all); err != nil {
		return nil, fmt.Errorf("read the output of pip list: %w", err)
	}
	return all, nil
}

// listings spares a run of many pip states half a second each.
type listings struct {
	sync.Mutex
	generation uint64
	known      map[string]distributions
}

// installed lists the packages, in target if one is given.
func (s site) installed(ctx context.Context, env *module.Env, target string) (distributions, error) {
	if _, err := s.program(env.Host); err != nil {
		return nil, err
	}
	cache := module.Shared[listings](env.Job)
	cache.Lock()
	defer cache.Unlock()
	if now := env.Host.Generation(); cache.known == nil || cache.generation != now {
		cache.generation, cache.known = now, map[string]distributions{}
	}
	key := fmt.Sprintf("%q", append(tool.Variables(s.EnvVars), s.BinEnv, s.User, env.Host.Settings().RunAs, s.Cwd, target))
	if all, ok := cache.known[key]; ok {
		return all, nil
	}
	var flags tool.Line
	flags.Option("--path", target)
	all, err := s.listing(ctx, env.Host, flags...)
	if err == nil {
		cache.known[key] = all
	}
	return all, err
}

type listArgs struct {
	Prefix string `arg:"prefix" doc:"List only the packages whose names begin with this."`
	site
	module.Lenient
}

func list(ctx context.Context, env *module.Env, a listArgs) (*value.Dict, error) {
	all, err := a.installed(ctx, env, "")
	versions := value.NewDict()
	for _, d := range all {
		if strings.HasPrefix(strings.ToLower(d.Name), strings.ToLower(a.Prefix)) {
			versions.Set(d.Name, value.Str(d.Version))
		}
	}
	return versions, err
}

func freeze(ctx context.Context, env *module.Env, s site) ([]string, error) {
	text, err := s.ask(ctx, env.Host, nil, "freeze", "--all")
	return tool.Lines(tool.Redact(text)), err
}

type versionArgs struct {
	BinEnv string `arg:"bin_env" doc:"A virtual environment, or the path of a pip or a Python."`
	Cwd    string `arg:"cwd" doc:"The folder in which pip runs."`
	User   string `arg:"user" doc:"The user who runs pip."`
}

func pipVersion(ctx context.Context, env *module.Env, a versionArgs) (value.Value, error) {
	text, err := site{BinEnv: a.BinEnv, Cwd: a.Cwd, User: a.User}.ask(ctx, env.Host, nil, "--version")
	if words := strings.Fields(text); len(words) > 1 && words[0] == "pip" {
		return value.Str(words[1]), err
	}
	return value.None, err
}

type packageArgs struct {
	Name string `arg:"pkgname,required,alias=pkg" doc:"The package."`
	site
}

func isInstalled(ctx context.Context, env *module.Env, a packageArgs) (bool, error) {
	all, err := a.installed(ctx, env, "")
	_, found := all.find(a.Name)
	return found, err
}

func upgradeAvailable(ctx context.Context, env *module.Env, a packageArgs) (bool, error) {
	outdated, err := a.listing(ctx, env.Host, "--outdated")
	_, found := outdated.find(a.Name)
	return found, err
}

func listUpgrades(ctx context.Context, env *module.Env, s site) (*value.Dict, error) {
	outdated, err := s.listing(ctx, env.Host, "--outdated")
	latest := value.NewDict()
	for _, d := range outdated {
		latest.Set(d.Name, value.Str(d.Latest+" ["+d.LatestType+"]"))
	}
	return latest, err
}

// offered lists a package's versions in the index, oldest first.
func (s site) offered(ctx context.Context, h *host.Reader, name string, from invocation) ([]string, error) {
	text, err := s.ask(ctx, h, from.variables, slices.Concat([]string{"index", "versions", "--pre"}, from.Line, []string{"--", name})...)
	if err != nil {
		return nil, err
	}
	_, rest, _ := strings.Cut(text, "Available versions: ")
	line, _, _ := strings.Cut(rest, "\n")
	versions := strings.Fields(strings.ReplaceAll(line, ",", " "))
	slices.SortStableFunc(versions, func(a, b string) int { return parseVersion(a).compare(parseVersion(b)) })
	return versions, nil
}

type allVersionsArgs struct {
	Name          string           `arg:"pkg,required" doc:"The package."`
	BinEnv        string           `arg:"bin_env" doc:"A virtual environment, or the path of a pip or a Python."`
	Alpha         bool             `arg:"include_alpha" doc:"List alpha versions too."`
	Beta          bool             `arg:"include_beta" doc:"List beta versions too."`
	Candidates    bool             `arg:"include_rc" doc:"List release candidates too."`
	User          string           `arg:"user" doc:"The user who runs pip."`
	Cwd           string           `arg:"cwd" doc:"The folder in which pip runs."`
	IndexURL      string           `arg:"index_url" doc:"The index to ask."`
	ExtraIndexURL module.CommaList `arg:"extra_index_url" doc:"Further indexes."`
}

func listAllVersions(ctx context.Context, env *module.Env, a allVersionsArgs) (value.Value, error) {
	from, err := index{IndexURL: a.IndexURL, ExtraIndexURL: a.ExtraIndexURL}.invocation(env)
	if err != nil {
		return nil, err
	}
	versions, err := site{BinEnv: a.BinEnv, User: a.User, Cwd: a.Cwd}.offered(ctx, env.Host, a.Name, from)
	if err != nil && !strings.Contains(err.Error(), "No matching distribution") {
		return nil, err
	}
	wanted := map[stage]bool{alpha: a.Alpha, beta: a.Beta, candidate: a.Candidates, final: true, development: true}
	versions = slices.DeleteFunc(versions, func(text string) bool { return !wanted[parseVersion(text).stage] })
	if len(versions) == 0 {
		return value.None, nil
	}
	return value.Of(versions), nil
}
