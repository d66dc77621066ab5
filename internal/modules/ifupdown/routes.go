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

// route is an item of routes.
type route struct{ label, address, netmask, gateway, metric, device string }

// destination is the route's network, as a word for a shell.
func (r route) destination() string {
	if r.netmask == "" {
		return shell.Quote(r.address)
	}
	return shell.Quote(r.address) + "/" + shell.Quote(r.netmask)
}

// clause is a keyword of ip-route(8) with its value, or nothing if that is empty.
func clause(keyword, text string) string {
	if text == "" {
		return ""
	}
	return keyword + shell.Quote(text)
}

// lines gives each route its line, after its label. spell returns "" for a route that is of no use in this file.
func (a routesArgs) lines(spell func(route) string) (lines []string, err error) {
	for _, item := range a.Routes {
		given, _ := item.(*value.Dict)
		r := route{
			label: given.Text("name"), address: given.Text("ipaddr"), netmask: given.Text("netmask"),
			gateway: given.Text("gateway"), metric: given.Text("metric"), device: given.Text("dev"),
		}
		if r.address == "" {
			return nil, errors.New("each route must be a mapping with ipaddr")
		}
		line := spell(r)
		if line == "" {
			continue
		}
		if r.label != "" {
			lines = append(lines, "# "+r.label)
		}
		lines = append(lines, line)
	}
	return lines, sysfile.OneLine("a route", lines...)
}

// script returns Debian's script that adds the routes, or deletes them.
func (a routesArgs) script(verb string) ([]string, error) {
	lines, err := a.lines(func(r route) string {
		return "ip route " + verb + " " + r.destination() + " " + clause("via ", r.gateway) + clause(" dev ", a.Name) + clause(" metric ", r.metric)
	})
	return append([]string{"#!/bin/sh", "# " + verb, `test "${IFACE}" = "` + a.Name + `" || exit 0`}, lines...), err
}

// redHatLines returns Red Hat's file of the IPv6 routes, or that of the others.
func (a routesArgs) redHatLines(ipv6 bool) ([]string, error) {
	return a.lines(func(r route) string {
		if strings.Contains(r.address, ":") != ipv6 {
			return ""
		}
		return r.destination() + cmp.Or(clause(" via ", r.gateway), clause(" dev ", a.Name)) + clause(" metric ", r.metric)
	})
}

// contents returns what the two files of the routes should hold.
func (a routesArgs) contents(env *module.Env) (contents [2][]string, err error) {
	var secondErr error
	switch {
	case isSuse(env):
		contents[0], err = a.lines(a.suseRoute)
	case isRedHat(env):
		contents[0], err = a.redHatLines(false)
		contents[1], secondErr = a.redHatLines(true)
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
