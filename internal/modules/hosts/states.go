package hosts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// report gathers the lines of a comment, in both wordings.
type report struct {
	pending, done []string
	changes       value.Dict
}

func (r *report) say(pending, done string, args ...any) {
	r.pending, r.done = append(r.pending, fmt.Sprintf(pending, args...)), append(r.done, fmt.Sprintf(done, args...))
}

func (r *report) plan(t table) module.Plan {
	if !t.Changed() {
		return module.Plan{Comment: strings.Join(r.done, "\n")}
	}
	return tool.OneStep(strings.Join(r.pending, "\n"), strings.Join(r.done, "\n"), &r.changes, t.Commit)
}

type hostArgs struct {
	Name      string   `arg:"name,required" doc:"The host name."`
	Addresses []string `arg:"ip,required" doc:"Its address, or a list of them."`
}

type presentArgs struct {
	hostArgs
	commentArg
	Clean bool `arg:"clean" doc:"Take the name from every other address."`
}

func planPresent(_ context.Context, env *module.Env, a presentArgs) (module.Plan, error) {
	t, err := read(env)
	if err != nil {
		return module.Plan{}, err
	}
	var r report
	if err := a.add(t, &r); err != nil {
		return module.Plan{}, err
	}
	warnings := a.clean(t, &r)
	plan := r.plan(t)
	plan.Changes = &r.changes
	plan.Warnings = warnings
	return plan, nil
}

// add gives each address the name and the comment. Salt reports by kind of change, so each kind has its own pass.
func (a presentArgs) add(t table, r *report) (err error) {
	lacksComment := func(address string) bool {
		return a.Comment != "" && t.find(address).comment != strings.TrimSpace(a.Comment)
	}
	for _, address := range a.Addresses {
		if t.has(address, a.Name) && !lacksComment(address) {
			r.say("Host %s (%s) already present", "Host %s (%s) already present", a.Name, address)
		}
	}
	for _, address := range a.Addresses {
		if !t.has(address, a.Name) {
			err = cmp.Or(err, t.add(address, a.Name))
			r.say("Host %s (%s) would be added", "Added host %s (%s)", a.Name, address)
			r.changes.Child("added").Set(address, value.NewList(value.Str(a.Name)))
		}
	}
	for _, address := range a.Addresses {
		if lacksComment(address) {
			err = cmp.Or(err, t.setComment(address, a.Comment))
			r.say("Comment for %s (%s) would be added", "Set comment for host %s (%s)", address, a.Comment)
			r.changes.Child("comment_added").Set(address, value.NewList(value.Str(a.Comment)))
		}
	}
	return err
}

// clean takes the name from the other addresses that have it or, if that was not asked for, warns of them.
func (a presentArgs) clean(t table, r *report) (warnings []string) {
	for _, address := range t.addressesOf(a.Name) {
		switch {
		case slices.Contains(a.Addresses, address):
		case a.Clean:
			t.remove(address, a.Name)
			r.say("Host %s (%s) would be removed", "Removed host %s (%s)", a.Name, address)
			r.changes.Child("removed").Set(address, value.NewList(value.Str(a.Name)))
		default:
			warnings = append(warnings, fmt.Sprintf("Host %s present for IP address %s. To get rid of this warning, either run this state with "+
				"'clean' set to True to remove %[1]s from %[2]s, or add %[2]s to the 'ip' argument.", a.Name, address))
		}
	}
	return warnings
}

func planAbsent(_ context.Context, env *module.Env, a hostArgs) (module.Plan, error) {
	t, err := read(env)
	var r report
	for _, address := range a.Addresses {
		if !t.has(address, a.Name) {
			r.say("Host %s (%s) already absent", "Host %s (%s) already absent", a.Name, address)
			continue
		}
		t.remove(address, a.Name)
		r.say("Host %s (%s) needs to be removed", "Removed host %s (%s)", a.Name, address)
		r.changes.Set("host", value.Str(a.Name))
	}
	return r.plan(t), err
}

type onlyArgs struct {
	Address string   `arg:"name,required" doc:"The address."`
	Names   []string `arg:"hostnames,required" doc:"Its names. With none, the address is removed."`
}

func planOnly(_ context.Context, env *module.Env, a onlyArgs) (module.Plan, error) {
	t, err := read(env)
	e := t.find(a.Address)
	before := strings.Join(e.names, " ")
	e.names = strings.Fields(strings.Join(a.Names, " "))
	after := strings.Join(e.names, " ")
	if err != nil || before == after {
		return module.Unchanged(`IP address %s already set to "%s"`, a.Address, after), err
	}
	err = t.replace(e)
	change := fmt.Sprintf(`%s from "%s" to "%s"`, a.Address, before, after)
	return tool.OneStep("Would change "+change, "successfully changed "+change,
		value.DictOf(a.Address, value.DictOf("old", before, "new", after)), t.Commit), err
}
