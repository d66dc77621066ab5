package firewalld

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// set is one of the lists of a zone or service, as a state wants it.
type set struct {
	key, noun string // in the changes, and in the tool's options
	want      []string
	prune     bool
}

// lacking returns the items that the others do not have. firewalld puts its own quotes into rich rules.
func lacking(items, others []string) []string {
	plain := func(text string) string {
		return strings.Join(strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(text)), " ")
	}
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return plain(item) == plain(other) })
	})
}

// reconcile adds the step that turns have into what is wanted. words completes an option to a command.
func (s set) reconcile(plan *module.Plan, have []string, words func(string) []string) {
	missing := lacking(s.want, have)
	var options []string
	for _, item := range missing {
		options = append(options, "--add-"+s.noun+"="+item)
	}
	result, describe := slices.Concat(have, missing), tool.Text
	if s.prune {
		for _, item := range lacking(have, s.want) {
			options = append(options, "--remove-"+s.noun+"="+item)
		}
		result = s.want
	}
	if s.key == "port_fwd" {
		describe = describeForward
	}
	if len(options) == 0 {
		return
	}
	plan.Add(s.key, oldAndNew(describeAll(have, describe), describeAll(result, describe)), func(ctx context.Context, w *host.Writer) error {
		for _, option := range options {
			if err := w.Do(ctx, host.Cmd(words(option)...)); err != nil {
				return err
			}
		}
		return nil
	})
}

func oldAndNew(before, after any) *value.Dict { return value.DictOf("old", before, "new", after) }

// finish words the plan, and has it reload if it changes anything.
func finish(plan module.Plan, name string) module.Plan {
	if len(plan.Steps) == 0 {
		return module.Unchanged("'%s' is already in the desired state.", name)
	}
	plan.Pending = "Configuration for '" + name + "' will change."
	plan.Comment = "'" + name + "' was configured."
	plan.Do(tool.Silently(tool.Runs(program, "--reload")))
	return plan
}

type zoneStateArgs struct {
	Name            string   `arg:"name,required" doc:"The zone."`
	Blocked         []string `arg:"block_icmp" doc:"ICMP types to block."`
	PruneBlocked    bool     `arg:"prune_block_icmp" doc:"Block no others."`
	Default         bool     `arg:"default" doc:"Make it the default zone."`
	Masquerade      *bool    `arg:"masquerade" doc:"Whether it masquerades. If not given, that is left alone."`
	Ports           []string `arg:"ports" doc:"Open ports, such as 22/tcp."`
	PrunePorts      bool     `arg:"prune_ports" doc:"Close the others."`
	Forwards        []string `arg:"port_fwd" doc:"Forwarded ports, each as from:to:protocol[:address]."`
	PruneForwards   bool     `arg:"prune_port_fwd" doc:"Forward no others."`
	Services        []string `arg:"services" doc:"Open services."`
	PruneServices   bool     `arg:"prune_services" doc:"Close the others."`
	Interfaces      []string `arg:"interfaces" doc:"Its interfaces."`
	PruneInterfaces bool     `arg:"prune_interfaces" doc:"Take the others out."`
	Sources         []string `arg:"sources" doc:"Its source addresses."`
	PruneSources    bool     `arg:"prune_sources" doc:"Take the others out."`
	Rules           []string `arg:"rich_rules" doc:"Its rich rules."`
	PruneRules      bool     `arg:"prune_rich_rules" doc:"Remove the others."`
}

func (a zoneStateArgs) zone() zoneArgs { return zoneArgs{zoneArg{a.Name}, permanentArg{true}} }

func (a zoneStateArgs) sets() ([]set, error) {
	var forwards []string
	for _, text := range a.Forwards {
		parts := append(strings.SplitN(text, ":", 4), "")
		if len(parts) < 4 {
			return nil, fmt.Errorf("the forwarding '%s' is not from:to:protocol[:address]", text)
		}
		forwards = append(forwards, forwardText(parts[0], parts[1], parts[2], parts[3]))
	}
	return slices.DeleteFunc([]set{
		{"icmp_types", "icmp-block", a.Blocked, a.PruneBlocked}, {"ports", "port", a.Ports, a.PrunePorts},
		{"port_fwd", "forward-port", forwards, a.PruneForwards}, {"services", "service", a.Services, a.PruneServices},
		{"interfaces", "interface", a.Interfaces, a.PruneInterfaces}, {"sources", "source", a.Sources, a.PruneSources},
		{"rich_rules", "rich-rule", a.Rules, a.PruneRules},
	}, func(s set) bool { return len(s.want) == 0 && !s.prune }), nil
}

func planZone(ctx context.Context, env *module.Env, a zoneStateArgs) (plan module.Plan, err error) {
	zone := a.zone()
	sets, err := a.sets()
	zones, listErr := catalogue("--get-zones")(ctx, env, zone.permanentArg)
	exists := slices.Contains(zones, a.Name)
	err = cmp.Or(err, listErr)
	if !exists {
		plan.Add(a.Name, oldAndNew(zones, a.Name), tool.Calls(env, definer("--new-zone="), definitionArgs{a.Name, true}))
	}
	for _, s := range sets {
		var have []string
		if exists && err == nil {
			have, err = lister(s.noun)(ctx, env, zone)
		}
		s.reconcile(&plan, have, zone.words)
	}
	if err == nil {
		err = a.planMasquerade(ctx, env, &plan, exists)
	}
	if err == nil {
		err = a.planDefault(ctx, env, &plan)
	}
	return finish(plan, a.Name), err
}

func (a zoneStateArgs) planMasquerade(ctx context.Context, env *module.Env, plan *module.Plan, exists bool) (err error) {
	if a.Masquerade == nil {
		return nil
	}
	isOn := false
	if exists {
		isOn, err = masquerades(ctx, env, a.zone())
	}
	switch {
	case isOn == *a.Masquerade:
	case isOn:
		plan.Add("masquerade", oldAndNew(true, "Masquerading successfully disabled."), tool.Runs(a.zone().words("--remove-masquerade")...))
	default:
		plan.Add("masquerade", oldAndNew(false, "Masquerading successfully set."), tool.Runs(a.zone().words("--add-masquerade")...))
	}
	return err
}

func (a zoneStateArgs) planDefault(ctx context.Context, env *module.Env, plan *module.Plan) error {
	if !a.Default {
		return nil
	}
	current, err := tool.Ask(ctx, env.Host, program, "--get-default-zone")
	if current != a.Name {
		plan.Add("default", oldAndNew(current, a.Name), tool.Calls(env, setDefaultZone, zoneArg{a.Name}))
	}
	return err
}

type serviceStateArgs struct {
	Name      string   `arg:"name,required" doc:"The service."`
	Ports     []string `arg:"ports" doc:"Its ports, such as 8080/tcp."`
	Protocols []string `arg:"protocols" doc:"Its protocols, such as igmp."`
}

func planService(ctx context.Context, env *module.Env, a serviceStateArgs) (plan module.Plan, err error) {
	service := serviceArg{a.Name}
	services, err := catalogue("--get-services")(ctx, env, permanentArg{true})
	exists := slices.Contains(services, a.Name)
	if !exists {
		create := tool.Calls(env, definer("--new-service="), definitionArgs{Name: a.Name})
		if len(a.Ports)+len(a.Protocols) == 0 {
			plan.Add(a.Name, "created", create)
		} else {
			plan.Do(tool.Silently(create))
		}
	}
	for _, s := range []set{{"ports", "port", a.Ports, true}, {"protocols", "protocol", a.Protocols, true}} {
		var have []string
		if exists && err == nil {
			have, err = partLister("--get-"+s.key)(ctx, env, service)
		}
		s.reconcile(&plan, have, service.words)
	}
	return finish(plan, a.Name), err
}
