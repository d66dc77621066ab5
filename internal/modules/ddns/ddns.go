// Package ddns holds the ddns.* functions and states, which change DNS records through nsupdate (RFC 2136).
package ddns

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the ddns module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("nsupdate"),
		Functions: []*module.Function{
			module.Action("ddns.update", "Add or replace a record. Return None if it is there already.", update),
			module.Action("ddns.delete", "Delete records. Return None if there are none.", remove),
			module.Action("ddns.add_host", "Add a host's A and PTR records.", addHost).
				Ordered("zone name ttl ip nameserver replace timeout port"),
			module.Action("ddns.delete_host", "Delete a host's records, and the PTR records of its addresses.", deleteHost),
		},
		States: []*module.State{
			module.DefineState("ddns.present", "Keep a DNS record.", planPresent),
			module.DefineState("ddns.absent", "Keep DNS records away.", planAbsent),
		},
	}
}

type nameArgs struct {
	module.Lenient
	Zone string `arg:"zone,required" doc:"The zone."`
	Name string `arg:"name,required" doc:"The name, within the zone unless it ends with a dot."`
}

type updateArgs struct {
	nameArgs
	TTL  int    `arg:"ttl,required" doc:"Seconds for which it may be cached."`
	Kind string `arg:"rdtype" default:"A" doc:"The record's type."`
	Data string `arg:"data,required" doc:"The record's data."`
	server
	Replace bool `arg:"replace" doc:"Delete the name's other records of this type."`
}

// changes returns what the server must be told.
func (a *updateArgs) changes(ctx context.Context, env *module.Env) (changes []string, err error) {
	want := record{a.Zone, a.Name, a.Kind, a.Data, a.TTL}
	found, err := a.lookUp(ctx, env, want)
	if errors.Is(err, errNoAnswer) {
		err = nil // It may take updates all the same, and says so if it does not.
	}
	exists := slices.ContainsFunc(found, func(have record) bool { return have.ttl == want.ttl && want.covers(have) })
	if err != nil || (exists && (!a.Replace || len(found) == 1)) {
		return nil, err
	}
	if a.Replace {
		changes = append(changes, "update delete "+want.owner()+" "+a.Kind)
	}
	return append(changes, fmt.Sprintf("update add %s %d %s %s", want.owner(), a.TTL, a.Kind, want.content())), nil
}

func update(ctx context.Context, env *module.Env, w *host.Writer, a updateArgs) (value.Value, error) {
	changes, err := a.changes(ctx, env)
	if changes == nil {
		return value.None, err
	}
	return value.True, a.send(ctx, env, w, a.Zone, changes...)
}

func planPresent(ctx context.Context, env *module.Env, a updateArgs) (module.Plan, error) {
	pending := fmt.Sprintf(`%s record "%s" will be updated`, a.Kind, a.Name)
	switch changes, err := a.changes(ctx, env); {
	case err != nil:
		return tool.Doubtful(pending, err), nil
	case changes == nil:
		return module.Unchanged(`%s record "%s" already present with ttl of %d`, a.Kind, a.Name, a.TTL), nil
	}
	return tool.OneStep(pending, fmt.Sprintf(`Updated %s record for "%s"`, a.Kind, a.Name),
		value.DictOf("name", a.Name, "zone", a.Zone, "ttl", a.TTL, "rdtype", a.Kind, "data", a.Data), tool.Calls(env, update, a)), nil
}

type deleteArgs struct {
	nameArgs
	Kind string `arg:"rdtype" doc:"Only records of this type."`
	Data string `arg:"data" doc:"With rdtype, only the record with this data."`
	server
}

// change returns what the server must be told, or "".
func (a *deleteArgs) change(ctx context.Context, env *module.Env) (string, error) {
	if a.Data != "" && a.Kind == "" {
		return "", errors.New("data needs rdtype")
	}
	unwanted := record{zone: a.Zone, name: a.Name, kind: a.Kind, data: a.Data}
	if found, err := a.lookUp(ctx, env, unwanted); !slices.ContainsFunc(found, unwanted.covers) {
		return "", err
	}
	return strings.TrimSpace("update delete " + unwanted.owner() + " " + a.Kind + " " + unwanted.content()), nil
}

func remove(ctx context.Context, env *module.Env, w *host.Writer, a deleteArgs) (value.Value, error) {
	change, err := a.change(ctx, env)
	if change == "" {
		return value.None, err
	}
	return value.True, a.send(ctx, env, w, a.Zone, change)
}

func planAbsent(ctx context.Context, env *module.Env, a deleteArgs) (module.Plan, error) {
	pending := fmt.Sprintf(`%s record "%s" will be deleted`, cmp.Or(a.Kind, "None"), a.Name)
	switch change, err := a.change(ctx, env); {
	case err != nil:
		return tool.Doubtful(pending, err), nil
	case change == "":
		return module.Unchanged("No matching DNS record(s) present"), nil
	}
	return tool.OneStep(pending, "Deleted DNS record(s)",
		value.DictOf("Deleted", value.DictOf("name", a.Name, "zone", a.Zone)), tool.Calls(env, remove, a)), nil
}

// inReverseZone makes a change in the first reverse zone of an IPv4 address that takes it, and tells whether that changed anything.
// A server often has none of them, which is no failure.
func inReverseZone(address string, change func(nameArgs) (value.Value, error)) bool {
	octets := strings.Split(address, ".")
	slices.Reverse(octets)
	for cut := 1; cut < len(octets); cut++ {
		place := nameArgs{Zone: strings.Join(octets[cut:], ".") + ".in-addr.arpa.", Name: strings.Join(octets[:cut], ".")}
		if changed, err := change(place); err == nil {
			return value.Truth(changed)
		}
	}
	return false
}

type addHostArgs struct {
	nameArgs
	TTL int    `arg:"ttl,required" doc:"Seconds for which the records may be cached."`
	IP  string `arg:"ip,required" doc:"The host's IPv4 address."`
	server
	Replace bool `arg:"replace" default:"true" doc:"Delete the other A and PTR records."`
}

func addHost(ctx context.Context, env *module.Env, w *host.Writer, a addHostArgs) (value.Value, error) {
	changed, err := update(ctx, env, w, updateArgs{a.nameArgs, a.TTL, "A", a.IP, a.server, a.Replace})
	if err == nil && inReverseZone(a.IP, func(place nameArgs) (value.Value, error) {
		return update(ctx, env, w, updateArgs{place, a.TTL, "PTR", absolute(a.Name, a.Zone), a.server, a.Replace})
	}) {
		return value.True, nil
	}
	return changed, err
}

type deleteHostArgs struct {
	nameArgs
	server
}

func deleteHost(ctx context.Context, env *module.Env, w *host.Writer, a deleteHostArgs) (value.Value, error) {
	addresses, err := a.lookUp(ctx, env, record{zone: a.Zone, name: a.Name, kind: "A"})
	if err != nil {
		return nil, err
	}
	changed, err := remove(ctx, env, w, deleteArgs{nameArgs: a.nameArgs, server: a.server})
	if err != nil {
		return nil, err
	}
	for _, address := range addresses {
		inReverseZone(address.data, func(place nameArgs) (value.Value, error) {
			return remove(ctx, env, w, deleteArgs{place, "PTR", absolute(a.Name, a.Zone), a.server})
		})
	}
	return changed, nil
}
