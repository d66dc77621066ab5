package firewalld

import (
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type zoneArg struct {
	Zone string `arg:"zone" doc:"The zone. Without it, the default one."`
}

type permanentArg struct {
	Permanent bool `arg:"permanent" default:"true" doc:"Work on the permanent configuration, not the one in force."`
}

type zoneArgs struct {
	zoneArg
	permanentArg
}

func (a zoneArgs) words(option string) []string {
	words := []string{program}
	if a.Zone != "" {
		words = append(words, "--zone="+a.Zone)
	}
	words = append(words, option)
	if a.Permanent {
		words = append(words, "--permanent")
	}
	return words
}

func setDefaultZone(ctx context.Context, _ *module.Env, w *host.Writer, a zoneArg) (string, error) {
	return tool.Tell(ctx, w, program, "--set-default-zone="+a.Zone)
}

func catalogue(option string) query[permanentArg, []string] {
	return func(ctx context.Context, env *module.Env, a permanentArg) ([]string, error) {
		out, err := tool.Ask(ctx, env.Host, zoneArgs{permanentArg: a}.words(option)...)
		return strings.Fields(out), err
	}
}

func parseZones(text string) *value.Dict {
	zones := value.NewDict()
	zone := value.NewDict()
	key := ""
	for _, line := range tool.Lines(text) {
		name, setting, _ := strings.Cut(strings.TrimSpace(line), ":")
		switch {
		case name == "":
		case line[0] == '\t':
			zone.Set(key, value.Of(append(slices.DeleteFunc(value.Strings(zone.Get(key)), func(item string) bool { return item == "" }), line[1:])))
		case line[0] == ' ':
			key = name
			zone.Set(key, value.Of([]string{strings.TrimSpace(setting)}))
		default:
			zone = zones.Child(name)
		}
	}
	return zones
}

func describeZones(ctx context.Context, env *module.Env, a permanentArg) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, zoneArgs{permanentArg: a}.words("--list-all-zones")...)
	return parseZones(out), err
}

func describeZone(ctx context.Context, env *module.Env, a zoneArgs) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, a.words("--list-all")...)
	return parseZones(out), err
}

type definitionArgs struct {
	Name   string `arg:"name,required,alias=zone" doc:"Its name."`
	Reload bool   `arg:"restart" default:"true" doc:"Reload, so that the change is in force."`
}

func definer(option string) action[definitionArgs] {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a definitionArgs) (string, error) {
		if said, err := tool.Tell(ctx, w, program, option+a.Name, "--permanent"); err != nil || !a.Reload {
			return said, err
		}
		return tool.Tell(ctx, w, program, "--reload")
	}
}

func lister(noun string) query[zoneArgs, []string] {
	return func(ctx context.Context, env *module.Env, a zoneArgs) ([]string, error) {
		out, err := tool.Ask(ctx, env.Host, a.words("--list-"+noun+"s")...)
		if noun == "rich-rule" {
			return tool.Lines(out), err
		}
		return strings.Fields(out), err
	}
}

type itemArg struct {
	Item string `arg:"item,required,alias=port,alias=icmp,alias=interface,alias=source,alias=rule,alias=protocol" doc:"What to add or remove."`
}

type masqueradeArg struct {
	Masquerade bool `arg:"force_masquerade" doc:"Have the zone masquerade too."`
}

type itemArgs struct {
	zoneArg
	itemArg
	permanentArg
	masqueradeArg
}

func editor(option string) action[itemArgs] {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a itemArgs) (string, error) {
		zone := zoneArgs{a.zoneArg, a.permanentArg}
		if a.Masquerade {
			if _, err := tool.Tell(ctx, w, zone.words("--add-masquerade")...); err != nil {
				return "", err
			}
		}
		return tool.Tell(ctx, w, zone.words(option+a.Item)...)
	}
}

type serviceArg struct {
	Service string `arg:"service,required" doc:"The service."`
}

type zoneServiceArgs struct {
	serviceArg
	zoneArgs
}

func serviceEditor(option string) action[zoneServiceArgs] {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a zoneServiceArgs) (string, error) {
		return tool.Tell(ctx, w, a.zoneArgs.words(option+a.Service)...)
	}
}

func switcher(option string) action[zoneArgs] {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a zoneArgs) (string, error) {
		return tool.Tell(ctx, w, a.words(option)...)
	}
}

func masquerades(ctx context.Context, env *module.Env, a zoneArgs) (bool, error) {
	result, err := env.Host.Probe(ctx, host.Cmd(a.words("--query-masquerade")...))
	if result.Code > 1 {
		err = result.Err()
	}
	return strings.TrimSpace(result.Stdout) == "yes", err
}
