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

// resetPolicy says when local commits and changes may be discarded.
type resetPolicy int

const (
	resetNever resetPolicy = iota
	resetAlways
	resetOnRemoteChanges
)

// BindValue implements [module.Binder].
func (p *resetPolicy) BindValue(v value.Value) error {
	switch {
	case value.Equal(v, value.False):
		*p = resetNever
	case value.Equal(v, value.True):
		*p = resetAlways
	case value.Text(v) == "remote-changes":
		*p = resetOnRemoteChanges
	default:
		return errors.New("it must be one of True, False, or 'remote-changes'")
	}
	return nil
}

type latestArgs struct {
	origin
	Rev           operand     `arg:"rev" default:"HEAD" doc:"A branch, a tag or a commit's id."`
	Branch        operand     `arg:"branch" doc:"The local branch to keep there. The default is the one that is checked out."`
	UpdateHead    bool        `arg:"update_head" default:"true" doc:"Move HEAD; if False, only fetch."`
	ForceCheckout bool        `arg:"force_checkout" doc:"Discard local changes to switch branches."`
	ForceClone    bool        `arg:"force_clone" doc:"Delete what the target holds if it is no repository."`
	ForceFetch    bool        `arg:"force_fetch" doc:"Fetch branches whose history was rewritten."`
	ForceReset    resetPolicy `arg:"force_reset" doc:"Discard local commits and changes: True, or remote-changes for only when the remote has moved."`
	Submodules    bool        `arg:"submodules" doc:"Update the submodules too."`
	Bare          bool        `arg:"bare" doc:"Clone without a working tree."`
	Mirror        bool        `arg:"mirror" doc:"Clone as a bare mirror."`
	Remote        operand     `arg:"remote" default:"origin" doc:"The remote's name."`
	FetchTags     bool        `arg:"fetch_tags" default:"true" doc:"Fetch every tag."`
	SyncTags      bool        `arg:"sync_tags" default:"true" doc:"Delete the tags that the remote lacks."`
	Depth         int         `arg:"depth" doc:"Clone only this many commits."`
	RefspecBranch string      `arg:"refspec_branch" default:"*" doc:"A pattern of the branches to fetch."`
	RefspecTag    string      `arg:"refspec_tag" default:"*" doc:"A pattern of the tags to fetch."`
}

type revisionKind int

const (
	noRevision revisionKind = iota // the remote is empty, or the clone bare
	remoteHead
	remoteBranch
	remoteTag
	commitID
)

// goal is what a revision means on the remote.
type goal struct {
	kind     revisionKind
	id       string // perhaps abbreviated
	upstream string // of a branch, such as origin/main
	label    string
}

func short(id string) string { return cmp.Or(id[:min(7, len(id))], "None") }

func resolve(refs *value.Dict, rev, remote string) goal {
	branch := refs.Text("refs/heads/" + rev)
	tag := cmp.Or(refs.Text("refs/tags/"+rev+"^{}"), refs.Text("refs/tags/"+rev))
	switch head := refs.Text("HEAD"); {
	case rev == "HEAD" && head != "":
		return goal{remoteHead, head, "", "remote HEAD (" + short(head) + ")"}
	case branch != "":
		return goal{remoteBranch, branch, remote + "/" + rev, remote + "/" + rev + " (" + short(branch) + ")"}
	case tag != "":
		return goal{remoteTag, tag, "", rev + " (" + short(tag) + ")"}
	case isCommitID(rev):
		return goal{commitID, strings.ToLower(rev), "", short(strings.ToLower(rev))}
	}
	return goal{}
}

func (g goal) isAt(id string) bool { return g.id != "" && strings.HasPrefix(id, g.id) }

// tracking returns how a branch with this upstream must change, as words of a
// comment and an option of git branch. Both are empty if it need not.
func (g goal) tracking(upstream string) (change, option string) {
	switch {
	case g.kind == remoteHead || upstream == g.upstream:
		return "", ""
	case g.upstream == "":
		return "unset", "--unset-upstream"
	case upstream == "":
		return "set to " + g.upstream, "--set-upstream-to=" + g.upstream
	}
	return "updated to " + g.upstream, "--set-upstream-to=" + g.upstream
}

// follower is git.latest at work on one clone.
type follower struct {
	latestArgs
	repo       repository
	remoteRefs *value.Dict
	goal       goal
	done       story
}

func planLatest(ctx context.Context, env *module.Env, a latestArgs) (module.Plan, error) {
	a.Bare = a.Bare || a.Mirror
	if a.Bare && a.Rev != "HEAD" {
		return module.Plan{}, errors.New("'rev' is not compatible with the 'mirror' and 'bare' arguments")
	}
	r, err := a.repository(ctx, env)
	if err != nil {
		return module.Plan{}, err
	}
	f := &follower{latestArgs: a, repo: r}
	exists := r.exists(a.Bare)
	if err := f.findGoal(ctx); err != nil && (exists || !f.awaitsLogin()) {
		return module.Plan{}, err
	}
	switch {
	case !exists:
		return a.named(f.planClone())
	case a.Bare:
		return a.named(f.planBare(ctx))
	}
	return a.named(f.planUpdate(ctx))
}

// awaitsLogin reports whether a dry run has yet to create the user or a key.
func (f *follower) awaitsLogin() bool {
	awaits := f.repo.env.Foreseen(module.UserThing, f.User)
	for _, key := range f.Identity {
		awaits = awaits || f.repo.env.Foreseen(module.FileThing, key)
	}
	return awaits
}

func (f *follower) findGoal(ctx context.Context) (err error) {
	if f.remoteRefs, err = f.repo.outside().advertised(ctx, "--", f.Name); err != nil {
		return fmt.Errorf("Failed to check remote refs: %w", err)
	}
	if !f.Bare {
		f.goal = resolve(f.remoteRefs, string(f.Rev), string(f.Remote))
	}
	switch {
	case f.goal.kind == noRevision && f.Rev != "HEAD":
		return fmt.Errorf("No revision matching '%s' exists in the remote repository", f.Rev)
	case f.Depth != 0 && f.goal.kind == commitID:
		return errors.New("When 'depth' is used, 'rev' must be set to the name of a branch or tag on the remote repository")
	}
	return nil
}

// step makes a step of work on the writable clone, which reports how HEAD moved from head.
func (f *follower) step(head string, work func(context.Context, *module.Outcome) error) module.Step {
	return func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		f.repo = f.repo.writable(w)
		isNew := !f.repo.exists(f.Bare)
		err := work(ctx, out)
		if now := f.repo.commit(ctx, "HEAD"); now != head && f.repo.exists(f.Bare) {
			out.Changes.Set("revision", tool.Change(head, now))
		}
		switch {
		case out.Comment != "":
		case out.Changes.Has("revision") || out.Changes.Has("new") && isNew:
			out.Comment = f.done.String()
		default:
			out.Comment = f.upToDate("made", f.done)
		}
		return f.done.failure(err)
	}
}

func (f *follower) upToDate(made string, actions story) string {
	comment := fmt.Sprintf("Repository %s is up-to-date", f.Target)
	if len(actions) > 0 {
		comment += fmt.Sprintf("\n\nChanges %s: %s", made, actions)
	}
	return comment
}

func (f *follower) planClone() (module.Plan, error) {
	plan, err := f.planRoom(f.repo, f.ForceClone)
	plan.Predict("new", f.shown()+" => "+f.Target)
	plan.Do(f.step("", f.clone))
	return plan, err
}

func (f *follower) clone(ctx context.Context, out *module.Outcome) error {
	var flags tool.Line
	manner := ""
	switch {
	case f.Mirror:
		flags, manner = tool.Line{"--mirror"}, " as mirror"
	case f.Bare:
		flags, manner = tool.Line{"--bare"}, " as bare repository"
	}
	flags.Flag("--origin="+string(f.Remote), f.Remote != "origin")
	flags.Flag("--depth="+strconv.Itoa(f.Depth), f.Depth != 0)
	flags.Flag("--branch="+string(f.Rev), f.Depth != 0 && f.Rev != "HEAD")
	if err := f.repo.clone(ctx, f.Name, flags...); err != nil {
		return err
	}
	out.Changes.Set("new", value.Str(f.shown()+" => "+f.Target))
	f.done.add("%s cloned to %s%s", f.shown(), f.Target, manner)
	if f.goal.kind == noRevision {
		return nil
	}
	if branch := string(f.Branch); branch != "" && f.repo.commit(ctx, "refs/heads/"+branch) == "" {
		if err := f.repo.do(ctx, "checkout", "-b", branch, cmp.Or(f.goal.upstream, f.goal.id), "--"); err != nil {
			return err
		}
		f.done.add("Branch '%s' checked out, with %s as a starting point", branch, f.goal.label)
	}
	if !f.goal.isAt(f.repo.commit(ctx, "HEAD")) {
		if err := f.repo.do(ctx, "reset", "--hard", f.goal.id, "--"); err != nil {
			return err
		}
		f.done.add("Repository was reset to %s", f.goal.label)
	}
	if err := f.track(ctx); err != nil || !f.Submodules {
		return err
	}
	return f.repo.updateSubmodules(ctx)
}

func (r repository) upstream(ctx context.Context, branch string) string {
	return r.lookup(ctx, "--abbrev-ref", branch+"@{upstream}")
}

// track gives the current branch the upstream that the goal calls for.
func (f *follower) track(ctx context.Context) error {
	change, option := f.goal.tracking(f.repo.upstream(ctx, "HEAD"))
	if change == "" || f.repo.lookup(ctx, "--abbrev-ref", "HEAD") == "HEAD" {
		return nil
	}
	if f.Depth != 0 && f.goal.upstream != "" { // A shallow clone knows only its first branch.
		if err := f.repo.do(ctx, "remote", "set-branches", "--add", string(f.Remote), string(f.Rev)); err != nil {
			return err
		}
	}
	if err := f.repo.do(ctx, "branch", option); err != nil {
		return err
	}
	f.done.add("Tracking branch was %s", change)
	return nil
}

// fetch reports whether any ref changed.
func (f *follower) fetch(ctx context.Context, branches string) (bool, error) {
	var line tool.Line
	line.Flag("--force", f.ForceFetch || !f.FetchTags) // Without tags Salt takes the clone's own refspec, which forces.
	line.Add(string(f.Remote), "refs/heads/"+f.RefspecBranch+":"+branches+f.RefspecBranch)
	line.Flag("+refs/tags/"+f.RefspecTag+":refs/tags/"+f.RefspecTag, f.FetchTags)
	line.Flag("+refs/tags/"+string(f.Rev)+":refs/tags/"+string(f.Rev), !f.FetchTags && f.goal.kind == remoteTag)
	changes, err := f.repo.fetch(ctx, line...)
	if err != nil {
		return false, fmt.Errorf("Fetch failed. If the remote's history was rewritten, set 'force_fetch' to True.\n\n%w", err)
	}
	return changes.Len() > 0, nil
}

// pointRemote changes the remote from the URL that it has.
func (f *follower) pointRemote(ctx context.Context, out *module.Outcome, current string) error {
	if f.sameRemote(current, f.Name) {
		return nil
	}
	if err := f.repo.setRemote(ctx, string(f.Remote), f.Name); err != nil {
		return err
	}
	if current == "" {
		f.done.add("Remote '%s' set to %s", f.Remote, f.shown())
		out.Changes.Set("new", value.Str(f.shown()+" => "+string(f.Remote)))
	} else {
		f.done.add("Remote '%s' changed from %s to %s", f.Remote, tool.Redact(current), f.shown())
	}
	return nil
}

func (f *follower) planBare(ctx context.Context) (module.Plan, error) {
	address, err := f.repo.remoteURL(ctx, string(f.Remote))
	head := f.repo.commit(ctx, "HEAD")
	latest := f.remoteRefs.Text("HEAD")
	plan := module.Plan{Pending: fmt.Sprintf("Bare repository at %s would be fetched", f.Target)}
	if head == latest {
		plan.Preview = succeedWith(f.upToDate("that would be made", story{plan.Pending}))
	} else {
		plan.Predict("revision", tool.Change(head, latest))
	}
	plan.Do(f.step(head, func(ctx context.Context, out *module.Outcome) error {
		if err := f.pointRemote(ctx, out, address); err != nil {
			return err
		}
		switch changed, err := f.fetch(ctx, "refs/heads/"); {
		case err != nil:
			return err
		case changed:
			f.done.add("Bare repository at %s was fetched, resulting in updated refs", f.Target)
		default:
			f.done.add("Bare repository at %s was fetched", f.Target)
		}
		return nil
	}))
	return plan, err
}

// succeedWith is the preview of a plan whose work, as Salt has it, counts as no change.
func succeedWith(comment string) func(context.Context, *module.Outcome) error {
	return func(_ context.Context, out *module.Outcome) error {
		out.Result, out.Comment = module.Succeeded, comment
		return nil
	}
}
