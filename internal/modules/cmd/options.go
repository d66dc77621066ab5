package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// options are the arguments that all the ways to run a command share.
type options struct {
	module.Lenient
	Origin module.Origin

	Cwd         string      `arg:"cwd" doc:"The working folder. By default the user's home."`
	Stdin       *string     `arg:"stdin" doc:"Text for the command's standard input."`
	RunAs       string      `arg:"runas" doc:"The user to run as, with the environment of their login."`
	Group       string      `arg:"group" doc:"The group to run as."`
	Shell       string      `arg:"shell" doc:"The shell. Naming one turns python_shell on."`
	PythonShell *bool       `arg:"python_shell" doc:"Let a shell read the command. On for states and on the command line; off in templates."`
	Env         *value.Dict `arg:"env" doc:"Environment variables to set."`
	CleanEnv    bool        `arg:"clean_env" doc:"Pass on no other environment variables."`
	Template    string      `arg:"template" doc:"Render the command, or the script, with this engine first."`
	Rstrip      bool        `arg:"rstrip" default:"true" doc:"Drop white space from the end of the output."`
	Umask       *host.Mode  `arg:"umask" doc:"The command's umask, in octal."`

	OutputEncoding   string           `arg:"output_encoding" doc:"The encoding of the output, if it is not UTF-8."`
	OutputLoglevel   string           `arg:"output_loglevel" default:"debug" doc:"The level at which output is logged; quiet logs nothing."`
	HideOutput       bool             `arg:"hide_output" doc:"Leave the output out of the result and the log."`
	Timeout          float64          `arg:"timeout" doc:"End the command, and all that it started, after this many seconds."`
	ResetLocale      bool             `arg:"reset_system_locale" default:"true" doc:"Run in the C locale."`
	IgnoreRetcode    bool             `arg:"ignore_retcode" doc:"Do not log a failure, nor mark the job as failed."`
	Saltenv          string           `arg:"saltenv" doc:"The environment of salt:// URLs."`
	RedirectStderr   *bool            `arg:"redirect_stderr" doc:"Send the error output to the output."`
	Background       bool             `arg:"bg" doc:"Start the command and do not wait for it."`
	PrependPath      string           `arg:"prepend_path" doc:"Folders to put before PATH."`
	SuccessRetcodes  module.CommaList `arg:"success_retcodes" doc:"Exit statuses that count as 0."`
	SuccessStdout    module.CommaList `arg:"success_stdout" doc:"Texts in the output that make the status count as 0."`
	SuccessStderr    module.CommaList `arg:"success_stderr" doc:"Texts in the error output that make the status count as 0."`
	StdinRawNewlines bool             `arg:"stdin_raw_newlines" doc:"Keep \\n in stdin as two characters."`
	Pillar           *value.Dict      `arg:"pillar" doc:"Pillar to lay over the minion's own, for the template."`
	Pillarenv        string           `arg:"pillarenv" doc:"The environment of the template's pillar."`

	_ struct{} `arg:"log_callback,unsupported"`
	_ struct{} `arg:"use_vt,inert"`
	_ struct{} `arg:"password,inert"`
	_ struct{} `arg:"encoded_cmd,inert"`
	_ struct{} `arg:"windows_codepage,inert"`
}

func (o *options) usesShell(env *module.Env) bool {
	if o.PythonShell != nil {
		return *o.PythonShell
	}
	return o.Shell != "" || o.Origin == module.FromCommandLine || env.Config.Get("cmd_safe") == value.False
}

func (o *options) shell(env *module.Env) string {
	return cmp.Or(o.Shell, env.Grains.Text("shell"), "/bin/sh")
}

// arguments turns a command, which is a line or a list of words, into a program and its arguments.
func (o *options) arguments(env *module.Env, command value.Value) ([]string, error) {
	line, isLine := value.Text(command), true
	if _, isList := value.Sequence(command); isList {
		line, isLine = shell.Join(value.Strings(command)...), false
	}
	if o.Origin == module.FromCommandLine && !isPermitted(env, line) {
		return nil, fmt.Errorf(`The shell command "%s" is not permitted`, line)
	}
	switch {
	case !isLine:
		return value.Strings(command), nil
	case !o.usesShell(env):
		return shell.Split(line)
	case env.Host.Which(o.shell(env)) == "":
		return nil, fmt.Errorf("The shell %s is not available", o.shell(env))
	}
	return []string{o.shell(env), "-c", line}, nil
}

func isPermitted(env *module.Env, line string) bool {
	matches := func(glob string) bool { return match.Glob(glob, line) }
	allowed := value.Strings(env.Option("cmd_whitelist_glob"))
	return !slices.ContainsFunc(value.Strings(env.Option("cmd_blacklist_glob")), matches) && (len(allowed) == 0 || slices.ContainsFunc(allowed, matches))
}

// render passes text through the template engine, if the options name one.
func (o *options) render(ctx context.Context, outer *module.Env, t render.Template) (string, error) {
	if o.Template == "" {
		return t.Text, nil
	}
	env := *outer
	if o.Pillar != nil || o.Pillarenv != "" {
		request := env.PillarRequest()
		request.Override, request.Pillarenv = o.Pillar, cmp.Or(o.Pillarenv, request.Pillarenv)
		var err error
		if env.Pillar, err = env.Upstream.Pillar(ctx, request); err != nil {
			return "", err
		}
	}
	t.Saltenv = cmp.Or(t.Saltenv, o.Saltenv, env.Saltenv())
	return render.Text(ctx, &env, o.Template, t)
}

// command prepares args to run under the options.
func (o *options) command(ctx context.Context, env *module.Env, args []string) (host.Command, error) {
	c := host.Command{
		Args: args, Dir: o.Cwd, CleanEnv: o.CleanEnv, KeepLocale: !o.ResetLocale,
		User: cmp.Or(o.RunAs, env.Host.Settings().RunAs), Group: o.Group, Umask: o.Umask,
		MergeStderr: o.RedirectStderr != nil && *o.RedirectStderr, Timeout: module.Seconds(o.Timeout), Background: o.Background,
	}
	home := env.Host.Getenv("HOME")
	if c.User != "" {
		user, err := env.Host.User(ctx, c.User)
		if errors.Is(err, host.ErrNoAccount) {
			return c, fmt.Errorf("User '%s' is not available", c.User)
		} else if err != nil {
			return c, err
		}
		home, c.Env = user.Home, o.loginEnvironment(ctx, env, user)
	}
	switch {
	case c.Dir == "" && env.Host.IsDir(home):
		c.Dir = home
	case c.Dir == "":
		c.Dir = "/"
	case !filepath.IsAbs(c.Dir) || !env.Host.IsDir(c.Dir):
		return c, fmt.Errorf("Specified cwd '%s' either not absolute or does not exist", c.Dir)
	}
	for name, v := range o.Env.Named() {
		c.Env = append(c.Env, name+"="+value.Text(v))
	}
	if o.PrependPath != "" {
		path, _ := host.LookupIn(append(env.Host.Environ(), c.Env...), "PATH")
		c.Env = append(c.Env, "PATH="+o.PrependPath+":"+path)
	}
	if o.Stdin != nil {
		c.Stdin = strings.NewReader(*o.Stdin)
		if !o.StdinRawNewlines {
			c.Stdin = strings.NewReader(strings.ReplaceAll(*o.Stdin, `\n`, "\n"))
		}
	}
	return c, nil
}
