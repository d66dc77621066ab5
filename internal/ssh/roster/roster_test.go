package roster

import (
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/value"
)

// selected writes files into a home folder, and describes what the query finds there.
func selected(t *testing.T, files map[string]string, query Query) string {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	cfg, _, err := config.LoadMaster(dir, value.DictOf("root_dir", dir))
	if err != nil {
		t.Fatal(err)
	}
	env, err := node.NewEnv(t.Context(), cfg, slog.New(slog.DiscardHandler), node.Options{SkipGrains: true})
	if err != nil {
		t.Fatal(err)
	}
	entries, err := Select(t.Context(), env, query)
	if err != nil {
		return strings.ReplaceAll(err.Error(), dir, "")
	}
	var lines []string
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		lines = append(lines, id+" "+value.Repr(entries[id]))
	}
	return strings.Join(lines, "\n")
}

func TestRosters(t *testing.T) {
	type files = map[string]string
	const ini = "\ufeffsolo:2200\r\n[web] # the front\r\nweb[08:09] ansible_user=ann ansible_password='00 #7' # two\r\n[site:children]\r\nweb\r\n" +
		"[site:vars]\r\nansible_port=23\r\nansible_user=bob\r\n[web:vars]\r\nansible_port=24"
	t.Setenv("ROSTER_TEST_USER", "ann")
	for name, c := range map[string]struct {
		files                 files
		rosters, kind, target string
		want                  string
	}{
		"defaults and sdb": {
			files{"master": "roster_defaults: {port: 23}\nenv: {driver: env}", "roster": "7: seven\r\nb: {port: 24, user: 'sdb://env/ROSTER_TEST_USER'}"},
			"", "glob", "*", "7 {'port': 23, 'host': 'seven'}\nb {'port': 24, 'user': 'ann'}",
		},
		"node group": {files{"master": "ssh_list_nodegroups: {g: 'a,c'}", "roster": "a: x\nb: y"}, "", "nodegroup", "g", "a {'host': 'x'}"},
		"a grain":    {files{"roster": "a: x"}, "", "grain", "os:x", "cannot match by grain"},
		"a list":     {files{"roster": "- a"}, "", "glob", "*", "/roster must map ids to hosts"},
		"unknown":    {nil, "terraform", "glob", "*", "does not support the roster 'terraform'"},
		"ssh's configuration": {
			files{".ssh/config": "Include more/*\nHost a *.b !c # d\n  Port 23", ".ssh/more/x": "host=e\r\n"}, "sshconfig", "glob", "*", "a {'host': 'a'}\ne {'host': 'e'}",
		},
		"an include of itself": {files{".ssh/config": "Include config"}, "sshconfig", "glob", "*", "nested more than 16"},
		"INI group": {
			files{"roster": ini, "host_vars/web09.yml": "site: x"}, "ansible", "nodegroup", "site",
			"web08 {'host': 'web08', 'port': 24, 'user': 'ann', 'passwd': '00 #7'}\nweb09 {'host': 'web09', 'port': 24, 'user': 'ann', 'passwd': '00 #7', 'minion_opts': {'site': 'x'}}",
		},
		"INI host": {files{"roster": ini}, "ansible", "glob", "s*", "solo {'host': 'solo', 'port': 2200}"},
		"YAML": {
			files{"roster": "all:\n  vars: {ansible_become: yes}\n  children:\n    db:\n      hosts:\n        'db[a:b]': {ansible_host: x}"},
			"ansible", "nodegroup", "all", "dba {'host': 'x', 'sudo': True}\ndbb {'host': 'x', 'sudo': True}",
		},
		"script": {
			files{"roster": "#!/bin/sh\necho '{\"db\": [\"a\"], \"_meta\": {\"hostvars\": {\"a\": {\"ansible_ssh_port\": 23}}}}'"},
			"ansible", "nodegroup", "db", "a {'host': 'a', 'port': 23}",
		},
		"a loop of groups": {files{"roster": "[a:children]\nb\n[b:children]\na"}, "ansible", "glob", "*", "among its own children"},
		"a vast range":     {files{"roster": "h[0:999][0:999]"}, "ansible", "glob", "*", "limit of 100000 hosts"},
		"a vast network":   {nil, "scan", "glob", "127.0.0.0/8", "limit of 65536 addresses"},
	} {
		t.Run(name, func(t *testing.T) {
			got := selected(t, c.files, Query{Rosters: c.rosters, Kind: c.kind, Target: value.Str(c.target)})
			if isError := !strings.Contains(c.want, "{"); got != c.want && (!isError || !strings.Contains(got, c.want)) {
				t.Errorf("got:\n%s\nwant:\n%s", got, c.want)
			}
		})
	}
}

func TestAnErrorQuotesNoPassword(t *testing.T) {
	got := selected(t, map[string]string{"roster": "a:\n  passwd: s3cret: x"}, Query{Kind: "glob", Target: value.Str("*")})
	if strings.Contains(got, "s3cret") || !strings.Contains(got, "/roster:2") {
		t.Error(got)
	}
}

func TestNetworksLeaveOutTheirEnds(t *testing.T) {
	got, err := expandNetworks([]string{"192.0.2.5/30", "192.0.2.8/31", "2001:db8::1"})
	if want := "[192.0.2.5 192.0.2.6 192.0.2.8 192.0.2.9 2001:db8::1]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAnyINIIsReadOrRefusedByLine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"[", "]", ":", "a", "1", "=", " ", "\n", "#", "'", "vars", "children", "\\", "-"}
	for range 20_000 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		inv := hostList{hosts: map[string]*value.Dict{}, groups: map[string]*group{}}
		if err := inv.readINI("hosts", text.String()); err != nil && !strings.HasPrefix(err.Error(), "hosts:") {
			t.Fatalf("%q: %v", text.String(), err)
		}
	}
}
