package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// motion is how a branch gets to the goal, in the words of a comment.
type motion string

const (
	unknown     motion = "updated" // until the goal is fetched
	fastForward motion = "fast-forwarded"
	hardReset   motion = "hard-reset"
)

// update is git.latest at work on a clone that has a working tree.
type update struct {
	*follower
	address   string // the remote's URL, as it is configured
	head      string
	branch    string // the one that is checked out
	dirty     bool
	switches  bool   // another branch is to be checked out
	newBranch bool   // and it does not exist
	base      string // where the branch that is to be moved stands
	fetched   bool   // the clone knows the goal
	motion    motion

	tags, newTags, staleTags []string
}

func (r repository) isDirty(ctx context.Context) (bool, error) {
	text, err := r.git(ctx, "status", "--porcelain", "--untracked-files=no")
	return text != "", err
}

func (f *follower) planUpdate(ctx context.Context) (module.Plan, error) {
	u := &update{follower: f, motion: unknown}
	if err := u.inspect(ctx); err != nil {
		return module.Plan{}, err
	}
	there := f.goal.isAt(u.head)
	switch {
	case f.goal.kind == noRevision && u.head != "":
		return module.Plan{}, errors.New("Remote repository is empty, cannot update from a non-empty to an empty repository")
	case f.goal.kind == noRevision:
		return module.Plan{Comment: f.upToDate("", nil)}, nil
	case u.dirty && there && f.ForceReset != resetAlways:
		return module.Unchanged("%s, but with uncommitted changes. Set 'force_reset' to True to purge uncommitted changes.", f.upToDate("", nil)), nil
	case u.fetched && u.holdsHead():
		return module.Plan{Comment: u.heldComment()}, nil
	}
	if err := u.chooseMotion(ctx); err != nil {
		return module.Plan{}, err
	}
	plan := u.predict(ctx)
	plan.Do(f.step(u.head, u.apply))
	return plan, nil
}

func (u *update) inspect(ctx context.Context) (err error) {
	r := u.repo
	if u.dirty, err = r.isDirty(ctx); err != nil {
		return err
	}
	if u.address, err = r.remoteURL(ctx, string(u.Remote)); err != nil {
		return err
	}
	u.head = r.commit(ctx, "HEAD")
	u.branch = r.lookup(ctx, "--abbrev-ref", "HEAD")
	u.base, u.switches = u.head, u.Branch != "" && string(u.Branch) != u.branch
	if u.switches {
		u.base = r.commit(ctx, "refs/heads/"+string(u.Branch))
		u.newBranch = u.base == ""
	}
	switch u.goal.kind {
	case remoteBranch:
		u.fetched = r.commit(ctx, "refs/remotes/"+u.goal.upstream) == u.goal.id
	case remoteTag:
		local := r.commit(ctx, "refs/tags/"+string(u.Rev))
		if u.fetched = local == u.goal.id; local != "" && !u.fetched && u.ForceReset == resetNever {
			return fmt.Errorf("'%s' is a tag, but the remote SHA1 for this tag (%s) doesn't match the local SHA1 (%s). "+
				"Set 'force_reset' to True to force this update.", u.Rev, short(u.goal.id), short(local))
		}
	default:
		u.fetched = u.goal.id != "" && r.commit(ctx, u.goal.id) != ""
	}
	return u.compareTags(ctx)
}

func (u *update) compareTags(ctx context.Context) (err error) {
	u.tags, err = u.repo.refs(ctx, "refs/tags/")
	local := make(map[string]bool, len(u.tags))
	for _, tag := range u.tags {
		local[tag] = true
		if u.SyncTags && !u.remoteRefs.Has("refs/tags/"+tag) {
			u.staleTags = append(u.staleTags, tag)
		}
	}
	for ref := range u.remoteRefs.Named() {
		tag, isTag := strings.CutPrefix(ref, "refs/tags/")
		// In a refspec a star matches slashes too.
		wanted, _ := path.Match(strings.ReplaceAll(u.RefspecTag, "/", ":"), strings.ReplaceAll(tag, "/", ":"))
		if isTag && wanted && u.FetchTags && !local[tag] && !strings.HasSuffix(tag, "^{}") {
			u.newTags = append(u.newTags, tag)
		}
	}
	return err
}

func (u *update) holdsHead() bool { return !u.UpdateHead && !u.switches && !u.goal.isAt(u.head) }

func (u *update) heldComment() string {
	return fmt.Sprintf("%s is already present and local HEAD (%s) does not match, but update_head=False. HEAD has not been updated locally.",
		strings.Replace(u.goal.label, "remote HEAD", "Remote head", 1), short(u.head))
}

// chooseMotion refuses an update that would lose commits or changes without leave.
func (u *update) chooseMotion(ctx context.Context) error {
	switch {
	case u.holdsHead():
		return nil
	case u.dirty && u.ForceReset != resetOnRemoteChanges && (u.motion == unknown || u.ForceReset == resetNever):
		u.motion = hardReset
	case !u.fetched:
	case u.base == "":
		u.motion = fastForward
	default:
		ahead, err := u.repo.isAncestor(ctx, u.base, u.goal.id)
		if err != nil {
			return err
		}
		u.motion = hardReset
		if ahead {
			u.motion = fastForward
		}
	}
	if u.motion != hardReset || u.ForceReset != resetNever || u.dirty && u.newBranch && u.ForceCheckout {
		return nil
	}
	obstacle := "this is not a fast-forward merge"
	if u.dirty {
		obstacle = "there are uncommitted changes"
	}
	hint := ""
	if u.Branch == "" && u.goal.kind == remoteBranch && u.branch != string(u.Rev) {
		hint = fmt.Sprintf(" The local branch is '%s': to leave it alone, set 'branch' to '%s' instead.", u.branch, u.Rev)
	}
	return fmt.Errorf("Repository would be updated from %s to %s, but %s. Set 'force_reset' to True to force this update.%s",
		short(u.base), short(u.goal.id), obstacle, hint)
}

func (u *update) predict(ctx context.Context) module.Plan {
	var plan module.Plan
	actions := u.actions(ctx)
	switch {
	case u.dirty && u.goal.isAt(u.head):
		plan.Predict("forced update", true)
		actions = story{u.Target + " is up-to-date, but with uncommitted changes. Since 'force_reset' is set to True, these local changes would be reset. " +
			"To only reset when there are changes in the remote repository, set 'force_reset' to 'remote-changes'."}
	case u.holdsHead():
		plan.Preview = succeedWith(actions.String())
	case !u.goal.isAt(u.head):
		plan.Predict("revision", tool.Change(u.head, u.goal.id))
	case len(u.newTags)+len(u.staleTags) > 0:
		actions.add("Tags would be brought in line with remote '%s'", u.Remote)
		u.reportTags(&plan)
	case u.address == "":
		plan.Predict("new", u.shown()+" => "+string(u.Remote))
	default:
		plan.Preview = succeedWith(u.upToDate("that would be made", actions))
	}
	plan.Pending = actions.String()
	return plan
}

func (u *update) reportTags(plan *module.Plan) {
	if len(u.newTags) > 0 {
		plan.Predict("new_tags", u.newTagSet())
	}
	if len(u.staleTags) > 0 {
		plan.Predict("deleted_tags", u.staleTags)
	}
}

// newTagSet is how Salt reports the new tags, unlike the deleted ones.
func (u *update) newTagSet() *value.Set { return value.NewSet(value.Listify(value.Of(u.newTags))...) }

// actions tells what apply would do.
func (u *update) actions(ctx context.Context) story {
	var actions story
	if !u.sameRemote(u.address, u.Name) {
		actions.add("Remote '%s' would be changed from %s to %s", u.Remote, cmp.Or(tool.Redact(u.address), "None"), u.shown())
	}
	if !u.fetched {
		actions.add("Remote '%s' would be fetched", u.Remote)
	}
	switch {
	case u.newBranch:
		actions.add("New branch '%s' would be checked out, with %s as a starting point", u.Branch, u.goal.label)
	case u.switches:
		actions.add("Branch '%s' would be checked out and %s to %s", u.Branch, u.motion, short(u.goal.id))
	case u.holdsHead():
		actions.add("Local HEAD (%s) does not match %s but update_head=False, HEAD would not be updated locally", short(u.head), u.goal.label)
	case u.goal.isAt(u.head):
	case u.fetched:
		actions.add("Repository would be %s from %s to %s", u.motion, short(u.head), short(u.goal.id))
	default:
		actions.add("Repository would be updated from %s to %s", short(u.head), short(u.goal.id))
	}
	branches := []string{string(cmp.Or(u.Branch, "HEAD"))}
	if u.newBranch { // Salt also compares with the branch that is left.
		branches = append(branches, "HEAD")
	}
	for _, branch := range branches {
		if change, _ := u.goal.tracking(u.repo.upstream(ctx, branch)); change != "" {
			actions.add("Tracking branch would be %s", change)
		}
	}
	return actions
}

func (u *update) apply(ctx context.Context, out *module.Outcome) error {
	if err := u.pointRemote(ctx, out, u.address); err != nil {
		return err
	}
	if err := u.deleteStaleTags(ctx, out); err != nil {
		return err
	}
	if !u.fetched || len(u.newTags) > 0 {
		if err := u.fetchGoal(ctx, out); err != nil {
			return err
		}
	}
	if u.holdsHead() {
		out.Comment = u.heldComment()
		return nil
	}
	if err := u.switchBranch(ctx); err != nil {
		return err
	}
	if err := u.move(ctx, out); err != nil || !u.Submodules {
		return err
	}
	return u.repo.updateSubmodules(ctx)
}

func (u *update) deleteStaleTags(ctx context.Context, out *module.Outcome) error {
	if len(u.staleTags) == 0 {
		return nil
	}
	if err := u.repo.do(ctx, slices.Concat([]string{"tag", "--delete", "--"}, u.staleTags)...); err != nil {
		return err
	}
	out.Changes.Set("deleted_tags", value.Of(u.staleTags))
	u.done.add("The following tags were removed from the local checkout: %s", strings.Join(u.staleTags, ", "))
	return nil
}

func (u *update) fetchGoal(ctx context.Context, out *module.Outcome) error {
	changed, err := u.fetch(ctx, "refs/remotes/"+string(u.Remote)+"/")
	if err != nil {
		return err
	}
	if changed {
		u.done.add("%s was fetched, resulting in updated refs", u.shown())
	}
	if len(u.newTags) > 0 {
		out.Changes.Set("new_tags", u.newTagSet())
	}
	if u.fetched = u.repo.commit(ctx, u.goal.id) != ""; !u.fetched {
		return fmt.Errorf("Fetch did not successfully retrieve rev '%s' from %s", u.Rev, u.shown())
	}
	return u.chooseMotion(ctx)
}

func (u *update) switchBranch(ctx context.Context) error {
	if !u.switches {
		return nil
	}
	if u.dirty && !u.ForceCheckout {
		return fmt.Errorf("Local branch '%s' has uncommitted changes. Set 'force_checkout' to True to discard them and proceed.", u.branch)
	}
	line := tool.Line{"checkout"}
	line.Flag("--force", u.ForceCheckout)
	sentence := fmt.Sprintf("'%s' was checked out", u.Branch)
	if u.newBranch {
		line.Add("-b", string(u.Branch), cmp.Or(u.goal.upstream, u.goal.id))
		sentence = fmt.Sprintf("New branch '%s' was checked out, with %s as a starting point", u.Branch, u.goal.label)
	} else {
		line.Add(string(u.Branch))
	}
	if err := u.repo.do(ctx, append(line, "--")...); err != nil {
		return err
	}
	u.done = append(u.done, sentence)
	return nil
}

func (u *update) move(ctx context.Context, out *module.Outcome) error {
	if u.dirty || u.motion == hardReset {
		to := "HEAD"
		if u.motion == hardReset {
			to = u.goal.id
		}
		if err := u.repo.do(ctx, "reset", "--hard", to, "--"); err != nil {
			return err
		}
	}
	if u.dirty {
		u.done.add("Uncommitted changes were discarded")
	}
	if u.motion == hardReset {
		out.Changes.Set("forced update", value.True)
		u.done.add("Repository was hard-reset to %s", u.goal.label)
	}
	if err := u.track(ctx); err != nil || u.motion == hardReset || u.newBranch || u.goal.isAt(u.base) {
		return err
	}
	if err := u.repo.do(ctx, "merge", "--ff-only", u.goal.id); err != nil {
		return err
	}
	if u.goal.kind == remoteBranch || u.goal.kind == remoteHead {
		u.done.add("Repository was fast-forwarded to %s", u.goal.label)
	} else {
		u.done.add("Repository was reset to %s (fast-forward)", u.Rev)
	}
	return nil
}
