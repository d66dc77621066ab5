package roster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

// hostList is an Ansible inventory, whatever its format.
type hostList struct {
	hosts  map[string]*value.Dict // their own variables
	groups map[string]*group
}

type group struct {
	hosts     map[string]bool
	children  []string
	variables *value.Dict
}

func (inv hostList) group(name string) *group {
	if inv.groups[name] == nil {
		inv.groups[name] = &group{hosts: map[string]bool{}, variables: value.NewDict()}
	}
	return inv.groups[name]
}

func (inv hostList) addHost(groupName, name string, variables *value.Dict) {
	if inv.hosts[name] == nil {
		inv.hosts[name] = value.NewDict()
	}
	inv.hosts[name].Update(variables)
	inv.group(groupName).hosts[name], inv.group("all").hosts[name] = true, true
}

// ansible reads an inventory. A node group is one of its groups.
func ansible(ctx context.Context, env *module.Env, query Query) (Entries, error) {
	path, err := filepath.Abs(File(env.Config))
	if err != nil {
		return nil, err
	}
	inv := hostList{hosts: map[string]*value.Dict{}, groups: map[string]*group{}}
	if err := inv.read(ctx, path); err != nil {
		return nil, err
	}
	if err := inv.readVariableFolders(filepath.Dir(path)); err != nil {
		return nil, err
	}
	members, order, err := inv.flatten()
	if err != nil {
		return nil, err
	}
	entries := Entries{}
	for name, own := range inv.hosts {
		if query.Kind == "nodegroup" && !members[value.Text(query.Target)][name] {
			continue
		}
		variables := value.NewDict()
		for _, groupName := range order {
			if members[groupName][name] {
				variables.Update(inv.groups[groupName].variables)
			}
		}
		variables.Update(own)
		entries[name] = ansibleEntry(name, variables)
	}
	if query.Kind == "nodegroup" {
		return entries, nil
	}
	return entries.matching(env, query)
}

// ansibleEntry turns the variables about connecting into roster keys. The rest become the minion's settings.
func ansibleEntry(name string, variables *value.Dict) *value.Dict {
	entry := value.DictOf("host", name)
	for _, pair := range [][2]string{
		{"ssh_host", "host"}, {"host", "host"}, {"ssh_port", "port"}, {"port", "port"}, {"ssh_user", "user"}, {"user", "user"},
		{"ssh_pass", "passwd"}, {"password", "passwd"}, {"ssh_private_key_file", "priv"}, {"private_key_file", "priv"},
		{"sudo_pass", "sudo_passwd"}, {"become_pass", "sudo_passwd"}, {"become_password", "sudo_passwd"}, {"become_user", "sudo_user"},
	} {
		if setting := variables.Delete("ansible_" + pair[0]); setting != nil {
			entry.Set(pair[1], setting)
		}
	}
	if become := variables.Delete("ansible_become"); become != nil {
		entry.Set("sudo", value.Bool(module.IsOn(become)))
	} else if entry.Has("sudo_passwd") {
		entry.Set("sudo", value.True)
	}
	if variables.Len() > 0 {
		entry.Set("minion_opts", variables)
	}
	return entry
}

// flatten returns each group's hosts, with those of its children, and the groups with parents first.
func (inv hostList) flatten() (members map[string]map[string]bool, order []string, err error) {
	members = map[string]map[string]bool{}
	depths := map[string]int{"all": -1}
	var visit func(name string, depth int) error
	visit = func(name string, depth int) error {
		if depth > len(inv.groups) {
			return fmt.Errorf("the group '%s' is among its own children", name)
		}
		if members[name] != nil && depth <= depths[name] {
			return nil
		}
		members[name] = maps.Clone(inv.group(name).hosts)
		depths[name] = depth
		for _, child := range inv.groups[name].children {
			if err := visit(child, depth+1); err != nil {
				return err
			}
			maps.Copy(members[name], members[child])
		}
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(inv.groups)) {
		depth := 1
		if name == "all" {
			depth = 0
		}
		if err := visit(name, depth); err != nil {
			return nil, nil, err
		}
	}
	return members, slices.SortedFunc(maps.Keys(members), func(a, b string) int { return cmp.Or(depths[a]-depths[b], strings.Compare(a, b)) }), nil
}

func (inv hostList) read(ctx context.Context, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath(path); err == nil && strings.HasPrefix(string(text), "#!") {
		return inv.readListing(ctx, path, "--list")
	}
	groups, err := config.ReadFile(path)
	switch extension := filepath.Ext(path); {
	case err != nil && (extension == ".yml" || extension == ".yaml" || extension == ".json"):
		return err
	case err != nil:
		return inv.readINI(path, withoutBOM(text))
	case groups.Text("plugin") != "":
		return inv.readListing(ctx, "ansible-inventory", "--list", "--inventory", path)
	}
	return inv.readYAML(groups)
}

func (inv hostList) readYAML(groups *value.Dict) error {
	for name := range groups.Named() {
		written := groups.Dict(name)
		inv.group(name).variables.Update(written.Dict("vars"))
		for pattern := range written.Dict("hosts").Named() {
			if err := inv.addHosts(name, pattern, written.Dict("hosts").Dict(pattern)); err != nil {
				return err
			}
		}
		for child := range written.Dict("children").Named() {
			inv.group(name).children = append(inv.group(name).children, child)
		}
		if err := inv.readYAML(written.Dict("children")); err != nil {
			return err
		}
	}
	return nil
}

// readListing runs a dynamic inventory.
func (inv hostList) readListing(ctx context.Context, program string, arguments ...string) error {
	listing, err := runForJSON(ctx, program, arguments...)
	if err != nil {
		return err
	}
	meta, _ := listing.Delete("_meta").(*value.Dict)
	for name, hosts := range listing.Named() {
		if written, isDict := hosts.(*value.Dict); isDict {
			hosts = written.Get("hosts")
			inv.group(name).children = value.Strings(written.Get("children"))
			inv.group(name).variables.Update(written.Dict("vars"))
		}
		for _, host := range value.Strings(hosts) {
			inv.addHost(name, host, meta.Dict("hostvars").Dict(host))
		}
	}
	if meta != nil {
		return nil
	}
	for host := range inv.hosts { // an older script is asked about each
		if inv.hosts[host], err = runForJSON(ctx, program, "--host", host); err != nil {
			return err
		}
	}
	return nil
}

func runForJSON(ctx context.Context, program string, arguments ...string) (*value.Dict, error) {
	output, err := exec.CommandContext(ctx, program, arguments...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("%s: %w: %s", program, err, exit.Stderr)
	} else if err != nil {
		return nil, err
	}
	data, err := pyjson.LoadString(string(output))
	if mapping, ok := data.(*value.Dict); ok {
		return mapping, nil
	}
	return nil, errors.Join(fmt.Errorf("%s did not print a JSON object", program), err)
}

func (inv hostList) readVariableFolders(dir string) (err error) {
	for name, g := range inv.groups {
		err = errors.Join(err, readVariables(filepath.Join(dir, "group_vars", name), g.variables))
	}
	for name, variables := range inv.hosts {
		err = errors.Join(err, readVariables(filepath.Join(dir, "host_vars", name), variables))
	}
	return err
}

// readVariables reads STEM, STEM.yml and the like, or the files in the folder STEM.
func readVariables(stem string, into *value.Dict) error {
	paths := []string{stem, stem + ".yml", stem + ".yaml", stem + ".json"}
	inFolder, _ := os.ReadDir(stem) // usually it is none
	for _, entry := range inFolder {
		if !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(stem, entry.Name()))
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			variables, err := config.ReadFile(path)
			if err != nil {
				return err
			}
			into.Update(variables)
		}
	}
	return nil
}
