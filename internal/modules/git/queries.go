package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type folderArgs struct {
	folder
	caller
}

func currentBranch(ctx context.Context, env *module.Env, a folderArgs) (string, error) {
	return a.open(ctx, env, a.Cwd).git(ctx, "rev-parse", "--abbrev-ref", "HEAD")
}

func listTags(ctx context.Context, env *module.Env, a folderArgs) ([]string, error) {
	return a.open(ctx, env, a.Cwd).refs(ctx, "refs/tags/")
}

type listBranchesArgs struct {
	folder
	Remote bool `arg:"remote" doc:"List the remotes' branches."`
	caller
}

func listBranches(ctx context.Context, env *module.Env, a listBranchesArgs) ([]string, error) {
	if a.Remote {
		return a.open(ctx, env, a.Cwd).refs(ctx, "refs/remotes/")
	}
	return a.open(ctx, env, a.Cwd).refs(ctx, "refs/heads/")
}

func status(ctx context.Context, env *module.Env, a folderArgs) (map[string][]string, error) {
	text, err := a.open(ctx, env, a.Cwd).git(ctx, "status", "-z", "--porcelain")
	kinds := map[string]string{"M": "modified", "A": "new", "D": "deleted", "??": "untracked"}
	files := map[string][]string{}
	entries := strings.Split(text, "\x00")
	for i := 0; i < len(entries) && len(entries[i]) > 3; i++ {
		code := strings.TrimSpace(entries[i][:2])
		kind := cmp.Or(kinds[code], code)
		files[kind] = append(files[kind], entries[i][3:])
		if strings.ContainsAny(code, "RC") {
			i++ // The old name follows.
		}
	}
	return files, err
}

type describeArgs struct {
	folder
	Rev operand `arg:"rev" default:"HEAD" doc:"The revision."`
	caller
}

func describe(ctx context.Context, env *module.Env, a describeArgs) (string, error) {
	return a.open(ctx, env, a.Cwd).git(ctx, "describe", "--always", string(a.Rev))
}

type revisionArgs struct {
	folder
	Rev   operand `arg:"rev" default:"HEAD" doc:"The revision."`
	Short bool    `arg:"short" doc:"Abbreviate the id."`
	caller
}

func revision(ctx context.Context, env *module.Env, a revisionArgs) (string, error) {
	line := tool.Line{"rev-parse"}
	line.Flag("--short", a.Short)
	return a.open(ctx, env, a.Cwd).git(ctx, append(line, string(a.Rev))...)
}

func revParse(ctx context.Context, env *module.Env, a revArgs) (string, error) {
	return a.at(ctx, env, a.Cwd).git(ctx, a.line(tool.Line{"rev-parse"}, a.Rev)...)
}

type diffArgs struct {
	folder
	From operand `arg:"item1" doc:"A revision."`
	To   operand `arg:"item2" doc:"Another revision."`
	options
	NoIndex bool             `arg:"no_index" doc:"Compare the two paths, wherever they are."`
	Cached  bool             `arg:"cached" doc:"Compare the index with item1."`
	Paths   module.CommaList `arg:"paths" doc:"Compare only these."`
}

func diff(ctx context.Context, env *module.Env, a diffArgs) (string, error) {
	if a.NoIndex && a.Cached {
		return "", errors.New("The 'no_index' and 'cached' options cannot be used together")
	}
	line := tool.Line{"diff"}
	line.Flag("--no-index", a.NoIndex)
	line.Flag("--cached", a.Cached)
	result, err := a.at(ctx, env, a.Cwd).execute(ctx, false, append(a.line(line, a.From, a.To, "--"), a.Paths...)...)
	if a.NoIndex && result.Stdout != "" {
		result.Code = 0 // There, a difference is a failure.
	}
	return checked(result, err)
}

type mergeBaseArgs struct {
	folder
	Refs        module.CommaList `arg:"refs" doc:"The revisions."`
	Octopus     bool             `arg:"octopus" doc:"Find the ancestor of all of them."`
	IsAncestor  bool             `arg:"is_ancestor" doc:"Tell whether the first of two is an ancestor of the second."`
	Independent bool             `arg:"independent" doc:"Find those that no other one reaches."`
	ForkPoint   operand          `arg:"fork_point" doc:"Find where the revision forked from this ref."`
	options
	All bool `arg:"all" doc:"List every best ancestor."`
}

func mergeBase(ctx context.Context, env *module.Env, a mergeBaseArgs) (value.Value, error) {
	line := tool.Line{"merge-base"}
	line.Flag("--all", a.All)
	line.Flag("--octopus", a.Octopus)
	line.Flag("--is-ancestor", a.IsAncestor)
	line.Flag("--independent", a.Independent)
	line.Flag("--fork-point", a.ForkPoint != "")
	text, found, err := a.at(ctx, env, a.Cwd).test(ctx, append(a.line(line, "--", a.ForkPoint), a.Refs...)...)
	switch {
	case err != nil || a.IsAncestor:
		return value.Bool(found), err
	case !found:
		return nil, fmt.Errorf("%s have no common ancestor", strings.Join(a.Refs, " and "))
	case a.All:
		return value.Of(tool.Lines(text)), nil
	}
	first, _, _ := strings.Cut(text, "\n")
	return value.Str(first), nil
}

type mergeTreeArgs struct {
	folder
	Ours   operand `arg:"ref1,required" doc:"One revision."`
	Theirs operand `arg:"ref2,required" doc:"The other."`
	Base   operand `arg:"base" doc:"Their base. The default is their common ancestor."`
	caller
}

func mergeTree(ctx context.Context, env *module.Env, a mergeTreeArgs) (text string, err error) {
	r, base := a.open(ctx, env, a.Cwd), string(a.Base)
	if base == "" {
		if base, err = r.git(ctx, "merge-base", string(a.Ours), string(a.Theirs)); err != nil {
			return "", fmt.Errorf("Unable to determine merge base for %s and %s: %w", a.Ours, a.Theirs, err)
		}
	}
	return r.git(ctx, "merge-tree", base, string(a.Ours), string(a.Theirs))
}

type versionArgs struct {
	Parts bool `arg:"versioninfo" doc:"Return a list of its parts."`
}

func version(ctx context.Context, env *module.Env, a versionArgs) (value.Value, error) {
	text, err := env.Host.Output(ctx, host.Cmd("git", "--version"))
	number, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(text, "git version")), " ")
	if !a.Parts {
		return value.Str(number), err
	}
	parts := value.NewList()
	for part := range strings.SplitSeq(number, ".") {
		if n, invalid := strconv.Atoi(part); invalid == nil {
			parts.Append(value.Int(n))
		} else {
			parts.Append(value.Str(part))
		}
	}
	return parts, err
}
