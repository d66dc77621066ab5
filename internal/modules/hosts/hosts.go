// Package hosts holds the hosts.* functions and the host states, for /etc/hosts.
package hosts

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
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

// entry is a line that has an address.
type entry struct {
	address, comment string
	names            []string
}

func parseEntry(line string) entry {
	words := sysfile.Words(line)
	if len(words) == 0 {
		return entry{}
	}
	_, comment, _ := strings.Cut(line, "#")
	return entry{words[0], strings.TrimSpace(comment), words[1:]}
}

func (e entry) String() string {
	return strings.TrimSuffix(e.address+"\t\t"+strings.Join(e.names, " ")+"\t\t# "+e.comment, "\t\t# ")
}

func (e entry) check() error {
	if _, err := netip.ParseAddr(e.address); err != nil {
		return fmt.Errorf("Invalid IP Address for %s (%s)", strings.Join(e.names, " "), e.address)
	}
	if strings.Contains(strings.Join(e.names, ""), "#") {
		return fmt.Errorf("a host name cannot hold '#': %s", strings.Join(e.names, " "))
	}
	return sysfile.OneLine("a hosts entry", e.String())
}

// table is the hosts file.
type table struct{ *sysfile.File }

func read(env *module.Env) (table, error) {
	file, err := sysfile.Read(env.Host, cmp.Or(value.Text(env.Option("hosts.file")), "/etc/hosts"))
	return table{file}, err
}

// find joins all the lines of an address.
func (t table) find(address string) entry {
	joined := entry{address: address}
	for _, line := range t.Lines {
		if e := parseEntry(line); e.address == address {
			joined.names, joined.comment = append(joined.names, e.names...), cmp.Or(e.comment, joined.comment)
		}
	}
	return joined
}

func (t table) addressesOf(name string) (addresses []string) {
	for _, line := range t.Lines {
		if e := parseEntry(line); slices.Contains(e.names, name) && !slices.Contains(addresses, e.address) {
			addresses = append(addresses, e.address)
		}
	}
	return addresses
}

// has takes several names in one string too.
func (t table) has(address, names string) bool {
	known := t.find(address).names
	return !slices.ContainsFunc(strings.Fields(names), func(name string) bool { return !slices.Contains(known, name) })
}

// amend changes the last line of an address, or a new one.
func (t table) amend(address string, change func(*entry)) error {
	at, e := len(t.Lines), entry{address: address}
	for i, line := range t.Lines {
		if found := parseEntry(line); found.address == address {
			at, e = i, found
		}
	}
	change(&e)
	t.Lines = slices.Replace(t.Lines, at, min(at+1, len(t.Lines)), e.String())
	return e.check()
}

func (t table) add(address, name string) error {
	if t.has(address, name) {
		return nil
	}
	return t.amend(address, func(e *entry) { e.names = append(e.names, name) })
}

func (t table) setComment(address, comment string) error {
	return t.amend(address, func(e *entry) { e.comment = comment })
}

func (t table) remove(address, names string) {
	var lines []string
	for _, line := range t.Lines {
		e := parseEntry(line)
		count := len(e.names)
		e.names = slices.DeleteFunc(e.names, func(name string) bool { return slices.Contains(strings.Fields(names), name) })
		if e.address != address || len(e.names) == count {
			lines = append(lines, line)
		} else if len(e.names) > 0 {
			lines = append(lines, e.String())
		}
	}
	t.Lines = lines
}

func (t table) replace(e entry) error {
	matches := func(line string) bool { return parseEntry(line).address == e.address }
	if len(e.names) == 0 {
		t.Remove(matches)
		return nil
	}
	t.Set(e.String(), matches)
	return e.check()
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
