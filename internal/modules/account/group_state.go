package account

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// drift is one way in which an account differs from its state, and the cure.
type drift struct {
	key, shown string
	cure       script
}

// listDrift words the differences as lines of a comment.
func listDrift(noun string, drifts []drift) string {
	var text strings.Builder
	fmt.Fprintf(&text, "The following %s attributes are set to be changed:\n", noun)
	for _, d := range drifts {
		fmt.Fprintf(&text, "%s: %s\n", d.key, d.shown)
	}
	return text.String()
}

func showList(names []string) string { return value.Repr(value.Of(names)) }

type groupArgs struct {
	newGroupArgs
	AddUsers []string  `arg:"addusers" doc:"Users who must be members."`
	DelUsers []string  `arg:"delusers" doc:"Users who must not be members."`
	Members  *[]string `arg:"members" doc:"The exact members. Not with addusers or delusers."`
	nonUniqueArg
	localArg
}

func (a groupArgs) check() error {
	switch {
	case a.Members != nil && (a.AddUsers != nil || a.DelUsers != nil):
		return errors.New(`Error: Conflicting options "members" with "addusers" and/or "delusers" can not be used together. `)
	case len(without(a.AddUsers, a.DelUsers)) < len(a.AddUsers):
		return errors.New("Error. Same user(s) can not be added and deleted simultaneously")
	case a.GID != "" && !isID(a.GID):
		return fmt.Errorf("Invalid gid '%s'", a.GID)
	}
	return nil
}

func planGroup(ctx context.Context, env *module.Env, a groupArgs) (module.Plan, error) {
	if err := a.check(); err != nil {
		return module.Plan{}, err
	}
	db := open(env, "", a.Local)
	group, err := db.group(ctx, a.Name)
	if err != nil {
		return module.Plan{}, err
	}
	if group == nil {
		return planNewGroup(db, a), nil
	}
	drifts := a.drift(db.tools, *group)
	if len(drifts) == 0 {
		return module.Unchanged("Group %s is present and up to date", a.Name), nil
	}
	comment := listDrift("group", drifts)
	plan := module.Plan{Comment: comment, Pending: comment}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		for _, d := range drifts {
			if err := db.run(ctx, w, d.cure); err != nil {
				if now, _ := db.group(ctx, a.Name); now != nil && !slices.Equal(now.Members, group.Members) {
					out.Changes.Set("members", value.Str(showList(now.Members))) // The users before the bad one went through.
				}
				return fmt.Errorf("Failed to change %s of group %s: %w", d.key, a.Name, err)
			}
			out.Changes.Set(d.key, value.Str(d.shown))
		}
		out.Changes = value.DictOf("Final", "All changes applied successfully")
		return nil
	})
	return plan, nil
}

func (a groupArgs) drift(tools tools, group host.Group) (drifts []drift) {
	if a.GID != "" && number(a.GID) != group.GID {
		drifts = append(drifts, drift{"gid", a.GID, tools.setGID(a.Name, a.GID, a.NonUnique)})
	}
	if a.Members != nil && len(without(*a.Members, group.Members))+len(without(group.Members, *a.Members)) > 0 {
		members := drift{"members", showList(*a.Members), tools.setMembers(a.Name, *a.Members)}
		if len(*a.Members) == 0 {
			members.key = "delusers"
			members.shown = value.Repr(value.NewSet(value.Listify(value.Of(group.Members))...))
		}
		drifts = append(drifts, members)
	}
	forEach := func(key string, users []string, change func(group, user string) script) {
		var cure script
		for _, user := range users {
			cure = cure.then(change(a.Name, user))
		}
		if len(users) > 0 {
			drifts = append(drifts, drift{key, showList(users), cure})
		}
	}
	forEach("addusers", without(a.AddUsers, group.Members), tools.addMember)
	forEach("delusers", without(a.DelUsers, without(a.DelUsers, group.Members)), tools.deleteMember)
	return drifts
}

func planNewGroup(db database, a groupArgs) module.Plan {
	plan := module.Plan{
		Comment: fmt.Sprintf("New group %s created", a.Name),
		Pending: fmt.Sprintf("Group %s set to be added", a.Name),
		Creates: []module.Thing{{Kind: module.GroupThing, Name: a.Name}},
	}
	members := a.AddUsers
	if a.Members != nil {
		members = *a.Members
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if a.GID != "" && !a.NonUnique {
			if holder, _ := db.groupOrID(ctx, a.GID); holder != nil {
				return fmt.Errorf("Group %s is not present but gid %s is already taken by group %s", a.Name, a.GID, holder.Name)
			}
		}
		err := db.run(ctx, w, db.tools.addGroup(newGroup{a.Name, a.GID, a.System, a.NonUnique}))
		if err != nil {
			return fmt.Errorf("Failed to create new group %s: %w", a.Name, err)
		}
		if len(members) > 0 {
			if err = db.run(ctx, w, db.tools.setMembers(a.Name, slices.Compact(slices.Clone(members)))); err != nil {
				err = fmt.Errorf("Group %s has been created but, some changes could not be applied: %w", a.Name, err)
			}
		}
		group, readErr := db.group(ctx, a.Name)
		out.Changes = describeGroup(group)
		return errors.Join(err, readErr)
	})
	return plan
}

type noGroupArgs struct {
	nameArg
	localArg
}

func planNoGroup(ctx context.Context, env *module.Env, a noGroupArgs) (module.Plan, error) {
	db := open(env, "", a.Local)
	if group, err := db.group(ctx, a.Name); group == nil {
		return module.Unchanged("Group not present"), err
	}
	plan := module.Plan{Comment: "Removed group " + a.Name, Pending: fmt.Sprintf("Group %s is set for removal", a.Name)}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if err := db.run(ctx, w, db.tools.deleteGroup(a.Name)); err != nil {
			return fmt.Errorf("Failed to remove group %s: %w", a.Name, err)
		}
		out.Changes.Set(a.Name, value.Str(""))
		return nil
	})
	return plan, nil
}
