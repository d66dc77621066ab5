package hosts

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/value"
)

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
