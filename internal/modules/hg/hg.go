// Package hg holds the hg.* functions and the hg.latest state, for Mercurial repositories.
package hg

import (
	"context"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the hg module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("hg"),
		Functions: []*module.Function{
			module.Query("hg.revision", "Return the id of a revision, or nothing if it is unknown.", revision),
			module.Query("hg.describe", "Name a revision by its latest tag, its distance from that, and its id.", describe),
			module.Query("hg.status", "List the files that differ, by kind of difference.", status),
			module.Action("hg.archive", "Export a revision.", archive),
			module.Action("hg.clone", "Clone a repository.", clone),
			module.Action("hg.pull", "Fetch new changesets.", pull),
			module.Action("hg.update", "Check a revision out.", update),
		},
		States: []*module.State{module.DefineState("hg.latest", "Keep a clone up to date.", planLatest)},
	}
}

type folderArg struct {
	Folder string `arg:"cwd,required" doc:"The working copy."`
}

type revisionArg struct {
	Revision string `arg:"rev" default:"tip" doc:"A revision, branch or tag."`
}

type userArg struct {
	User string `arg:"user" doc:"Run hg as this user."`
}

func (a userArg) command(folder string, words ...string) host.Command {
	return host.Command{Args: append([]string{"hg"}, words...), Dir: folder, User: a.User, Env: []string{"HGPLAIN=1", "HGENCODING=UTF-8"}}
}

type remoteArgs struct {
	Options value.Value `arg:"opts" doc:"Further options for hg, separated by spaces."`
	userArg
	Identity string `arg:"identity" doc:"A private key for ssh."`
}

// remote is a command that talks to another repository.
func (a remoteArgs) remote(folder, verb string, operands ...string) host.Command {
	line := tool.Line{verb}
	if value.Truth(value.OrNone(a.Options)) {
		line.Add(strings.Fields(strings.Join(value.Strings(a.Options), " "))...)
	}
	if a.Identity != "" {
		line.Option("--ssh", shell.Join("ssh", "-i", a.Identity))
	}
	line.Add("--")
	return a.command(folder, append(line, operands...)...)
}

type revisionArgs struct {
	folderArg
	revisionArg
	Short bool `arg:"short" doc:"Abbreviate the id."`
	userArg
}

func revision(ctx context.Context, env *module.Env, a revisionArgs) (string, error) {
	template := "{node}"
	if a.Short {
		template = "{node|short}"
	}
	result, err := env.Host.Probe(ctx, a.command(a.Folder, "log", "--limit=1", "--rev="+a.Revision, "--template="+template))
	return result.Stdout, err
}

type describeArgs struct {
	folderArg
	revisionArg
	userArg
}

func describe(ctx context.Context, env *module.Env, a describeArgs) (string, error) {
	return env.Host.Output(ctx, a.command(a.Folder, "log", "--rev="+a.Revision, "--template={latesttag}-{latesttagdistance}-{node|short}"))
}

type statusArgs struct {
	Folders value.Value `arg:"cwd,required" doc:"A working copy, or a list of them."`
	Options string      `arg:"opts" doc:"Further options for hg, separated by spaces."`
	userArg
}

func status(ctx context.Context, env *module.Env, a statusArgs) (*value.Dict, error) {
	kinds := map[byte]string{
		'M': "modified", 'A': "added", 'R': "removed", 'C': "clean", '!': "missing", '?': "not tracked", 'I': "ignored",
		' ': "origin of the previous file",
	}
	byFolder := value.NewDict()
	for _, folder := range value.Strings(a.Folders) {
		out, err := env.Host.Output(ctx, a.command(folder, append([]string{"status"}, strings.Fields(a.Options)...)...))
		if err != nil {
			return nil, err
		}
		files := byFolder.Child(folder)
		for _, line := range tool.Lines(out) {
			if len(line) > 2 {
				files.Set(kinds[line[0]], value.Of(append(value.Strings(files.Get(kinds[line[0]])), line[2:])))
			}
		}
	}
	if folder, isOne := a.Folders.(value.Str); isOne {
		return byFolder.Dict(string(folder)), nil
	}
	return byFolder, nil
}

type archiveArgs struct {
	folderArg
	Output string `arg:"output,required" doc:"The archive to write."`
	revisionArg
	Format string `arg:"fmt" doc:"Its type, such as tgz or zip."`
	Prefix string `arg:"prefix" doc:"The folder inside it."`
	userArg
}

func archive(ctx context.Context, _ *module.Env, w *host.Writer, a archiveArgs) (string, error) {
	line := tool.Line{"archive", "--rev=" + a.Revision}
	line.Option("--type", a.Format)
	line.Option("--prefix", a.Prefix)
	return tool.Runner(w.Run).Output(ctx, a.command(a.Folder, append(line, "--", a.Output)...))
}

type cloneArgs struct {
	folderArg
	Repository string `arg:"repository,required" doc:"What to clone."`
	remoteArgs
}

func clone(ctx context.Context, _ *module.Env, w *host.Writer, a cloneArgs) (string, error) {
	return tool.Runner(w.Run).Output(ctx, a.remote(tool.Home(ctx, &w.Reader, a.User), "clone", a.Repository, a.Folder))
}

type pullArgs struct {
	folderArg
	remoteArgs
	Repository []string `arg:"repository" doc:"Where to pull from, in place of the default."`
}

func pull(ctx context.Context, _ *module.Env, w *host.Writer, a pullArgs) (string, error) {
	return tool.Runner(w.Run).Output(ctx, a.remote(a.Folder, "pull", a.Repository...))
}

type updateArgs struct {
	folderArg
	Revision string `arg:"rev,required" doc:"A revision, branch or tag."`
	Force    bool   `arg:"force" doc:"Discard changes that are not committed."`
	userArg
}

func update(ctx context.Context, _ *module.Env, w *host.Writer, a updateArgs) (string, error) {
	line := tool.Line{"update", "--rev=" + a.Revision}
	line.Flag("--clean", a.Force)
	return tool.Runner(w.Run).Output(ctx, a.command(a.Folder, line...))
}
