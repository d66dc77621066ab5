package git

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
)

type detachedArgs struct {
	origin
	Rev           operand `arg:"rev,required" doc:"A branch, a tag or a commit's id."`
	Remote        operand `arg:"remote" default:"origin" doc:"The remote's name."`
	ForceClone    bool    `arg:"force_clone" doc:"Delete what the target holds if it is no repository."`
	ForceCheckout bool    `arg:"force_checkout" doc:"Discard local changes that are in the way."`
	FetchRemote   bool    `arg:"fetch_remote" default:"true" doc:"Fetch before looking for the revision."`
	HardReset     bool    `arg:"hard_reset" doc:"Discard all local changes."`
	Submodules    bool    `arg:"submodules" doc:"Update the submodules too."`
}

func isCommitID(text string) bool {
	return text != "" && len(text) <= 64 && strings.Trim(text, "0123456789abcdefABCDEF") == ""
}

// detachment is git.detached at work on one clone.
type detachment struct {
	detachedArgs
	repo repository
	head string // before the state ran; "" for a new clone
	done story
}

func planDetached(ctx context.Context, env *module.Env, a detachedArgs) (module.Plan, error) {
	r, err := a.repository(ctx, env)
	if err != nil {
		return module.Plan{}, err
	}
	d := &detachment{detachedArgs: a, repo: r}
	var plan module.Plan
	if r.exists(false) {
		d.head = r.commit(ctx, "HEAD")
		plan.Preview = d.preview
		err = r.do(ctx, "rev-parse", "--git-dir")
	} else {
		plan, err = a.planRoom(r, a.ForceClone)
		plan.Do(func(ctx context.Context, w *host.Writer, _ *module.Outcome) error {
			d.done.add("%s cloned to %s", a.shown(), a.Target)
			return r.writable(w).clone(ctx, a.Name, "--no-checkout", "--origin="+string(a.Remote))
		})
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		d.repo = r.writable(w)
		err := d.fetch(ctx)
		if err == nil {
			err = d.checkOut(ctx, out)
		}
		out.Comment = d.done.String()
		return d.done.failure(err)
	})
	return a.named(plan, err)
}

// local returns the commit that the revision names in the clone, or "".
func (d *detachment) local(ctx context.Context) string {
	rev := string(d.Rev)
	id := cmp.Or(d.repo.commit(ctx, "refs/remotes/"+string(d.Remote)+"/"+rev), d.repo.commit(ctx, "refs/tags/"+rev))
	if id == "" && isCommitID(rev) {
		return d.repo.commit(ctx, rev)
	}
	return id
}

// isPinned reports whether the revision is the id of a commit that the clone has.
func (d *detachment) isPinned(ctx context.Context) bool {
	return isCommitID(string(d.Rev)) && strings.HasPrefix(d.local(ctx), strings.ToLower(string(d.Rev)))
}

// label is the commit as the report names it.
func (d *detachment) label(id string) string {
	if rev := strings.ToLower(string(d.Rev)); strings.HasPrefix(id, rev) {
		return rev
	}
	return id
}

func (d *detachment) preview(ctx context.Context, out *module.Outcome) error {
	id := d.local(ctx)
	if !d.isPinned(ctx) {
		address, err := d.repo.remoteURL(ctx, string(d.Remote))
		if err != nil || !d.sameRemote(address, d.Name) {
			out.Comment = fmt.Sprintf("Remote %s would be set to %s", d.Remote, d.shown())
			return err
		}
		if d.FetchRemote {
			refs, err := d.repo.advertised(ctx, "--", d.Name)
			if err != nil || id == "" || resolve(refs, string(d.Rev), string(d.Remote)).id != id {
				out.Comment = fmt.Sprintf("Repository remote %s would be fetched", d.Remote)
				return err
			}
		}
	}
	switch dirty, err := d.repo.isDirty(ctx); {
	case err != nil:
		return err
	case id == "":
		return fmt.Errorf("Revision '%s' does not exist", d.Rev)
	case d.HardReset && dirty:
		out.Comment = "Hard reset to HEAD would be performed on " + d.Target
	case id != d.head:
		out.Comment = fmt.Sprintf("Commit ID %s would be checked out at %s", d.label(id), d.Target)
		out.Changes.Set("HEAD", tool.Change(d.head, d.label(id)))
	default:
		out.Result, out.Comment = module.Succeeded, "Already checked out at correct revision"
	}
	return nil
}

func (d *detachment) fetch(ctx context.Context) error {
	if d.isPinned(ctx) {
		return nil
	}
	remote := string(d.Remote)
	address, err := d.repo.remoteURL(ctx, remote)
	if err != nil {
		return err
	}
	if !d.sameRemote(address, d.Name) {
		if err := d.repo.setRemote(ctx, remote, d.Name); err != nil {
			return err
		}
		d.done.add("Remote %s updated from '%s' to '%s'", remote, cmp.Or(tool.Redact(address), "None"), d.shown())
	}
	if !d.FetchRemote {
		return nil
	}
	changes, err := d.repo.fetch(ctx, "--force", remote, "refs/heads/*:refs/remotes/"+remote+"/*", "+refs/tags/*:refs/tags/*")
	if err != nil {
		return fmt.Errorf("Fetch failed: %w", err)
	}
	if changes.Len() > 0 {
		d.done.add("Remote %s was fetched, resulting in updated refs", remote)
	}
	return nil
}

func (d *detachment) checkOut(ctx context.Context, out *module.Outcome) error {
	id := d.local(ctx)
	if id == "" {
		return fmt.Errorf("Revision '%s' does not exist", d.Rev)
	}
	if d.HardReset {
		if err := d.repo.do(ctx, "reset", "--hard", "HEAD"); err != nil {
			return err
		}
		d.done.add("Repository was reset to HEAD before checking out revision")
	}
	if id != d.head {
		line := tool.Line{"checkout", "--detach"}
		line.Flag("--force", d.ForceCheckout)
		if err := d.repo.do(ctx, append(line, id)...); err != nil {
			return err
		}
		d.done.add("Commit ID %s was checked out at %s", d.label(id), d.Target)
		out.Changes.Set("HEAD", tool.Change(d.head, id))
	}
	if d.Submodules {
		if err := d.repo.updateSubmodules(ctx); err != nil {
			return err
		}
		d.done.add("Submodules were updated")
	}
	if id == d.head {
		d.done.add("Already checked out at correct revision")
	}
	return nil
}
