// Package partition holds the partition.* functions, which drive parted, and xfs.mkfs.
package partition

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the partition module.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Query("partition.list", "Describe a disk and its partitions.", list),
		module.Query("partition.exists", "Tell whether a block device exists.", exists),
		module.Action("partition.probe", "Have the kernel read partition tables again.", probe),
		module.Action("partition.mklabel", "Give a disk a new, empty partition table.", makeTable),
		module.Action("partition.mkpart", "Create a partition.", makePartition),
		module.Action("partition.rm", "Remove a partition.", remove),
		module.Action("xfs.mkfs", "Make an XFS file system, and describe it.", makeXFS),
	}}
}

type deviceArg struct {
	Device string `arg:"device,required" doc:"The device, such as /dev/sdb."`
}

// command refuses a word with a space, since parted would read it as further commands.
func (a deviceArg) command(words ...string) (host.Command, error) {
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	if strings.ContainsAny(strings.Join(words, ""), " \t\n") {
		return host.Command{}, fmt.Errorf("an argument of parted cannot hold a space: %q", words)
	}
	return host.Cmd(append([]string{"parted", "-m", "-s", "--", a.Device}, words...)...), nil
}

func (a deviceArg) run(ctx context.Context, run tool.Runner, words ...string) ([]string, error) {
	command, err := a.command(words...)
	if err != nil {
		return nil, err
	}
	out, err := run.Output(ctx, command)
	return tool.Lines(out), err
}

func exists(_ context.Context, env *module.Env, a deviceArg) (bool, error) {
	info, _ := env.Host.Stat(a.Device) // What cannot be seen is no device.
	return info != nil && info.Mode().Type() == fs.ModeDevice, nil
}

type listArgs struct {
	deviceArg
	Unit string `arg:"unit" default:"compact" doc:"The unit of sizes, such as MiB or s."`
}

func list(ctx context.Context, env *module.Env, a listArgs) (*value.Dict, error) {
	lines, err := a.run(ctx, env.Host.Probe, "unit", a.Unit, "print")
	disk, partitions := value.NewDict(), value.NewDict()
	for _, line := range lines {
		columns := strings.Split(strings.TrimSuffix(line, ";"), ":")
		described := disk
		keys := "disk,size,interface,logical sector,physical sector,partition table,model,disk flags"
		if len(columns) == 1 {
			continue
		}
		if disk.Len() > 0 {
			described = partitions.Child(columns[0])
			keys = "number,start,end,size,file system,name,flags"
		}
		if a.Unit == "chs" {
			keys = strings.Replace(keys, "end,size", "end", 1)
		}
		for i, key := range strings.Split(keys, ",") {
			if i < len(columns) {
				described.Set(key, value.Str(columns[i]))
			}
		}
	}
	return value.DictOf("info", disk, "partitions", partitions), err
}

type probeArgs struct {
	Devices []string `arg:"*devices" doc:"The disks. By default, all."`
}

func probe(ctx context.Context, _ *module.Env, w *host.Writer, a probeArgs) ([]string, error) {
	out, err := tool.Tell(ctx, w, append([]string{"partprobe", "--"}, a.Devices...)...)
	return tool.Lines(out), err
}

type tableArgs struct {
	deviceArg
	Kind string `arg:"label_type,required" doc:"Such as gpt or msdos."`
}

func makeTable(ctx context.Context, _ *module.Env, w *host.Writer, a tableArgs) ([]string, error) {
	return a.run(ctx, w.Run, "mklabel", a.Kind)
}

type partitionArgs struct {
	deviceArg
	Kind       string `arg:"part_type,required" doc:"primary, logical or extended."`
	FileSystem string `arg:"fs_type" doc:"The file system that it is meant for."`
	Start      string `arg:"start" doc:"Where it begins, such as 1MiB or 0%."`
	End        string `arg:"end" doc:"Where it ends."`
}

func makePartition(ctx context.Context, _ *module.Env, w *host.Writer, a partitionArgs) ([]string, error) {
	return a.run(ctx, w.Run, "mkpart", a.Kind, a.FileSystem, a.Start, a.End)
}

type removeArgs struct {
	deviceArg
	Number int `arg:"minor,required" doc:"The partition's number."`
}

func remove(ctx context.Context, _ *module.Env, w *host.Writer, a removeArgs) ([]string, error) {
	return a.run(ctx, w.Run, "rm", strconv.Itoa(a.Number))
}
