// Package hosts holds the hosts.* functions and the host states, for /etc/hosts.
package hosts

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the hosts module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("hosts.list_hosts", "Map each address to its names and comment.", listHosts),
			module.Query("hosts.get_ip", "Return the first address of a name, or nothing.", getAddress),
			module.Query("hosts.get_alias", "List the names of an address.", getNames),
			module.Query("hosts.has_pair", "Tell whether an address has a name, or all of several.", hasPair),
			module.Action("hosts.add_host", "Give an address one more name.", addHost),
			module.Action("hosts.rm_host", "Take a name from an address.", removeHost),
			module.Action("hosts.set_host", "Replace the names of an address.", setHost),
			module.Action("hosts.set_comment", "Set the comment of an address.", setComment),
		},
		States: []*module.State{
			module.DefineState("host.present", "Keep a name in the hosts file.", planPresent),
			module.DefineState("host.absent", "Take a name from an address in the hosts file.", planAbsent),
			module.DefineState("host.only", "Keep exactly these names for an address in the hosts file.", planOnly),
		},
	}
}

func edit(env *module.Env, w *host.Writer, change func(table) error) (bool, error) {
	t, err := read(env)
	if err = cmp.Or(err, change(t)); err != nil {
		return false, err
	}
	return tool.Done(t.Save(w))
}

func listHosts(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	t, err := read(env)
	hosts, comments := value.NewDict(), 0
	for _, line := range t.Lines {
		if e := parseEntry(line); e.address != "" {
			listed := hosts.Child(e.address)
			listed.Set("aliases", value.Of(append(value.Strings(listed.Get("aliases")), e.names...)))
			if e.comment != "" {
				listed.Set("comment", value.Str(e.comment))
			}
		} else if line = strings.TrimSpace(line); line != "" {
			hosts.Set(fmt.Sprintf("comment-%d", comments), value.NewList(value.Str(line)))
			comments++
		}
	}
	return hosts, err
}

type nameArg struct {
	Name string `arg:"host,required" doc:"The name."`
}

func getAddress(_ context.Context, env *module.Env, a nameArg) (string, error) {
	t, err := read(env)
	return cmp.Or(t.addressesOf(a.Name)...), err
}

type addressArg struct {
	Address string `arg:"ip,required" doc:"The address."`
}

func getNames(_ context.Context, env *module.Env, a addressArg) ([]string, error) {
	t, err := read(env)
	return t.find(a.Address).names, err
}

type pairArgs struct {
	addressArg
	Names []string `arg:"alias,required" doc:"A name, or several."`
}

func (a pairArgs) names() string { return strings.Join(a.Names, " ") }

func hasPair(_ context.Context, env *module.Env, a pairArgs) (bool, error) {
	t, err := read(env)
	return t.has(a.Address, a.names()), err
}

func addHost(_ context.Context, env *module.Env, w *host.Writer, a pairArgs) (bool, error) {
	return edit(env, w, func(t table) error { return t.add(a.Address, a.names()) })
}

func removeHost(_ context.Context, env *module.Env, w *host.Writer, a pairArgs) (bool, error) {
	return edit(env, w, func(t table) error {
		t.remove(a.Address, a.names())
		return nil
	})
}

type commentArg struct {
	Comment string `arg:"comment" doc:"A comment for the end of the line."`
}

type setArgs struct {
	pairArgs
	commentArg
}

func setHost(_ context.Context, env *module.Env, w *host.Writer, a setArgs) (bool, error) {
	return edit(env, w, func(t table) error { return t.replace(entry{a.Address, a.Comment, strings.Fields(a.names())}) })
}

type commentArgs struct {
	addressArg
	commentArg
}

func setComment(_ context.Context, env *module.Env, w *host.Writer, a commentArgs) (bool, error) {
	if t, err := read(env); len(t.find(a.Address).names) == 0 {
		return false, err
	}
	return edit(env, w, func(t table) error { return t.setComment(a.Address, a.Comment) })
}
