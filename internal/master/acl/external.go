package acl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

const externalAuth = "external_auth"

// External returns the user of a session.
func External(session *control.Session) User {
	grants, _ := session.Grants.Unpack() // what is malformed grants nothing
	listed, _ := value.Sequence(grants)
	return User{Name: session.User, Grants: listed, Setting: externalAuth}
}

// isForMaster reports whether a grant's name, such as @runner, is about the master's own functions.
func isForMaster(name value.Value) bool { return strings.HasPrefix(value.Text(name), "@") }

// IsLimitedByTarget reports whether [Authorize] may need a minion's grains and pillar.
func (u User) IsLimitedByTarget() bool {
	return !u.Privileged && slices.ContainsFunc(u.Grants, func(grant value.Value) bool {
		byTarget, _ := grant.(*value.Dict)
		return slices.ContainsFunc(byTarget.Keys(), func(name value.Value) bool { return !isForMaster(name) })
	})
}

// MayCall reports whether the user may call a function on a minion, without arguments.
func (u User) MayCall(function string, minion match.Subject) bool {
	return Authorize(u, []wire.Call{{Function: function}}, minion) == nil
}

// AuthorizeAnywhere is [Authorize] for machines of which nothing is known, so grants for a target do not count.
func AuthorizeAnywhere(user User, calls []wire.Call) error {
	user.Grants = slices.DeleteFunc(slices.Clone(user.Grants), func(grant value.Value) bool {
		_, isPattern := grant.(value.Str)
		return !isPattern
	})
	return Authorize(user, calls, match.Subject{ID: "every machine"})
}

// AuthorizeRunner refuses a runner or wheel function that no grant covers: @runner or @wheel
// for all, or @MODULE for one module. Each may also map to a list of rules.
func AuthorizeRunner(user User, call wire.RunnerCall) error {
	kind := "runner"
	if call.Wheel {
		kind = "wheel"
	}
	moduleName, function, _ := strings.Cut(call.Function, ".")
	short := call.Call
	short.Function = function
	// By each name that covers the call, the call as that name's rules spell it.
	spelled := map[string]wire.Call{"@" + moduleName: short, "@" + kind: call.Call, "@" + kind + "s": call.Call}
	for _, grant := range user.Grants {
		if name, isWhole := grant.(value.Str); isWhole {
			grant = value.DictOf(string(name), ".*")
		}
		byName, _ := grant.(*value.Dict)
		for name, rules := range byName.Named() {
			asSpelled, covers := spelled[name]
			if covers && slices.ContainsFunc(value.Listify(rules), func(rule value.Value) bool { return allows(rule, asSpelled) }) {
				return nil
			}
		}
	}
	return fmt.Errorf("%w: %s does not let %s run this %s function, %s", control.ErrDenied, user.Setting, user.Name, kind, call.Function)
}

// MaySeeAllJobs reports whether the user could look any job up with a runner.
func (u User) MaySeeAllJobs() bool {
	lookup := wire.RunnerCall{Call: wire.Call{Function: "jobs.list_job"}}
	return u.Privileged || (u.Setting == externalAuth && AuthorizeRunner(u, lookup) == nil)
}

// MaySee reports whether the user may read a job and its returns.
func (u User) MaySee(job wire.Job) bool { return job.User == u.Name || u.MaySeeAllJobs() }

// MayHear reports whether the user may have an event. Events hold others' returns, so all of
// them go only to someone who may see every job, or run every function on every minion.
func (u User) MayHear(event wire.Event) bool {
	if slices.Contains(u.Grants, value.Value(value.Str(".*"))) || u.MaySeeAllJobs() {
		return true
	}
	isOfJob := slices.ContainsFunc([]string{"salt/job/", "salt/run/", "salt/wheel/"}, func(prefix string) bool { return strings.HasPrefix(event.Tag, prefix) })
	return isOfJob && event.Data.Dict().Text("user") == u.Name
}
