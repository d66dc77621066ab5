package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func isWorktree(ctx context.Context, env *module.Env, a folderArgs) (bool, error) {
	gitDir, err := a.open(ctx, env, a.Cwd).git(ctx, "rev-parse", "--absolute-git-dir")
	return err == nil && env.Host.IsFile(filepath.Join(gitDir, "commondir")), nil
}

type listWorktreesArgs struct {
	folder
	Stale bool `arg:"stale" doc:"List only those whose folders are gone."`
	caller
	All bool `arg:"all" doc:"List those too whose folders are gone."`
}

func listWorktrees(ctx context.Context, env *module.Env, a listWorktreesArgs) (*value.Dict, error) {
	if a.All && a.Stale {
		return nil, errors.New("'all' and 'stale' cannot both be set to True")
	}
	r, worktrees := a.open(ctx, env, a.Cwd), value.NewDict()
	text, err := r.git(ctx, "worktree", "list", "--porcelain")
	for entry := range strings.SplitSeq(text, "\n\n") {
		facts := map[string]string{}
		for _, line := range tool.Lines(entry) {
			key, fact, _ := strings.Cut(line, " ")
			facts[key] = fact
		}
		stale := !env.Host.IsDir(facts["worktree"])
		branch := strings.TrimPrefix(facts["branch"], "refs/heads/")
		if facts["HEAD"] == "" || !a.All && stale != a.Stale {
			continue
		}
		details := value.DictOf("stale", stale, "HEAD", facts["HEAD"], "detached", branch == "", "branch", tool.OrNone(branch))
		if branch == "" {
			if tags, _ := r.git(ctx, "tag", "--points-at", facts["HEAD"]); tags != "" {
				details.Set("tags", value.Of(tool.Lines(tags)))
			}
		}
		worktrees.Set(facts["worktree"], details)
	}
	return worktrees, err
}

type worktreeAddArgs struct {
	folder
	Path        operand `arg:"worktree_path,required" doc:"The new worktree's folder."`
	Ref         operand `arg:"ref" doc:"What to check out there."`
	ResetBranch bool    `arg:"reset_branch" doc:"Reset the branch if it exists."`
	Force       bool    `arg:"force" doc:"Check out a branch that another worktree has."`
	Detach      bool    `arg:"detach" doc:"Make no branch."`
	options
	Branch operand `arg:"branch" doc:"The new branch. The default is the folder's name."`
}

func worktreeAdd(ctx context.Context, env *module.Env, w *host.Writer, a worktreeAddArgs) (string, error) {
	line := tool.Line{"worktree", "add"}
	line.Flag("--force", a.Force)
	switch branch := cmp.Or(string(a.Branch), filepath.Base(string(a.Path))); {
	case a.Detach && a.Branch != "":
		return "", errors.New("Only one of 'branch' and 'detach' is allowed")
	case a.Detach:
		line.Add("--detach")
	case a.ResetBranch:
		line.Add("-B", branch)
	default:
		line.Add("-b", branch)
	}
	return a.at(ctx, env, a.Cwd).writable(w).said(ctx, a.line(line, a.Path, a.Ref)...)
}

type worktreePruneArgs struct {
	folder
	DryRun  bool   `arg:"dry_run" doc:"Only tell what would be done."`
	Verbose bool   `arg:"verbose" default:"true" doc:"Tell what is done."`
	Expire  string `arg:"expire" doc:"Forget only those older than this."`
	options
}

func worktreePrune(ctx context.Context, env *module.Env, w *host.Writer, a worktreePruneArgs) (string, error) {
	line := tool.Line{"worktree", "prune"}
	line.Flag("--dry-run", a.DryRun)
	line.Flag("--verbose", a.Verbose)
	line.Option("--expire", a.Expire)
	return a.at(ctx, env, a.Cwd).writable(w).said(ctx, a.line(line)...)
}

func worktreeRemove(ctx context.Context, env *module.Env, w *host.Writer, a folderArgs) (bool, error) {
	dir := a.open(ctx, env, a.Cwd).dir
	if linked, _ := isWorktree(ctx, env, a); !linked || !w.IsFile(filepath.Join(dir, ".git")) {
		return false, fmt.Errorf("%s is not a git worktree", dir)
	}
	return true, w.RemoveAll(dir)
}
