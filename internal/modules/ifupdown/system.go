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
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

type applyArgs struct {
	module.Lenient
	Later bool `arg:"require_reboot" doc:"Do not restart the network."`
}

func apply(ctx context.Context, env *module.Env, w *host.Writer, a applyArgs) (bool, error) {
	if a.Later {
		return true, nil
	}
	_, err := env.Act(ctx, w, "service.restart", module.Positional("networking"))
	return sysfile.Done(err)
}

// routeScripts reads the scripts that add an interface's routes and delete them.
func routeScripts(h *host.Reader, name string) (up, down *sysfile.File, err error) {
	script := "/route-" + strings.ReplaceAll(name, ".", "_") // run-parts passes over a name with a dot.
	up, upErr := sysfile.Read(h, "/etc/network/if-up.d"+script)
	down, downErr := sysfile.Read(h, "/etc/network/if-down.d"+script)
	return up, down, cmp.Or(checkName(name), upErr, downErr)
}

func getRoutes(_ context.Context, env *module.Env, a nameArg) ([]string, error) {
	up, down, err := routeScripts(env.Host, a.Name)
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

func (a routesArgs) script(verb string) ([]string, error) {
	lines := []string{"#!/bin/sh", "# " + verb, `test "${IFACE}" = "` + a.Name + `" || exit 0`}
	for _, item := range a.Routes {
		route, _ := item.(*value.Dict)
		if route.Text("ipaddr") == "" {
			return nil, errors.New("each route must be a mapping with ipaddr")
		}
		if label := route.Text("name"); label != "" {
			lines = append(lines, "# "+label)
		}
		part := func(prefix, key string) string {
			if route.Text(key) == "" {
				return ""
			}
			return prefix + shell.Quote(route.Text(key))
		}
		lines = append(lines, "ip route "+verb+part(" ", "ipaddr")+part("/", "netmask")+" "+part("via ", "gateway")+" dev "+shell.Quote(a.Name)+part(" metric ", "metric"))
	}
	return lines, sysfile.OneLine("a route", lines...)
}

func planRoutes(_ context.Context, env *module.Env, a routesArgs) (module.Plan, error) {
	up, down, readErr := routeScripts(env.Host, a.Name)
	adding, err := a.script("add")
	deleting, _ := a.script("del") // It would fail alike.
	if err = cmp.Or(readErr, err); err != nil {
		return module.Plan{}, err
	}
	subject, old := "Interface "+a.Name+" routes", slices.Concat(up.Lines, down.Lines)
	change := difference(old, slices.Concat(adding, deleting))
	plan := module.Plan{Pending: subject + " are set to be updated:\n" + change, Comment: subject + " updated."}
	switch {
	case change == "":
		return module.Plan{Comment: subject + " are up to date."}, nil
	case len(old) == 0:
		plan.Pending, plan.Comment, change = subject+" are set to be added.", subject+" added.", "Added interface "+a.Name+" routes."
	}
	plan.Add("network_routes", change, func(_ context.Context, w *host.Writer) error {
		mode := host.Mode(0o755)
		write := func(path string, lines []string) error {
			return w.WriteText(path, strings.Join(withEndings(lines), ""), host.Attributes{Mode: &mode})
		}
		return errors.Join(write(up.Path, adding), write(down.Path, deleting))
	})
	plan.Do(a.step(env))
	return plan, nil
}

func (a applyArgs) step(env *module.Env) module.Step {
	return func(ctx context.Context, w *host.Writer, _ *module.Outcome) error {
		return sysfile.Calls(env, apply, a)(ctx, w)
	}
}

// machine is the files that hold the machine's own network settings.
type machine struct{ defaults, hostname, resolver *sysfile.File }

func readMachine(h *host.Reader) (machine, error) {
	defaults, defaultsErr := sysfile.Read(h, "/etc/default/networking")
	hostname, hostnameErr := sysfile.Read(h, "/etc/hostname")
	resolver, resolverErr := sysfile.Read(h, "/etc/resolv.conf")
	return machine{defaults, hostname, resolver}, cmp.Or(defaultsErr, hostnameErr, resolverErr)
}

func (m machine) name() string { return strings.TrimSpace(strings.Join(m.hostname.Lines, "")) }

func (m machine) summary() []string {
	starts, _ := m.defaults.Variable("CONFIGURE_INTERFACES")
	short, _, _ := strings.Cut(m.name(), ".")
	lines := []string{"NETWORKING=" + cmp.Or(starts, "yes"), "HOSTNAME=" + short}
	for _, keyword := range []string{"domain", "search"} {
		for _, line := range m.resolver.Lines {
			if words := sysfile.Words(line); len(words) > 1 && words[0] == keyword {
				lines = append(lines, strings.ToUpper(keyword)+"="+strings.Join(words[1:], " "))
			}
		}
	}
	return lines
}

func (m machine) setResolver(keyword, text string) {
	if text != "" {
		m.resolver.Set(keyword+" "+text, func(line string) bool { return slices.Index(sysfile.Words(line), keyword) == 0 })
	}
}

func getSettings(_ context.Context, env *module.Env, _ module.NoArgs) ([]string, error) {
	m, err := readMachine(env.Host)
	if err != nil {
		return nil, err
	}
	return withEndings(m.summary()), nil
}

type systemArgs struct {
	Name     string         `arg:"name,required" doc:"A label."`
	Enabled  *module.Switch `arg:"enabled" doc:"Whether the interfaces are configured at boot."`
	Hostname string         `arg:"hostname" doc:"The machine's name. Its domain goes to the resolver."`
	Search   []string       `arg:"search" doc:"The domains to search."`
	Now      bool           `arg:"apply_hostname" doc:"Take the name now, and not only at the next boot."`
	applyArgs
}

func planSystem(_ context.Context, env *module.Env, a systemArgs) (module.Plan, error) {
	search := strings.Join(a.Search, " ")
	m, err := readMachine(env.Host)
	if err = cmp.Or(err, sysfile.OneLine("a domain", a.Hostname, search)); err != nil {
		return module.Plan{}, err
	}
	old := m.summary()
	if a.Enabled != nil {
		m.defaults.SetVariable("CONFIGURE_INTERFACES", map[module.Switch]string{true: "yes", false: "no"}[*a.Enabled])
	}
	short, domain, _ := strings.Cut(a.Hostname, ".")
	renamed := a.Hostname != "" && m.name() != short && m.name() != a.Hostname
	if renamed {
		m.hostname.Lines = []string{short}
	}
	m.setResolver("domain", domain)
	m.setResolver("search", search)
	change := difference(old, m.summary())
	plan := module.Plan{Pending: "Global network settings are set to be updated:\n" + change, Comment: "Global network settings are up to date."}
	if change == "" {
		return plan, nil
	}
	plan.Add("network_settings", change, func(ctx context.Context, w *host.Writer) error {
		if err := errors.Join(m.defaults.Save(w), m.hostname.Save(w), m.resolver.Save(w)); err != nil || !renamed || !a.Now {
			return err
		}
		_, err := env.Act(ctx, w, "network.mod_hostname", module.Positional(a.Hostname))
		return err
	})
	plan.Do(a.step(env))
	return plan, nil
}
