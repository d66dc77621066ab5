// Package zfs holds the zfs.* functions and states, for ZFS's datasets.
package zfs

import (
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the zfs module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("zfs"),
		Functions: []*module.Function{
			module.Query("zfs.exists", "Tell whether a dataset exists.", exists),
			module.Query("zfs.list", "Describe datasets.", list),
			module.Query("zfs.list_mount", "Map the mounted file systems to their folders.", listMounts),
			module.Query("zfs.get", "Return properties of datasets.", get),
			module.Query("zfs.holds", "Map a snapshot's holds to their times.", holds),
			module.Action("zfs.create", "Create a file system or a volume.", create),
			module.Action("zfs.clone", "Create a dataset from a snapshot.", clone),
			module.Action("zfs.snapshot", "Take snapshots.", snapshot),
			module.Action("zfs.set", "Set properties, which are the keywords, of datasets.", set),
			module.Action("zfs.destroy", "Destroy a dataset.", onDataset("destroy", "destroyed")),
			module.Action("zfs.rollback", "Return to a snapshot.", onDataset("rollback", "rolledback")),
			module.Action("zfs.promote", "Make a clone independent of its origin.", onDataset("promote", "promoted")),
			module.Action("zfs.unmount", "Unmount a file system.", onDataset("unmount", "unmounted")),
			module.Action("zfs.mount", "Mount a file system, or all.", mount),
			module.Action("zfs.rename", "Rename a dataset.", rename),
			module.Action("zfs.inherit", "Let a dataset inherit a property.", inherit),
			module.Action("zfs.bookmark", "Bookmark a snapshot.", bookmark),
			module.Action("zfs.hold", "Keep snapshots from being destroyed.", onHold("hold", "held")),
			module.Action("zfs.release", "Release a hold.", onHold("release", "released")),
		},
		States: []*module.State{
			module.DefineState("zfs.filesystem_present", "Keep a file system, with its properties.", planFilesystem),
			module.DefineState("zfs.volume_present", "Keep a volume, with its size and properties.", planVolume),
			module.DefineState("zfs.snapshot_present", "Keep a snapshot.", planSnapshot),
			module.DefineState("zfs.bookmark_present", "Keep a bookmark.", planBookmark),
			module.DefineState("zfs.hold_present", "Keep a hold on a snapshot.", planHold(true)),
			module.DefineState("zfs.scheduled_snapshot", "Keep snapshots of the last minutes, hours, days, months and years.", planSchedule),
			module.DefineState("zfs.promoted", "Keep a dataset independent of any origin.", planPromoted),
			module.DefineState("zfs.filesystem_absent", "Keep a file system away.", planAbsent("filesystem")),
			module.DefineState("zfs.volume_absent", "Keep a volume away.", planAbsent("volume")),
			module.DefineState("zfs.snapshot_absent", "Keep a snapshot away.", planAbsent("snapshot")),
			module.DefineState("zfs.bookmark_absent", "Keep a bookmark away.", planAbsent("bookmark")),
			module.DefineState("zfs.hold_absent", "Keep a hold away.", planHold(false)),
		},
	}
}

// command puts the operands that are not empty after the options.
func command(line tool.Line, operands ...string) (host.Command, error) {
	line.Operands(operands...)
	return host.Cmd(append([]string{"zfs"}, line...)...), tool.CheckOperands(operands...)
}

// ask returns the rows of a listing.
func ask(ctx context.Context, env *module.Env, line tool.Line, operands ...string) (rows [][]string, err error) {
	listing, err := command(line, operands...)
	if err != nil {
		return nil, err
	}
	out, err := env.Host.Output(ctx, listing)
	for _, row := range tool.Lines(out) {
		rows = append(rows, strings.Split(row, "\t"))
	}
	return rows, err
}

// tell makes a change, and reports it as done.
func tell(ctx context.Context, w *host.Writer, done string, line tool.Line, operands ...string) (*value.Dict, error) {
	change, err := command(line, operands...)
	if err != nil {
		return nil, err
	}
	return value.DictOf(done, true), w.Do(ctx, change)
}

type nameArg struct {
	Name string `arg:"name,required" doc:"The dataset."`
}

type kindArg struct {
	Kind string `arg:"type" doc:"Only these kinds: filesystem, volume, snapshot, bookmark or all."`
}

type recursiveArg struct {
	Recursive bool `arg:"recursive" doc:"Include its descendants."`
}

type existsArgs struct {
	nameArg
	kindArg
}

func exists(ctx context.Context, env *module.Env, a existsArgs) (bool, error) {
	rows, err := ask(ctx, env, tool.Line{"get", "-H", "-o", "value", "type"}, a.Name)
	if err != nil && strings.Contains(err.Error(), "does not exist") {
		return false, nil
	}
	return len(rows) > 0 && (a.Kind == "" || a.Kind == "all" || strings.Contains(a.Kind, rows[0][0])), err
}

type scopeArgs struct {
	recursiveArg
	Depth string `arg:"depth" doc:"Include descendants down to this depth."`
	kindArg
	Parsable bool `arg:"parsable" default:"true" doc:"Give exact numbers and booleans, in place of text."`
}

func (a *scopeArgs) line(verb string, columns []string) tool.Line {
	line := tool.Line{verb, "-H", "-o", strings.Join(columns, ",")}
	line.Flag("-p", a.Parsable)
	line.Flag("-r", a.Recursive)
	line.Pair("-d", a.Depth)
	line.Pair("-t", a.Kind)
	return line
}

func (a *scopeArgs) read(property, text string) value.Value {
	if a.Parsable {
		return decode(property, value.Str(text))
	}
	return value.Str(text)
}

type listArgs struct {
	Name       string           `arg:"name" doc:"The dataset. By default, all."`
	Properties module.CommaList `arg:"properties" default:"used,avail,refer,mountpoint" doc:"What to tell of each."`
	Sort       string           `arg:"sort" doc:"The property to sort by."`
	Order      string           `arg:"order" default:"ascending" doc:"ascending or descending."`
	scopeArgs
}

func list(ctx context.Context, env *module.Env, a listArgs) (*value.Dict, error) {
	columns := append([]string{"name"}, a.Properties...)
	line, sorting := a.line("list", columns), "-S"
	if strings.HasPrefix(a.Order, "a") {
		sorting = "-s"
	}
	line.Pair(sorting, a.Sort)
	rows, err := ask(ctx, env, line, a.Name)
	datasets := value.NewDict()
	for _, row := range rows {
		described := datasets.Child(row[0])
		for i := range min(len(row), len(columns)) {
			if columns[i] != "name" {
				described.Set(columns[i], a.read(columns[i], row[i]))
			}
		}
	}
	return datasets, err
}

func listMounts(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, "zfs", "mount")
	mounts := value.NewDict()
	for _, line := range tool.Lines(out) {
		name, folder, _ := strings.Cut(line, " /")
		mounts.Set(strings.TrimSpace(name), value.Str("/"+folder))
	}
	return mounts, err
}

type getArgs struct {
	Datasets   []string         `arg:"*dataset" doc:"The datasets. By default, all."`
	Properties module.CommaList `arg:"properties" default:"all" doc:"The properties."`
	Fields     module.CommaList `arg:"fields" default:"value,source" doc:"What to tell of each: value, received or source."`
	Source     string           `arg:"source" doc:"Only those from these sources, such as local."`
	scopeArgs
}

func get(ctx context.Context, env *module.Env, a getArgs) (*value.Dict, error) {
	fields := slices.DeleteFunc(slices.Clone(a.Fields), func(field string) bool { return field == "name" || field == "property" })
	line := a.line("get", append([]string{"name", "property"}, fields...))
	line.Pair("-s", a.Source)
	rows, err := ask(ctx, env, line, append([]string{strings.Join(a.Properties, ",")}, a.Datasets...)...)
	datasets := value.NewDict()
	for _, row := range rows {
		if len(row) > 2 {
			described := tool.Record(strings.Join(fields, " "), row[2:], tool.Text)
			if described.Has("value") {
				described.Set("value", a.read(row[1], described.Text("value")))
			}
			datasets.Child(row[0]).Set(row[1], described)
		}
	}
	return datasets, err
}

type holdsArgs struct {
	Snapshot string `arg:"snapshot,required" doc:"The snapshot."`
	recursiveArg
}

func holds(ctx context.Context, env *module.Env, a holdsArgs) (*value.Dict, error) {
	line := tool.Line{"holds", "-H"}
	line.Flag("-r", a.Recursive)
	rows, err := ask(ctx, env, line, a.Snapshot)
	times := value.NewDict()
	for _, row := range rows {
		if len(row) > 2 {
			times.Set(strings.TrimSpace(row[1]), value.Str(row[2]))
		}
	}
	return times, err
}
