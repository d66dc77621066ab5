// Package acl decides who may send which job to which minions, by publisher_acl, its blacklist
// and external_auth, and what a minion may ask for, by peer and peer_run.
package acl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// User is whoever asks for a job.
type User struct {
	Name       string
	Privileged bool // root, or the account that the master runs as
	// Grants are what a user who is not privileged may do, and Setting is where they come from.
	Grants  []value.Value
	Setting string

	underSudo string // the name by which the blacklist knows one who came through sudo: sudo_NAME
}

// Local returns the user for an account on the master's machine.
func Local(cfg *config.Config, peer control.Peer) User {
	grants := grantsOf(cfg.Dict("publisher_acl"), peer.Name, match.Name)
	return User{Name: peer.Name, Privileged: peer.Privileged, Grants: grants, Setting: "publisher_acl"}
}

// Sender is [Local] for a job. With sudo_acl, whoever came to root through sudo has only their own grants.
func Sender(cfg *config.Config, peer control.Peer, job wire.Job) User {
	name, isSudo := strings.CutPrefix(job.User, "sudo_")
	if !isSudo || !peer.Privileged {
		return Local(cfg, peer)
	}
	if cfg.Bool("sudo_acl") && cfg.Bool("publisher_acl") {
		peer = control.Peer{Name: name, Privileged: name == "root" || name == cfg.Text("user")}
	}
	user := Local(cfg, peer)
	user.underSudo = job.User
	return user
}

// Minion returns the user for a minion that publishes to its peers.
func Minion(cfg *config.Config, id wire.MinionID) User {
	return User{Name: "minion/" + string(id), Grants: grantsOf(cfg.Dict("peer"), string(id), match.Whole), Setting: "peer"}
}

// IsMinion reports whether [Minion] made the user.
func (u User) IsMinion() bool { return u.Setting == "peer" }

// AuthorizePeerRun refuses a runner that peer_run does not grant to the minion.
func AuthorizePeerRun(cfg *config.Config, id wire.MinionID, call wire.RunnerCall) error {
	isGranted := func(rule value.Value) bool { return allows(rule, call.Call) }
	if call.Wheel || !slices.ContainsFunc(grantsOf(cfg.Dict("peer_run"), string(id), match.Whole), isGranted) {
		return fmt.Errorf("%w: peer_run does not let %s run %s", control.ErrDenied, id, call.Function)
	}
	return nil
}

// AuthorizeMine refuses the names in the mine that the setting mine_get, if there is one, does not grant to the minion.
func AuthorizeMine(cfg *config.Config, id wire.MinionID, names []string) error {
	grants := value.Strings(value.NewList(grantsOf(cfg.Dict("mine_get"), string(id), match.Whole)...))
	for _, name := range names {
		if cfg.Opts.Has("mine_get") && !slices.ContainsFunc(grants, func(pattern string) bool { return match.Whole(pattern, name) }) {
			return fmt.Errorf("%w: mine_get does not let %s read %s", control.ErrDenied, id, name)
		}
	}
	return nil
}

// Admit refuses what the blacklist bars, and a user who has no grant at all.
func Admit(cfg *config.Config, user User, calls []wire.Call) error {
	blacklist := cfg.Dict("publisher_acl_blacklist")
	bars := func(key, name string) bool {
		return slices.ContainsFunc(value.Strings(blacklist.Get(key)), func(pattern string) bool { return match.Name(pattern, name) })
	}
	if name := cmp.Or(user.underSudo, user.Name); bars("users", name) {
		return fmt.Errorf("%w: publisher_acl_blacklist bars the user %s", control.ErrDenied, name)
	}
	for _, call := range calls {
		if bars("modules", call.Function) {
			return fmt.Errorf("%w: publisher_acl_blacklist bars %s", control.ErrDenied, call.Function)
		}
	}
	if !user.Privileged && len(user.Grants) == 0 {
		return fmt.Errorf("%w: %s grants %s nothing", control.ErrDenied, user.Setting, user.Name)
	}
	return nil
}

// Needs returns what a job's sender must be granted. A returner's options can name any file
// or server, so they count as a call of their own, which '.*' and 'ret_kwargs' cover.
func Needs(job wire.Job) []wire.Call {
	if len(job.Returners.Options) == 0 {
		return job.Calls
	}
	return append(slices.Clone(job.Calls), wire.Call{Function: "ret_kwargs"})
}

// Authorize refuses the calls unless the user may make every one of them on the minion.
func Authorize(user User, calls []wire.Call, minion match.Subject) error {
	if user.Privileged {
		return nil
	}
	var rules []value.Value
	for _, grant := range user.Grants {
		byTarget, limited := grant.(*value.Dict)
		if !limited {
			rules = append(rules, grant)
		}
		for target, functions := range byTarget.All() {
			if selected, err := minion.Matches("compound", target); selected && err == nil && !isForMaster(target) {
				rules = append(rules, value.Listify(functions)...)
			}
		}
	}
	for _, call := range calls {
		if !slices.ContainsFunc(rules, func(rule value.Value) bool { return allows(rule, call) }) {
			return fmt.Errorf("%w: %s does not let %s run this %s on %s", control.ErrDenied, user.Setting, user.Name, call.Function, minion.ID)
		}
	}
	return nil
}

func grantsOf(byName *value.Dict, name string, matches func(pattern, name string) bool) (grants []value.Value) {
	for pattern, listed := range byName.Named() {
		if matches(pattern, name) {
			grants = append(grants, value.Listify(listed)...)
		}
	}
	return grants
}

// allows reads a rule: a function's pattern, or a mapping from that to limits on the arguments.
func allows(rule value.Value, call wire.Call) bool {
	if pattern, ok := rule.(value.Str); ok {
		return match.Whole(string(pattern), call.Function)
	}
	limited, _ := rule.(*value.Dict)
	args, err := call.Args()
	for pattern, limits := range limited.Named() {
		if limits, ok := limits.(*value.Dict); ok && err == nil && match.Whole(pattern, call.Function) && withinLimits(limits, args) {
			return true
		}
	}
	return false
}

// withinLimits refuses any argument that the limits do not mention, since one such as
// env or shell could undo them. Limits on keywords alone leave the positional ones free.
func withinLimits(limits *value.Dict, args module.Args) bool {
	positional := value.Listify(limits.Get("args"))
	keywords := limits.Dict("kwargs")
	if limits.Has("args") && len(args.Positional) > len(positional) {
		return false
	}
	for name := range args.Keywords.Named() {
		if !keywords.Has(name) {
			return false
		}
	}
	for i, pattern := range positional {
		var given value.Value
		if i < len(args.Positional) {
			given = args.Positional[i]
		}
		if !fits(pattern, given) {
			return false
		}
	}
	for name, pattern := range keywords.Named() {
		if !fits(pattern, args.Keywords.Get(name)) {
			return false
		}
	}
	return true
}

// fits matches from the argument's start, as Salt does. An empty pattern takes anything.
func fits(pattern, given value.Value) bool {
	return value.IsNone(pattern) || pattern == value.Str("") || (given != nil && match.Start(value.String(pattern), value.String(given)))
}
