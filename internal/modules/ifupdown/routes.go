package ifupdown

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// routeScripts reads the scripts that add an interface's routes and delete them, or the files that list them.
func routeScripts(env *module.Env, name string) (up, down *sysfile.File, err error) {
	h := env.Host
	if isRedHat(env) {
		return routeFiles(h, name)
	}
	if isSuse(env) { // It has one file.
		up, err = sysfile.Read(h, suseRoutesPath(name))
		return up, &sysfile.File{}, cmp.Or(checkName(name), err)
	}
	script := "/route-" + strings.ReplaceAll(name, ".", "_") // run-parts passes over a name with a dot.
	up, upErr := sysfile.Read(h, "/etc/network/if-up.d"+script)
	down, downErr := sysfile.Read(h, "/etc/network/if-down.d"+script)
	return up, down, cmp.Or(checkName(name), upErr, downErr)
}

func getRoutes(_ context.Context, env *module.Env, a nameArg) ([]string, error) {
	up, down, err := routeScripts(env, a.Name)
	if err != nil {
		return nil, err
	}
	return withEndings(slices.Concat(up.Lines, down.Lines)), nil
}

type routesArgs struct {
	Name   string        `arg:"name,required" doc:"The interface."`
	Routes []value.Value `arg:"routes,required" doc:"The routes, each with name, ipaddr, netmask, gateway and metric."`
	applyArgs
}

// lines writes the routes that are of use, each after a prefix.
func (a routesArgs) lines(prefix string, ofUse func(address string) bool) (lines []string, err error) {
	for _, item := range a.Routes {
		route, _ := item.(*value.Dict)
		if route.Text("ipaddr") == "" {
			return nil, errors.New("each route must be a mapping with ipaddr")
		}
		if !ofUse(route.Text("ipaddr")) {
			continue
		}
		if label := route.Text("name"); label != "" {
			lines = append(lines, "# "+label)
		}
		part := func(before, key string) string {
			if route.Text(key) == "" {
				return ""
			}
			return before + shell.Quote(route.Text(key))
		}
		device := " " + part("via ", "gateway") + " dev " + shell.Quote(a.Name)
		if prefix == "" && route.Text("gateway") != "" {
			device = part(" via ", "gateway")
		} else if prefix == "" {
			device = " dev " + shell.Quote(a.Name)
		}
		lines = append(lines, part(prefix, "ipaddr")+part("/", "netmask")+device+part(" metric ", "metric"))
	}
	return lines, sysfile.OneLine("a route", lines...)
}

// script returns Debian's script that adds the routes, or deletes them.
func (a routesArgs) script(verb string) ([]string, error) {
	lines, err := a.lines("ip route "+verb+" ", func(string) bool { return true })
	return append([]string{"#!/bin/sh", "# " + verb, `test "${IFACE}" = "` + a.Name + `" || exit 0`}, lines...), err
}

// contents returns what the two files of the routes should hold.
func (a routesArgs) contents(env *module.Env) (contents [2][]string, err error) {
	var secondErr error
	switch {
	case isSuse(env):
		contents[0], err = a.suseLines()
	case isRedHat(env):
		contents[0], err = a.lines("", func(address string) bool { return !strings.Contains(address, ":") })
		contents[1], secondErr = a.lines("", func(address string) bool { return strings.Contains(address, ":") })
	default:
		contents[0], err = a.script("add")
		contents[1], secondErr = a.script("del")
	}
	return contents, cmp.Or(err, secondErr)
}

func planRoutes(_ context.Context, env *module.Env, a routesArgs) (module.Plan, error) {
	first, second, readErr := routeScripts(env, a.Name)
	contents, err := a.contents(env)
	if err = cmp.Or(readErr, err); err != nil {
		return module.Plan{}, err
	}
	subject := "Interface " + a.Name + " routes"
	old := slices.DeleteFunc(slices.Concat(first.Lines, second.Lines), func(line string) bool { return line == "" })
	change := difference(old, slices.Concat(contents[:]...))
	plan := module.Plan{Pending: subject + " are set to be updated:\n" + change, Comment: subject + " updated."}
	switch {
	case change == "":
		return module.Plan{Comment: subject + " are up to date."}, nil
	case len(old) == 0:
		plan.Pending = subject + " are set to be added."
		plan.Comment = subject + " added."
		change = "Added interface " + a.Name + " routes."
	}
	plan.Add("network_routes", change, func(_ context.Context, w *host.Writer) error {
		mode := host.Mode(0o755)
		if usesIfcfg(env) {
			mode = 0o644
		}
		write := func(path string, lines []string) error {
			if path == "" {
				return nil
			}
			return w.WriteText(path, strings.Join(withEndings(lines), ""), host.Attributes{Mode: &mode})
		}
		return errors.Join(write(first.Path, contents[0]), write(second.Path, contents[1]))
	})
	plan.Do(tool.Silently(tool.Calls(env, apply, a.applyArgs)))
	return plan, nil
}
