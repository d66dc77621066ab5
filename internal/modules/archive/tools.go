package archive

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/source/rendered"
	"github.com/brine-cm/brine/internal/value"
)

type templateArg struct {
	Template string `arg:"template" doc:"The engine that renders the other arguments, such as jinja."`
}

func (a templateArg) render(ctx context.Context, env *module.Env, texts ...string) (_ []string, err error) {
	for i, text := range texts {
		if texts[i], err = rendered.Inline(ctx, env, a.Template, "an argument", env.Saltenv(), text, nil); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

type runAsArg struct {
	RunAs string `arg:"runas" doc:"The user to do it as."`
}

type cwdArg struct {
	Cwd string `arg:"cwd" doc:"The folder to which relative paths refer."`
}

// run returns the lines that a tool prints, and fails if the tool does.
func (a templateArg) run(ctx context.Context, env *module.Env, w *host.Writer, command host.Command) (_ []string, err error) {
	if command.Args, err = a.render(ctx, env, command.Args...); err != nil {
		return nil, err
	}
	command.MergeStderr = true
	result, err := w.Run(ctx, command)
	if err == nil {
		err = result.Err()
	}
	return edit.Lines(strings.TrimRight(result.Stdout, " \n")), err
}

// expand replaces each glob with what it matches, and keeps a name from being read as an option.
func (a cwdArg) expand(h *host.Reader, sources []string) (paths []string) {
	for _, pattern := range sources {
		matches, base := []string{pattern}, ""
		if a.Cwd != "" && !filepath.IsAbs(pattern) {
			base = filepath.Clean(a.Cwd) + "/"
		}
		if match.IsGlob(pattern) {
			matches = h.ShellGlob(base + pattern)
		}
		for _, match := range matches {
			paths = append(paths, notOption(strings.TrimPrefix(match, base)))
		}
	}
	return paths
}

func notOption(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

type sourcesArg struct {
	Sources module.CommaList `arg:"sources" doc:"What to pack, as a list or separated by commas. Globs are expanded."`
}

type tarArgs struct {
	Options string `arg:"options,required" doc:"The options of tar, ending in f, such as czf."`
	Archive string `arg:"tarfile,required" doc:"The archive's path."`
	sourcesArg
	Dest string `arg:"dest" doc:"The folder to extract into."`
	cwdArg
	templateArg
	runAsArg
}

func runTar(ctx context.Context, env *module.Env, w *host.Writer, a tarArgs) ([]string, error) {
	if a.Options == "" {
		return nil, errors.New("Tar options can not be empty")
	}
	words := slices.Concat([]string{"tar"}, strings.Fields(a.Options), []string{a.Archive})
	if a.Dest != "" {
		words = append(words, "-C", a.Dest)
	}
	return a.run(ctx, env, w, host.Command{Args: append(words, a.expand(env.Host, a.Sources)...), Dir: a.Cwd, User: a.RunAs})
}

type gzipOptions struct {
	templateArg
	runAsArg
	Options string `arg:"options" doc:"Further options for the program."`
}

func (o gzipOptions) runOn(ctx context.Context, env *module.Env, w *host.Writer, program, path string) ([]string, error) {
	return o.run(ctx, env, w, host.Command{Args: slices.Concat([]string{program}, strings.Fields(o.Options), []string{"--", path}), User: o.RunAs})
}

type gzipArgs struct {
	Path string `arg:"sourcefile,required" doc:"The file to compress."`
	gzipOptions
}

func runGzip(ctx context.Context, env *module.Env, w *host.Writer, a gzipArgs) ([]string, error) {
	return a.runOn(ctx, env, w, "gzip", a.Path)
}

type gunzipArgs struct {
	Path string `arg:"gzipfile,required" doc:"The file to decompress."`
	gzipOptions
}

func runGunzip(ctx context.Context, env *module.Env, w *host.Writer, a gunzipArgs) ([]string, error) {
	return a.runOn(ctx, env, w, "gunzip", a.Path)
}

type packOptions struct {
	sourcesArg
	templateArg
	cwdArg
	runAsArg
}

func (o packOptions) pack(ctx context.Context, env *module.Env, w *host.Writer, words ...string) ([]string, error) {
	return o.run(ctx, env, w, host.Command{Args: append(words, o.expand(env.Host, o.Sources)...), Dir: o.Cwd, User: o.RunAs})
}

type zipFileArg struct {
	Archive string `arg:"zip_file,required" doc:"The zip file's path."`
}

type zipArgs struct {
	zipFileArg
	packOptions
	_ struct{} `arg:"zip64,inert"`
}

func runZip(ctx context.Context, env *module.Env, w *host.Writer, a zipArgs) ([]string, error) {
	return a.pack(ctx, env, w, "zip", "-r", notOption(a.Archive))
}

type rarFileArg struct {
	Archive string `arg:"rarfile,required" doc:"The archive's path."`
}

type rarArgs struct {
	rarFileArg
	packOptions
}

func runRAR(ctx context.Context, env *module.Env, w *host.Writer, a rarArgs) ([]string, error) {
	return a.pack(ctx, env, w, "rar", "a", "-idp", notOption(a.Archive))
}

// trim is how many names to report: a number, True for 100, or False for all.
type trim int

// BindValue reads an argument.
func (t *trim) BindValue(v value.Value) error {
	count, err := value.ToInt(v)
	if v == value.True {
		count = 100
	}
	*t = trim(max(0, count))
	return err
}

type trimArg struct {
	Trim trim `arg:"trim_output" doc:"Report at most this many names; True is 100."`
}

func (a trimArg) cut(names []string) []string {
	if a.Trim == 0 {
		return names
	}
	return names[:min(len(names), int(a.Trim))]
}

// cutAndSay is cut with a last line that tells of it.
func (a trimArg) cutAndSay(names []string) []string {
	if kept := a.cut(names); len(kept) < len(names) {
		return append(kept, fmt.Sprintf("List trimmed after %d files.", a.Trim))
	}
	return names
}

type destinationArgs struct {
	Dest     string           `arg:"dest,required" doc:"The folder to extract into."`
	Excludes module.CommaList `arg:"excludes" doc:"Names to pass over, as a list or separated by commas."`
}

type unzipArgs struct {
	zipFileArg
	destinationArgs
	Options string `arg:"options" doc:"Further options for the unzip program."`
	templateArg
	runAsArg
	trimArg
	Password module.Secret `arg:"password" doc:"The zip file's password."`
}

func runUnzip(ctx context.Context, env *module.Env, w *host.Writer, a unzipArgs) ([]string, error) {
	options, err := shell.Split(a.Options)
	if err != nil {
		return nil, err
	}
	command := host.Command{Args: slices.Concat([]string{"unzip"}, options, []string{notOption(a.Archive), "-d", a.Dest}), User: a.RunAs}
	if len(a.Excludes) > 0 {
		command.Args = slices.Concat(command.Args, []string{"-x"}, a.Excludes)
	}
	if a.Password != "" {
		// unzip takes options from this variable too, which other users cannot read.
		command.Env = []string{`UNZIP=-P "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(string(a.Password)) + `"`}
	}
	lines, err := a.run(ctx, env, w, command)
	return a.cutAndSay(lines), err
}

type unRARArgs struct {
	rarFileArg
	destinationArgs
	templateArg
	runAsArg
	trimArg
}

func runUnRAR(ctx context.Context, env *module.Env, w *host.Writer, a unRARArgs) ([]string, error) {
	program, err := rarProgram(env.Host)
	if err != nil {
		return nil, err
	}
	words := []string{program, "x", "-idp", "-o+"}
	for _, name := range a.Excludes {
		words = append(words, "-x"+name)
	}
	lines, err := a.run(ctx, env, w, host.Command{Args: append(words, "--", a.Archive, filepath.Clean(a.Dest)+"/"), User: a.RunAs})
	return a.cutAndSay(lines), err
}
