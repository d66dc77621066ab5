package x509

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

// file is the arguments that a state hands on to the code of file.managed.
type file struct {
	Name        string         `arg:"name,required" doc:"The file."`
	User        manage.Account `arg:"user" doc:"Its owner."`
	Group       manage.Account `arg:"group" doc:"Its group."`
	Mode        *host.Mode     `arg:"mode" doc:"Its mode."`
	Attrs       *string        `arg:"attrs" doc:"Its attributes, as chattr's letters."`
	SELinux     manage.Context `arg:"selinux" doc:"Its SELinux context."`
	MakeDirs    bool           `arg:"makedirs" doc:"Create missing parents."`
	DirMode     *host.Mode     `arg:"dir_mode" doc:"The mode of new parents."`
	Backup      value.Value    `arg:"backup" doc:"minion keeps a copy of the old file."`
	Create      bool           `arg:"create" default:"true" doc:"Create the file if it is missing."`
	FollowLinks bool           `arg:"follow_symlinks" default:"true" doc:"Write to what a link leads to."`
	manage.Check
}

func (f file) holding(content *manage.Content) manage.File {
	backup := ""
	if value.Truth(f.Backup) {
		backup = "minion"
	}
	return manage.File{
		Path: f.Name, Content: content, Permissions: manage.Permissions{User: f.User, Group: f.Group, Mode: f.Mode},
		Labels: manage.Labels{Attrs: f.Attrs, SELinux: f.SELinux}, MakeDirs: f.MakeDirs, DirMode: f.DirMode,
		ReplaceLink: !f.FollowLinks, HideDiff: true, Backup: backup, Check: f.Check,
	}
}

// skipped returns the plan for a missing file that is not to be created.
func (f file) skipped(h *host.Reader) (module.Plan, bool) {
	return module.Unchanged("File %s is not present and is not set for creation", f.Name), !f.Create && !h.Exists(f.Name)
}

func report(out *module.Outcome, part module.Outcome) {
	out.Parts = []module.Part{{Module: "file", Function: "managed", Outcome: part}}
}

// differences returns why the content must be made, if it must, and the word for making it.
func (f file) differences(env *module.Env, compare func(*value.Dict) error) (changes *value.Dict, verb string, err error) {
	if !env.Host.Exists(f.Name) {
		return value.DictOf("created", f.Name), "created", nil
	}
	changes = value.NewDict()
	err = compare(changes)
	if isAwaited(env, err) || !f.FollowLinks && env.Host.IsLink(f.Name) {
		changes.Set("replaced", value.Str(f.Name))
		err = nil
	}
	return changes, "recreated", err
}

// plan keeps the file. compare notes how an existing one differs, and produce then makes the content.
func (f file) plan(ctx context.Context, env *module.Env, noun string, compare func(*value.Dict) error, produce func(*host.Writer, *value.Dict) (string, error)) (module.Plan, error) {
	if plan, skipped := f.skipped(env.Host); skipped {
		return plan, nil
	}
	changes, verb, err := f.differences(env, compare)
	if err != nil {
		return module.Plan{}, err
	}
	outside, err := f.holding(nil).Plan(ctx, env)
	if err = cmp.Or(manage.CheckAbsolute(f.Name), err); err != nil {
		return module.Plan{}, err
	}
	if len(outside.Steps) == 0 {
		outside = module.Unchanged("File %s not updated", f.Name)
	}
	plan := module.Plan{
		Comment: fmt.Sprintf("The %s is in the correct state", noun), Pending: fmt.Sprintf("The %s would have been %s", noun, verb),
		Changes: changes, Creates: outside.Creates,
	}
	plan.Preview = func(ctx context.Context, out *module.Outcome) error {
		if changes.Len() == 0 {
			out.Result, out.Comment = module.Succeeded, plan.Comment
		}
		report(out, outside.DryRun(ctx))
		return nil
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if changes.Len() > 0 {
			content, err := produce(w, changes)
			if err == nil {
				outside, err = f.holding(manage.Text(content)).Plan(ctx, env)
			}
			if err != nil {
				return err
			}
			out.Comment = fmt.Sprintf("The %s has been %s", noun, verb)
		}
		written := outside.Apply(ctx, w)
		report(out, written)
		if written.Result == module.Failed {
			return fmt.Errorf("Could not write the %s: %s", noun, written.Comment)
		}
		out.Changes.Update(changes)
		return nil
	})
	return plan, nil
}

// isAwaited reports whether err is about a file that an earlier state of a dry run would make.
func isAwaited(env *module.Env, err error) bool {
	missing, ok := errors.AsType[*fs.PathError](err)
	return ok && manage.IsAbsent(err) && env.Foreseen(module.FileThing, missing.Path)
}

// only reports whether changes has no other keys than these.
func only(changes *value.Dict, keys ...string) bool {
	rest := changes.Copy()
	for _, key := range keys {
		rest.Delete(key)
	}
	return rest.Len() == 0
}

type pemArgs struct {
	file
	Text material `arg:"text,required" doc:"PEM text, even with its lines joined, or a file's path."`
}

func planPEM(ctx context.Context, env *module.Env, a pemArgs) (module.Plan, error) {
	if plan, skipped := a.skipped(env.Host); skipped {
		return plan, nil
	}
	text, err := pemEntry(ctx, env, entryArgs{Text: a.Text})
	if err = cmp.Or(manage.CheckAbsolute(a.Name), err); isAwaited(env, err) {
		return manage.Await(env, string(a.Text), err)
	} else if err != nil {
		return module.Plan{}, err
	}
	return a.holding(manage.Text(text)).Plan(ctx, env)
}
