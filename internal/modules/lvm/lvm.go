// Package lvm holds the lvm.* functions and states, for Linux's logical volumes.
package lvm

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

// Module returns the lvm module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("lvm"),
		Functions: []*module.Function{
			module.Query("lvm.pvdisplay", "Describe physical volumes.", displayPhysical),
			module.Query("lvm.vgdisplay", "Describe volume groups.", displayGroups),
			module.Query("lvm.lvdisplay", "Describe logical volumes.", displayLogical),
			module.Query("lvm.version", "Return LVM's version.", version),
			module.Query("lvm.fullversion", "Return the versions of LVM, its library and its driver.", allVersions),
			module.Action("lvm.pvcreate", "Make devices physical volumes.", onDevices("pvcreate")),
			module.Action("lvm.pvremove", "Make devices physical volumes no more.", onDevices("pvremove")),
			module.Action("lvm.pvresize", "Fit physical volumes to their devices.", onDevices("pvresize")),
			module.Action("lvm.vgcreate", "Create a volume group.", createGroup),
			module.Action("lvm.vgextend", "Add physical volumes to a group.", extendGroup),
			module.Action("lvm.vgremove", "Remove a volume group.", removeGroup),
			module.Action("lvm.lvcreate", "Create a logical volume.", createLogical),
			module.Action("lvm.lvresize", "Resize a logical volume.", resizer("lvresize", "resized")),
			module.Action("lvm.lvextend", "Enlarge a logical volume.", resizer("lvextend", "extended")),
			module.Action("lvm.lvremove", "Remove a logical volume.", removeLogical),
		},
		States: []*module.State{
			module.DefineState("lvm.pv_present", "Keep a device a physical volume.", planPhysical),
			module.DefineState("lvm.vg_present", "Keep a volume group, with its devices.", planGroup),
			module.DefineState("lvm.lv_present", "Keep a logical volume, at its size.", planNamed),
			module.DefineState("lvm.pv_absent", "Keep a device from being a physical volume.", planNoPhysical),
			module.DefineState("lvm.vg_absent", "Keep a volume group away.", planNoGroup),
			module.DefineState("lvm.lv_absent", "Keep a logical volume away.", planNoLogical),
		},
	}
}

// The columns of each program's output with -c.
const (
	physicalColumns = "Physical Volume Device:Volume Group Name:Physical Volume Size (kB):Internal Physical Volume Number:" +
		"Physical Volume Status:Physical Volume (not) Allocatable:Current Logical Volumes Here:Physical Extent Size (kB):" +
		"Total Physical Extents:Free Physical Extents:Allocated Physical Extents"
	groupColumns = "Volume Group Name:Volume Group Access:Volume Group Status:Internal Volume Group Number:Maximum Logical Volumes:" +
		"Current Logical Volumes:Open Logical Volumes:Maximum Logical Volume Size:Maximum Physical Volumes:Current Physical Volumes:" +
		"Actual Physical Volumes:Volume Group Size (kB):Physical Extent Size (kB):Total Physical Extents:Allocated Physical Extents:" +
		"Free Physical Extents:UUID"
	logicalColumns = "Logical Volume Name:Volume Group Name:Logical Volume Access:Logical Volume Status:Internal Logical Volume Number:" +
		"Open Logical Volumes:Logical Volume Size:Current Logical Extents Associated:Allocated Logical Extents:Allocation Policy:" +
		"Read Ahead Sectors:Major Device Number:Minor Device Number"
)

// notFound is the exit status for a name that LVM does not know.
const notFound = 5

// display describes the named thing, or all of them, by name.
func display(ctx context.Context, h *host.Reader, program, columns, name string) (*value.Dict, error) {
	described, command := value.NewDict(), host.Cmd(program, "-c")
	if name != "" {
		command.Args = append(command.Args, "--", name)
	}
	result, err := h.Probe(ctx, command)
	if err != nil || (name != "" && result.Code == notFound) {
		return described, err
	}
	keys := strings.Split(columns, ":")
	for _, line := range tool.Lines(result.Stdout) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) >= len(keys) {
			for i, key := range keys {
				described.Child(fields[0]).Set(key, value.Str(fields[i]))
			}
		}
	}
	return described, result.Err()
}

// first returns the only description of a display by name, which LVM may spell otherwise. It is nil if there is none.
func first(described *value.Dict) *value.Dict {
	for name := range described.Named() {
		return described.Dict(name)
	}
	return nil
}

type physicalQuery struct {
	Name string   `arg:"pvname" doc:"The device. By default, all."`
	Real bool     `arg:"real" doc:"Name each device by the path that its links lead to."`
	_    struct{} `arg:"quiet,inert"`
}

func displayPhysical(ctx context.Context, env *module.Env, a physicalQuery) (*value.Dict, error) {
	described, err := display(ctx, env.Host, "pvdisplay", physicalColumns, a.Name)
	if !a.Real {
		return described, err
	}
	byRealPath := value.NewDict()
	for device, volume := range described.Named() {
		described.Dict(device).Set("Real Physical Volume Device", value.Str(env.Host.RealPath(device)))
		byRealPath.Set(env.Host.RealPath(device), volume)
	}
	return byRealPath, err
}

type groupQuery struct {
	Name string   `arg:"vgname" doc:"The group. By default, all."`
	_    struct{} `arg:"quiet,inert"`
}

func displayGroups(ctx context.Context, env *module.Env, a groupQuery) (*value.Dict, error) {
	return display(ctx, env.Host, "vgdisplay", groupColumns, a.Name)
}

type logicalQuery struct {
	Name string   `arg:"lvname" doc:"The volume's path. By default, all."`
	_    struct{} `arg:"quiet,inert"`
}

func displayLogical(ctx context.Context, env *module.Env, a logicalQuery) (*value.Dict, error) {
	return display(ctx, env.Host, "lvdisplay", logicalColumns, a.Name)
}

// options turns keywords into long options. valued and bare list those with and without a value.
func options(keywords *value.Dict, valued, bare string) (words []string, err error) {
	for key, given := range keywords.Named() {
		switch {
		case module.IsEngineKeyword(key), value.IsNone(given):
		case slices.Contains(strings.Fields(bare), key):
			if value.Truth(given) {
				words = append(words, "--"+key)
			}
		case !slices.Contains(strings.Fields(valued), key):
			return nil, fmt.Errorf("'%s' is not an option of this LVM state", key)
		case given == value.Bool(true):
			words = append(words, "--"+key, "y")
		case given == value.Bool(false):
			words = append(words, "--"+key, "n")
		default:
			words = append(words, "--"+key, value.Text(given))
		}
	}
	return words, nil
}

// answer is the option that answers every question of LVM with yes, or with no.
func answer(yes bool) string {
	if yes {
		return "--yes"
	}
	return "-qq"
}

// reported is a step that runs a command, and then records under key what describe finds.
func reported(key string, words []string, said string, describe func() (*value.Dict, error)) module.Step {
	return func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if err := w.Do(ctx, host.Cmd(words...)); err != nil {
			return err
		}
		described, err := describe()
		described.Set("Output from "+words[0], value.Str(said))
		out.Changes.Set(key, described)
		return err
	}
}

type physicalArgs struct {
	Name    string      `arg:"name,required" doc:"The device."`
	Force   bool        `arg:"force" default:"true" doc:"Wipe a file system that the device holds."`
	_       struct{}    `arg:"override,inert"`
	Options *value.Dict `arg:"**kwargs" doc:"Long options of pvcreate."`
}

func physicalOptions(keywords *value.Dict) ([]string, error) {
	return options(keywords, "metadatasize dataalignment dataalignmentoffset pvmetadatacopies metadatacopies "+
		"metadataignore restorefile labelsector setphysicalvolumesize", "norestorefile")
}

func planPhysical(ctx context.Context, env *module.Env, a physicalArgs) (module.Plan, error) {
	extra, optionErr := physicalOptions(a.Options)
	found, err := displayPhysical(ctx, env, physicalQuery{Name: a.Name})
	if err = cmp.Or(optionErr, err); err != nil || found.Len() > 0 {
		return module.Unchanged("Physical Volume %s already present", a.Name), err
	}
	create := slices.Concat([]string{"pvcreate", answer(a.Force)}, extra, []string{"--", a.Name})
	return tool.OneStep("Physical Volume "+a.Name+" is set to be created", "Created Physical Volume "+a.Name,
		value.DictOf("created", true), tool.Runs(create...)), nil
}

type groupArgs struct {
	Name    string           `arg:"name,required,alias=vgname" doc:"The group."`
	Devices module.CommaList `arg:"devices" doc:"Its physical volumes."`
	Force   bool             `arg:"force" doc:"Answer LVM's questions with yes."`
	Options *value.Dict      `arg:"**kwargs" doc:"Long options of vgcreate."`
}

func planGroup(ctx context.Context, env *module.Env, a groupArgs) (module.Plan, error) {
	extra, optionErr := options(a.Options, "addtag alloc autobackup clustered maxlogicalvolumes maxphysicalvolumes metadatatype "+
		"vgmetadatacopies metadatacopies physicalextentsize zero", "")
	describe := func() (*value.Dict, error) { return displayGroups(ctx, env, groupQuery{Name: a.Name}) }
	found, err := describe()
	if err = cmp.Or(optionErr, err); err != nil {
		return module.Plan{}, err
	}
	if found.Len() > 0 {
		return planExtension(ctx, env, a)
	}
	create := slices.Concat([]string{"vgcreate", answer(a.Force)}, extra, []string{"--", a.Name}, a.Devices)
	return module.Plan{
		Pending: "Volume Group " + a.Name + " is set to be created",
		Comment: "Created Volume Group " + a.Name,
		Steps:   []module.Step{reported("created", create, `Volume group "`+a.Name+`" successfully created`, describe)},
	}, nil
}

func planExtension(ctx context.Context, env *module.Env, a groupArgs) (module.Plan, error) {
	plan := module.Plan{Comment: "Volume Group " + a.Name + " already present", Pending: "Volume Group " + a.Name + " is set to be extended"}
	for _, device := range a.Devices {
		found, err := displayPhysical(ctx, env, physicalQuery{Name: device})
		switch group := first(found).Text("Volume Group Name"); {
		case err != nil:
			return plan, err
		case found.Len() == 0: // Only a real run fails, since an earlier state may create it.
			plan.Do(func(context.Context, *host.Writer, *module.Outcome) error {
				return fmt.Errorf("pv %s is not present", device)
			})
		case group == a.Name:
			plan.Comment += "\n" + device + " is part of Volume Group"
		case group == "" || strings.HasPrefix(group, "#orphans"):
			plan.Add(device, "added to "+a.Name, tool.Runs("vgextend", "--", a.Name, device))
		default:
			return plan, fmt.Errorf("%s is part of %s", device, group)
		}
	}
	return plan, nil
}
