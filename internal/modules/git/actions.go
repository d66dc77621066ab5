package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// words are options for git: a list, or one string that is split as a shell would.
type words []string

// BindValue implements [module.Binder].
func (w *words) BindValue(v value.Value) (err error) {
	if _, isList := value.Sequence(v); isList {
		*w = value.Strings(v)
		return nil
	}
	*w, err = shell.Split(value.Text(v))
	return err
}

func (w words) hasAny(flags ...string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return slices.Contains(flags, word) })
}

// operand is a name, such as a revision, that git must not take for an option.
type operand string

// BindValue implements [module.Binder].
func (o *operand) BindValue(v value.Value) error {
	*o = operand(value.Text(v))
	return tool.CheckOperands(string(*o))
}

type folder struct {
	Cwd string `arg:"cwd,required" doc:"The repository's folder."`
}

type options struct {
	Opts    words `arg:"opts" doc:"Further options for the command."`
	GitOpts words `arg:"git_opts" doc:"Options for git itself, before the command."`
	caller
}

func (o options) at(ctx context.Context, env *module.Env, dir string) repository {
	r := o.open(ctx, env, dir)
	r.options = o.GitOpts
	return r
}

// line joins a command, the caller's options and the operands that are given.
func (o options) line(command tool.Line, operands ...operand) []string {
	line := slices.Concat(command, tool.Line(o.Opts))
	for _, word := range operands {
		line.Flag(string(word), word != "")
	}
	return line
}

// act runs a command that may change the repository and reach a server.
func (o options) act(ctx context.Context, env *module.Env, w *host.Writer, dir string, l login, line []string) (string, error) {
	r := o.at(ctx, env, dir).writable(w)
	r.login = l
	text, err := r.git(ctx, line...)
	return tool.Redact(text), err
}

type keys struct {
	Identity []string `arg:"identity" doc:"Private ssh keys to try: paths or salt:// URLs."`
	Saltenv  string   `arg:"saltenv" doc:"The environment of salt:// URLs."`
}

func (k keys) login() login { return login{Identity: k.Identity, Saltenv: k.Saltenv} }

type plainArgs struct {
	folder
	options
	keys
}

func withOptions(command string) func(context.Context, *module.Env, *host.Writer, plainArgs) (string, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a plainArgs) (string, error) {
		return a.act(ctx, env, w, a.Cwd, a.login(), a.line(tool.Line{command}))
	}
}

type fileArgs struct {
	folder
	Filename operand `arg:"filename,required" doc:"The file or folder."`
	options
}

func onFile(command ...string) func(context.Context, *module.Env, *host.Writer, fileArgs) (string, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a fileArgs) (string, error) {
		return a.act(ctx, env, w, a.Cwd, login{}, a.line(command, "--", a.Filename))
	}
}

type archiveArgs struct {
	folder
	Output string  `arg:"output,required" doc:"The archive."`
	Rev    operand `arg:"rev" default:"HEAD" doc:"The revision."`
	Prefix *string `arg:"prefix" doc:"What every path begins with. The default is the repository's folder."`
	Format string  `arg:"format" doc:"tar, zip or another that git knows. The default goes by the file's name."`
	options
}

func archive(ctx context.Context, env *module.Env, w *host.Writer, a archiveArgs) (bool, error) {
	line := tool.Line{"archive"}
	line.Option("--prefix", *cmp.Or(a.Prefix, new(filepath.Base(a.Cwd)+"/")))
	line.Option("--format", a.Format)
	line.Option("--output", a.open(ctx, env, a.Output).dir)
	_, err := a.act(ctx, env, w, a.Cwd, login{}, a.line(line, a.Rev))
	return true, err
}

type branchArgs struct {
	folder
	Name operand `arg:"name" doc:"The branch."`
	options
}

func branch(ctx context.Context, env *module.Env, w *host.Writer, a branchArgs) (bool, error) {
	_, err := a.act(ctx, env, w, a.Cwd, login{}, a.line(tool.Line{"branch"}, a.Name))
	return true, err
}

type checkoutArgs struct {
	folder
	Rev   operand `arg:"rev" doc:"The revision."`
	Force bool    `arg:"force" doc:"Discard local changes."`
	options
}

func checkout(ctx context.Context, env *module.Env, w *host.Writer, a checkoutArgs) (string, error) {
	if a.Rev == "" && !a.Opts.hasAny("-b", "-B") {
		return "", errors.New("'rev' argument is required unless -b or -B in opts")
	}
	line := tool.Line{"checkout"}
	line.Flag("--force", a.Force)
	return a.at(ctx, env, a.Cwd).writable(w).said(ctx, a.line(line, a.Rev)...)
}

type cloneArgs struct {
	folder
	URL  string `arg:"url,required" doc:"The repository to clone."`
	Name string `arg:"name" doc:"A folder under cwd to clone into."`
	options
	login
}

func clone(ctx context.Context, env *module.Env, w *host.Writer, a cloneArgs) (bool, error) {
	r, err := a.at(ctx, env, a.Cwd).writable(w).reaching(a.URL, a.login)
	if err != nil {
		return false, err
	}
	r.dir = filepath.Join(r.dir, a.Name)
	return true, r.clone(ctx, a.URL, a.Opts...)
}

func (r repository) clone(ctx context.Context, address string, flags ...string) error {
	if err := r.outside().do(ctx, slices.Concat([]string{"clone"}, flags, []string{"--", address, r.dir})...); err != nil {
		return fmt.Errorf("Clone failed: %w", err)
	}
	return nil
}

type commitArgs struct {
	folder
	Message string `arg:"message,required" doc:"The commit's message."`
	options
	Filename operand `arg:"filename" doc:"Commit only this file."`
}

func commit(ctx context.Context, env *module.Env, w *host.Writer, a commitArgs) (string, error) {
	return a.act(ctx, env, w, a.Cwd, login{}, a.line(tool.Line{"commit", "-m", a.Message}, "--", a.Filename))
}

type discardArgs struct {
	folder
	Path string `arg:"path" default:"." doc:"The file or folder."`
	caller
}

func discardLocalChanges(ctx context.Context, env *module.Env, w *host.Writer, a discardArgs) (string, error) {
	return a.open(ctx, env, a.Cwd).writable(w).said(ctx, "checkout", "--", a.Path)
}

type fetchArgs struct {
	folder
	Remote   operand          `arg:"remote" doc:"The remote."`
	Force    bool             `arg:"force" doc:"Update refs even if that is no fast-forward."`
	Refspecs module.CommaList `arg:"refspecs" doc:"What to fetch."`
	options
	keys
}

func fetch(ctx context.Context, env *module.Env, w *host.Writer, a fetchArgs) (*value.Dict, error) {
	var flags tool.Line
	flags.Flag("--force", a.Force)
	r := a.at(ctx, env, a.Cwd).writable(w)
	r.login = a.login()
	return r.fetch(ctx, append(a.line(flags, "--", a.Remote), a.Refspecs...)...)
}

type layout struct {
	Template string      `arg:"template" doc:"A folder of templates."`
	GitDir   string      `arg:"separate_git_dir" doc:"Where to keep what would be in .git."`
	Shared   value.Value `arg:"shared" doc:"Who shares the repository: group, all, or a mode."`
}

func (l layout) initLine(bare bool) tool.Line {
	line := tool.Line{"init"}
	line.Flag("--bare", bare)
	line.Option("--template", l.Template)
	line.Option("--separate-git-dir", l.GitDir)
	switch shared := l.Shared.(type) {
	case value.Int:
		line.Option("--shared", "0"+value.Text(shared))
	case value.Bool:
		line.Option("--shared", fmt.Sprint(bool(shared)))
	default:
		line.Option("--shared", value.Text(shared))
	}
	return line
}

type initArgs struct {
	folder
	Bare bool `arg:"bare" doc:"Make a repository without a working tree."`
	layout
	options
}

func initialize(ctx context.Context, env *module.Env, w *host.Writer, a initArgs) (string, error) {
	r := a.at(ctx, env, a.Cwd).writable(w)
	return r.outside().git(ctx, a.line(a.initLine(a.Bare), operand(r.dir))...)
}

type revArgs struct {
	folder
	Rev operand `arg:"rev" doc:"The revision."`
	options
	keys
}

func merge(ctx context.Context, env *module.Env, w *host.Writer, a revArgs) (string, error) {
	return a.act(ctx, env, w, a.Cwd, a.login(), a.line(tool.Line{"merge"}, a.Rev))
}

func rebase(ctx context.Context, env *module.Env, w *host.Writer, a revArgs) (string, error) {
	if a.Opts.hasAny("-i", "--interactive") {
		return "", errors.New("Interactive rebases are not supported")
	}
	revisions, err := shell.Split(string(cmp.Or(a.Rev, "master")))
	if err = cmp.Or(err, tool.CheckOperands(revisions...)); err != nil {
		return "", err
	}
	return a.act(ctx, env, w, a.Cwd, a.login(), append(a.line(tool.Line{"rebase"}), revisions...))
}

type pushArgs struct {
	folder
	Remote operand `arg:"remote" doc:"The remote."`
	Ref    operand `arg:"ref" doc:"What to push."`
	options
	keys
}

func push(ctx context.Context, env *module.Env, w *host.Writer, a pushArgs) (string, error) {
	return a.act(ctx, env, w, a.Cwd, a.login(), a.line(tool.Line{"push"}, a.Remote, a.Ref))
}

type stashArgs struct {
	folder
	Action operand `arg:"action" default:"save" doc:"What to do, such as save, list or pop."`
	options
}

func stash(ctx context.Context, env *module.Env, w *host.Writer, a stashArgs) (string, error) {
	return a.act(ctx, env, w, a.Cwd, login{}, a.line(tool.Line{"stash", string(a.Action)}))
}

type submoduleArgs struct {
	folder
	Command operand `arg:"command,required" doc:"What to do, such as add, update or sync."`
	options
	keys
}

func submodule(ctx context.Context, env *module.Env, w *host.Writer, a submoduleArgs) (string, error) {
	return a.act(ctx, env, w, a.Cwd, a.login(), a.line(tool.Line{"submodule", string(a.Command)}))
}

type symbolicRefArgs struct {
	folder
	Ref   operand `arg:"ref,required" doc:"The symbolic ref."`
	Value operand `arg:"value" doc:"What it is to point at."`
	options
}

func symbolicRef(ctx context.Context, env *module.Env, w *host.Writer, a symbolicRefArgs) (string, error) {
	return a.act(ctx, env, w, a.Cwd, login{}, a.line(tool.Line{"symbolic-ref"}, a.Ref, a.Value))
}

type tagArgs struct {
	folder
	Name    operand `arg:"name,required" doc:"The tag."`
	Ref     operand `arg:"ref" default:"HEAD" doc:"What to tag."`
	Message string  `arg:"message" doc:"A message, which makes the tag an annotated one."`
	options
}

func tag(ctx context.Context, env *module.Env, w *host.Writer, a tagArgs) (string, error) {
	if a.Opts.hasAny("-d", "--delete") {
		a.Ref = ""
	}
	line := tool.Line{"tag"}
	line.Option("--message", a.Message)
	return a.at(ctx, env, a.Cwd).writable(w).said(ctx, a.line(line, a.Name, a.Ref)...)
}
