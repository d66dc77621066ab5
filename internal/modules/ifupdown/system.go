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
	if isSuse(env) {
		_, err := env.Act(ctx, w, "service.reload", module.Positional("network"))
		return tool.Done(err)
	}
	service := "networking"
	if release, _ := value.ToInt(env.Grains.Get("osmajorrelease")); isRedHat(env) && release >= 8 {
		service = "NetworkManager"
	} else if isRedHat(env) {
		service = "network"
	}
	_, err := env.Act(ctx, w, "service.restart", module.Positional(service))
	return tool.Done(err)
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
	if usesIfcfg(env) {
		text, err := env.Host.ReadText(globalPath(env))
		return tool.Lines(text), err
	}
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
	globalArgs
}

// edit changes the machine's files in memory, and returns them with the difference.
func (a *systemArgs) edit(env *module.Env) (files []*sysfile.File, change string, err error) {
	if usesIfcfg(env) {
		file, err := sysfile.Read(env.Host, globalPath(env))
		if err != nil {
			return nil, "", err
		}
		old := slices.Clone(file.Lines)
		if isSuse(env) {
			err = a.fillSuseGlobal(file)
		} else {
			err = a.fillGlobal(file)
		}
		return []*sysfile.File{file}, difference(old, file.Lines), err
	}
	search := strings.Join(a.Search, " ")
	m, err := readMachine(env.Host)
	if err = cmp.Or(err, sysfile.OneLine("a domain", a.Hostname, search)); err != nil {
		return nil, "", err
	}
	old := m.summary()
	if a.Enabled != nil {
		m.defaults.SetVariable("CONFIGURE_INTERFACES", yesOrNo(bool(*a.Enabled)))
	}
	short, domain, _ := strings.Cut(a.Hostname, ".")
	if a.Hostname != "" && m.name() != short && m.name() != a.Hostname {
		m.hostname.Lines = []string{short}
	}
	m.setResolver("domain", domain)
	m.setResolver("search", search)
	return []*sysfile.File{m.defaults, m.hostname, m.resolver}, difference(old, m.summary()), nil
}

func planSystem(_ context.Context, env *module.Env, a systemArgs) (module.Plan, error) {
	files, change, err := a.edit(env)
	plan := module.Plan{Pending: "Global network settings are set to be updated:\n" + change, Comment: "Global network settings are up to date."}
	if err != nil || change == "" {
		return plan, err
	}
	if usesIfcfg(env) && !files[0].Exists {
		plan.Pending = "Global network settings are set to be added."
		change = "Added global network settings."
	}
	plan.Add("network_settings", change, func(_ context.Context, w *host.Writer) (err error) {
		for _, file := range files {
			err = errors.Join(err, file.Save(w))
		}
		return err
	})
	plan.Do(func(ctx context.Context, w *host.Writer, _ *module.Outcome) (err error) {
		if isSuse(env) {
			err = w.Do(ctx, host.Cmd("netconfig", "update", "-f"))
		}
		if err == nil && a.Now && a.Hostname != "" {
			_, err = env.Act(ctx, w, "network.mod_hostname", module.Positional(a.Hostname))
		}
		return err
	})
	plan.Do(tool.Silently(tool.Calls(env, apply, a.applyArgs)))
	return plan, nil
}
