package pip

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// invocation is options for pip.
type invocation struct {
	tool.Line
	variables []string
}

// address adds an option whose values are URLs. With credentials, they go in the environment.
func (i *invocation) address(option string, urls ...string) {
	if joined := strings.Join(urls, " "); tool.Redact(joined) != joined {
		i.variables = append(i.variables, "PIP_"+strings.ToUpper(strings.ReplaceAll(option, "-", "_"))+"="+joined)
		return
	}
	i.Option("--"+option, urls...)
}

// index says where packages come from.
type index struct {
	Proxy         value.Value      `arg:"proxy" doc:"A proxy's URL. The default is proxy_host of the configuration; False uses none."`
	Timeout       string           `arg:"timeout" doc:"Seconds to wait for a server."`
	FindLinks     module.CommaList `arg:"find_links" doc:"Folders or pages that hold packages."`
	IndexURL      string           `arg:"index_url" doc:"The index to use in place of the default one."`
	ExtraIndexURL module.CommaList `arg:"extra_index_url" doc:"Further indexes."`
	NoIndex       bool             `arg:"no_index" doc:"Use no index, only find_links."`
	Cert          string           `arg:"cert" doc:"A file of certificate authorities."`
	TrustedHost   module.CommaList `arg:"trusted_host" doc:"Hosts to trust without valid HTTPS."`
}

func (x index) invocation(env *module.Env) (invocation, error) {
	var i invocation
	if x.NoIndex && (x.IndexURL != "" || len(x.ExtraIndexURL) > 0) {
		return i, errors.New("'no_index' and ('index_url' or 'extra_index_url') are mutually exclusive.")
	}
	i.address("proxy", x.proxy(env))
	i.address("find-links", x.FindLinks...)
	i.address("index-url", x.IndexURL)
	i.address("extra-index-url", x.ExtraIndexURL...)
	i.Flag("--no-index", x.NoIndex)
	i.Option("--timeout", x.Timeout)
	i.Option("--cert", x.Cert)
	i.Option("--trusted-host", x.TrustedHost...)
	return i, nil
}

func (x index) proxy(env *module.Env) string {
	if value.Truth(x.Proxy) {
		return value.Text(x.Proxy)
	}
	setting := func(part string) string { return value.Text(env.Option("proxy_" + part)) }
	if x.Proxy == value.False || setting("host") == "" {
		return ""
	}
	proxy := url.URL{Scheme: "http", Host: net.JoinHostPort(setting("host"), setting("port"))}
	if setting("username") != "" {
		proxy.User = url.UserPassword(setting("username"), setting("password"))
	}
	return proxy.String()
}

// installOptions are what pip.install and pip.installed share.
type installOptions struct {
	Requirements module.CommaList `arg:"requirements" doc:"Requirements files: paths or salt:// URLs."`
	site
	index
	Log             string           `arg:"log" doc:"A file for pip's full log."`
	Editable        module.CommaList `arg:"editable" doc:"Paths or URLs of projects to install in editable mode."`
	Build           string           `arg:"build" doc:"The folder in which to build, for a pip before 21.3."`
	Target          string           `arg:"target" doc:"A folder to install into."`
	Download        string           `arg:"download" doc:"A folder to download into, for a pip before 10."`
	CacheDir        string           `arg:"cache_dir,alias=download_cache" doc:"The folder of pip's cache."`
	NoCacheDir      bool             `arg:"no_cache_dir" doc:"Use no cache."`
	Source          string           `arg:"source" doc:"The folder into which editable projects are checked out."`
	Upgrade         bool             `arg:"upgrade" doc:"Take the latest version that is allowed."`
	ForceReinstall  bool             `arg:"force_reinstall" doc:"Install again what is installed."`
	IgnoreInstalled bool             `arg:"ignore_installed" doc:"Install over what is installed."`
	ExistsAction    string           `arg:"exists_action" doc:"What to do when a path exists: s(witch), i(gnore), w(ipe) or b(ackup)."`
	NoDeps          bool             `arg:"no_deps" doc:"Install no dependencies."`
	GlobalOptions   module.CommaList `arg:"global_options" doc:"Options for setup.py, before its command."`
	InstallOptions  module.CommaList `arg:"install_options" doc:"Options for setup.py install."`
	PreReleases     bool             `arg:"pre_releases" doc:"Take pre-releases too."`
	NoBinary        module.CommaList `arg:"no_binary" doc:"Packages to build from source, or :all:."`
	ExtraArgs       []value.Value    `arg:"extra_args" doc:"Further words for pip; a mapping is an option and its value."`
	DependencyLinks bool             `arg:"process_dependency_links" doc:"Follow dependency links, for a pip before 19."`
	Saltenv         string           `arg:"saltenv" doc:"The environment of salt:// URLs."`
	_               struct{}         `arg:"disable_version_check,inert"`
	_               struct{}         `arg:"repo,inert"`
	_               struct{}         `arg:"use_wheel,inert"`
	_               struct{}         `arg:"no_use_wheel,unsupported"`
	_               struct{}         `arg:"mirrors,unsupported"`
	_               struct{}         `arg:"no_install,unsupported"`
	_               struct{}         `arg:"no_download,unsupported"`
	_               struct{}         `arg:"allow_all_external,unsupported"`
	_               struct{}         `arg:"allow_external,unsupported"`
	_               struct{}         `arg:"allow_unverified,unsupported"`
	module.Lenient
}

func (o installOptions) options(env *module.Env) (invocation, error) {
	i, err := o.invocation(env)
	i.Option("--log", o.Log)
	i.Option("--editable", o.Editable...)
	i.Option("--build", o.Build)
	i.Option("--target", o.Target)
	i.Option("--download", o.Download)
	i.Option("--cache-dir", o.CacheDir)
	i.Option("--source", o.Source)
	i.Option("--exists-action", strings.ToLower(o.ExistsAction))
	i.Option("--global-option", o.GlobalOptions...)
	i.Option("--install-option", o.InstallOptions...)
	i.Option("--no-binary", strings.Join(o.NoBinary, ","))
	i.Flag("--no-cache-dir", o.NoCacheDir)
	i.Flag("--upgrade", o.Upgrade)
	i.Flag("--force-reinstall", o.ForceReinstall)
	i.Flag("--ignore-installed", o.IgnoreInstalled)
	i.Flag("--no-deps", o.NoDeps)
	i.Flag("--pre", o.PreReleases)
	i.Flag("--process-dependency-links", o.DependencyLinks)
	for _, extra := range o.ExtraArgs {
		if option, text, ok := value.OnlyEntry(extra); ok {
			i.Add(value.Text(option), value.Text(text))
		} else {
			i.Add(value.Text(extra))
		}
	}
	return i, err
}

// run runs pip install or pip uninstall on packages and the requirements files.
func (o installOptions) run(ctx context.Context, env *module.Env, w *host.Writer, verb string, packages []string) (host.Result, error) {
	i, err := o.options(env)
	if err != nil {
		return host.Result{}, err
	}
	i.Flag("--yes", verb == "uninstall")
	for _, address := range o.Requirements {
		path, remove, err := o.requirementsFile(ctx, env, address)
		if err != nil {
			return host.Result{}, fmt.Errorf("pip requirements file '%s' not found: %w", tool.Redact(address), err)
		}
		defer remove()
		i.Option("--requirement", path)
	}
	c, err := o.command(ctx, env.Host, slices.Concat([]string{verb}, i.Line, []string{"--"}, packages)...)
	if err != nil {
		return host.Result{}, err
	}
	c.Env = append(c.Env, i.variables...)
	return w.Run(ctx, c)
}

// requirementsFile returns where pip's user can read a requirements file.
func (o installOptions) requirementsFile(ctx context.Context, env *module.Env, address string) (string, func(), error) {
	if !strings.HasPrefix(address, "salt://") {
		return address, func() {}, nil
	}
	location, err := source.Parse(address, cmp.Or(o.Saltenv, env.Saltenv()))
	if err != nil {
		return "", nil, err
	}
	text, err := servedRequirements(ctx, env, location, 0)
	if err != nil {
		return "", nil, err
	}
	return tool.Lend(ctx, env.Host, o.User, text)
}

// attempt is run for a state, to which pip's failure is an error.
func (o installOptions) attempt(ctx context.Context, env *module.Env, w *host.Writer, verb string, packages []string) (string, error) {
	result, err := o.run(ctx, env, w, verb, packages)
	report := tool.ReportOf(result)
	if err == nil && report.Code != 0 {
		err = fmt.Errorf("%s %s", report.Stdout, report.Stderr)
	}
	return report.Stdout, err
}

// packageList reads the pkgs of a function. Commas part the packages of one string,
// so there a semicolon stands for the comma between two version clauses.
func packageList(pkgs value.Value) []string {
	packages := value.CommaList(pkgs)
	for i, text := range packages {
		if _, rest, _ := strings.Cut(text, ";"); strings.IndexAny(strings.TrimSpace(rest), "<>=!~") == 0 {
			packages[i] = strings.ReplaceAll(text, ";", ",")
		}
	}
	return packages
}

type installArgs struct {
	Pkgs value.Value `arg:"pkgs" doc:"The packages: a list, or one string with commas."`
	installOptions
}

func install(ctx context.Context, env *module.Env, w *host.Writer, a installArgs) (value.Value, error) {
	packages := packageList(a.Pkgs)
	if len(packages)+len(a.Requirements)+len(a.Editable) == 0 {
		return value.DictOf("retcode", 0, "stdout", "No packages to install."), nil
	}
	result, err := a.run(ctx, env, w, "install", packages)
	return value.Of(jobReport(env, result)), err
}

// jobReport describes a result, and fails the job if the command failed.
func jobReport(env *module.Env, result host.Result) tool.Report {
	if result.Code != 0 {
		env.Job.SetRetcode(result.Code)
	}
	return tool.ReportOf(result)
}

type uninstallOptions struct {
	Requirements module.CommaList `arg:"requirements" doc:"Requirements files, whose packages are removed too."`
	site
	Log     string      `arg:"log" doc:"A file for pip's full log."`
	Proxy   value.Value `arg:"proxy" doc:"A proxy's URL."`
	Timeout string      `arg:"timeout" doc:"Seconds to wait for a server."`
	Saltenv string      `arg:"saltenv" doc:"The environment of salt:// URLs."`
}

func (o uninstallOptions) widened() installOptions {
	return installOptions{Requirements: o.Requirements, site: o.site, Log: o.Log, Saltenv: o.Saltenv, index: index{Proxy: o.Proxy, Timeout: o.Timeout}}
}

type uninstallArgs struct {
	Pkgs module.CommaList `arg:"pkgs" doc:"The packages."`
	uninstallOptions
}

func uninstall(ctx context.Context, env *module.Env, w *host.Writer, a uninstallArgs) (tool.Report, error) {
	result, err := a.widened().run(ctx, env, w, "uninstall", a.Pkgs)
	return jobReport(env, result), err
}

// upgradeAll upgrades packages one by one, so that one that fails does not hold back the rest.
func (s site) upgradeAll(ctx context.Context, env *module.Env, w *host.Writer, outdated distributions) (*value.Dict, error) {
	var failures []error
	for _, d := range outdated {
		_, err := installOptions{site: s, Upgrade: true}.attempt(ctx, env, w, "install", []string{d.Name})
		failures = append(failures, err)
	}
	after, err := s.installed(ctx, env, "")
	changes := value.NewDict()
	for _, before := range outdated {
		if now, found := after.find(before.Name); found && now.Version != before.Version {
			changes.Set(before.Name, tool.Change(before.Version, now.Version))
		}
	}
	return changes, errors.Join(append(failures, err)...)
}

func upgrade(ctx context.Context, env *module.Env, w *host.Writer, s site) (*value.Dict, error) {
	outdated, err := s.listing(ctx, env.Host, "--outdated")
	if err != nil {
		return nil, err
	}
	changes, failure := s.upgradeAll(ctx, env, w, outdated)
	report := value.DictOf("changes", changes, "result", failure == nil, "comment", "")
	if failure != nil {
		report.Set("comment", value.Str(failure.Error()))
	}
	return report, nil
}
