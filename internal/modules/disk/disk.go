// Package disk holds the disk.* functions.
package disk

import (
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the disk module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("disk.usage", "Return the size and use of each mounted file system.", usage),
			module.Query("disk.inodeusage", "Return the use of inodes on each mounted file system.", inodeUsage),
			module.Query("disk.percent", "Return how full one mounted file system is, or each.", percent),
			module.Query("disk.blkid", "Return the labels, ids and types of block devices.", blockIDs),
			module.Query("disk.fstype", "Return the type of the file system on a device.", fileSystemType),
			module.Query("disk.get_fstype_from_path", "Return the type of the file system that holds a path.", typeOfPath),
			module.Query("disk.dump", "Return what blockdev says of a device.", dump),
			module.Query("disk.iostat", "Return the averages of some reports of iostat, for the system and for each device.", ioStatistics),
			module.Query("disk.smart_attributes", "Return the attributes that smartctl reads from a disk, by id.", smartAttributes),
			module.Action("disk.tune", "Set a device's read-ahead, or make it read-only.", tune),
			module.Action("disk.wipe", "Erase the signatures of file systems from a device.", onDevice("wipefs", "-a")),
			module.Action("disk.resize2fs", "Grow an ext file system to the size of its device.", onDevice("resize2fs")),
			module.Action("disk.format", "Make a file system on a device.", format),
		},
		States: []*module.State{
			module.DefineState("blockdev.formatted", "Keep a file system on a device.", planFormatted),
			module.DefineState("blockdev.tuned", "Keep a device's read-ahead, and whether it is writable.", planTuned),
		},
	}
}

type blockIDArgs struct {
	Device string `arg:"device" doc:"Only this device."`
	Token  string `arg:"token" doc:"Only devices with this NAME=value."`
}

func blockIDs(ctx context.Context, env *module.Env, a blockIDArgs) (*value.Dict, error) {
	command := host.Cmd("blkid", "-c", "/dev/null", "-o", "export") // Its cache may be stale, and a dry run must not write it.
	if a.Device != "" {
		command.Args = append(command.Args, "--", a.Device)
	} else if a.Token != "" {
		command.Args = append(command.Args, "-t", a.Token)
	}
	const nothingFound = 2
	result, err := env.Host.Probe(ctx, command)
	if err == nil && result.Code != nothingFound {
		err = result.Err()
	}
	devices, device := value.NewDict(), value.NewDict()
	for _, line := range tool.Lines(result.Stdout) {
		key, text, isTag := strings.Cut(line, "=")
		text = unescape(text)
		if key == "DEVNAME" {
			device = devices.Child(text)
		} else if isTag {
			device.Set(key, value.Str(text))
		}
	}
	return devices, err
}

// unescape drops the backslashes with which blkid guards a value against a shell.
func unescape(text string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

type deviceArg struct {
	Device string `arg:"device,required" doc:"The device."`
}

func fileSystemType(ctx context.Context, env *module.Env, a deviceArg) (string, error) {
	devices, err := blockIDs(ctx, env, blockIDArgs{Device: a.Device})
	_, only, _ := value.OnlyEntry(devices) // blkid may spell its name otherwise.
	tags, _ := only.(*value.Dict)
	return tags.Text("TYPE"), err
}

type pathArg struct {
	Path string `arg:"path,required" doc:"The path."`
}

func typeOfPath(ctx context.Context, env *module.Env, a pathArg) (string, error) {
	return tool.Ask(ctx, env.Host, "findmnt", "--first-only", "--noheadings", "--output", "FSTYPE", "--target", a.Path)
}

func onDevice(words ...string) func(context.Context, *module.Env, *host.Writer, deviceArg) (bool, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a deviceArg) (bool, error) {
		return tool.Done(w.Do(ctx, host.Cmd(slices.Concat(words, []string{"--", a.Device})...)))
	}
}
