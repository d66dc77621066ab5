// Package disk holds the disk.* functions.
package disk

import (
	"context"
	"fmt"
	"slices"
	"strconv"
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

type flagsArg struct {
	Flags string `arg:"args" doc:"Letters of further options for df, from aBhHiklPtTxv."`
}

func (a flagsArg) df(ctx context.Context, env *module.Env, option, keys string) (*value.Dict, error) {
	if strings.Trim(a.Flags, "aBhHiklPtTxv") != "" {
		return nil, fmt.Errorf("Invalid flag among '%s'", a.Flags)
	}
	return df(ctx, env, keys, "-P"+option+a.Flags)
}

// df maps each mount point to its four figures, under the given keys.
func df(ctx context.Context, env *module.Env, keys string, args ...string) (*value.Dict, error) {
	result, err := env.Host.Probe(ctx, host.Cmd(append([]string{"df"}, args...)...))
	mounts := value.NewDict()
	for _, words := range tool.Rows(result.Stdout) {
		// Both the device and the mount point may hold spaces.
		for share := 4; share < len(words)-1; share++ {
			if strings.HasPrefix(words[share+1], "/") && (words[share] == "-" || strings.HasSuffix(words[share], "%")) {
				mount := mounts.Child(strings.Join(words[share+1:], " "))
				mount.Set("filesystem", value.Str(strings.Join(words[:share-3], " ")))
				mount.Update(tool.Record(keys, words[share-3:], tool.Text))
				break
			}
		}
	}
	if err == nil && mounts.Len() == 0 { // One mount that cannot be read does not hide the others.
		err = result.Err()
	}
	return mounts, err
}

const spaceKeys = "1K-blocks used available capacity"

// Space returns the KiB that are used and available on the file system that holds a path.
func Space(ctx context.Context, env *module.Env, path string) (used, available int, err error) {
	mounts, err := df(ctx, env, spaceKeys, "-Pk", "--", path)
	if err != nil {
		return 0, 0, err
	}
	_, only, _ := value.OnlyEntry(mounts)
	figures, _ := only.(*value.Dict)
	used, usedErr := strconv.Atoi(figures.Text("used"))
	available, availableErr := strconv.Atoi(figures.Text("available"))
	if usedErr != nil || availableErr != nil {
		return 0, 0, fmt.Errorf("df tells no size for %s", path)
	}
	return used, available, nil
}

func usage(ctx context.Context, env *module.Env, a flagsArg) (*value.Dict, error) {
	return a.df(ctx, env, "k", spaceKeys)
}

func inodeUsage(ctx context.Context, env *module.Env, a flagsArg) (*value.Dict, error) {
	return a.df(ctx, env, "i", "inodes used free use")
}

type mountArg struct {
	Mount string `arg:"args" doc:"Only this mount point."`
}

func percent(ctx context.Context, env *module.Env, a mountArg) (value.Value, error) {
	mounts, err := usage(ctx, env, flagsArg{})
	shares := value.NewDict()
	for name := range mounts.Named() {
		if share := mounts.Dict(name).Get("capacity"); a.Mount == name {
			return share, err
		} else if a.Mount == "" {
			shares.Set(name, share)
		}
	}
	return shares, err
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

type dumpArgs struct {
	deviceArg
	Queries []string `arg:"args" doc:"Only these, such as getra."`
}

func dump(ctx context.Context, env *module.Env, a dumpArgs) (*value.Dict, error) {
	known := strings.Fields("getro getsz getss getpbsz getiomin getioopt getalignoff getmaxsect getsize getsize64 getra getfra")
	if len(a.Queries) == 0 {
		a.Queries = known
	}
	words := []string{"blockdev"}
	for _, query := range a.Queries {
		if !slices.Contains(known, query) {
			return nil, fmt.Errorf("'%s' is not one of %s", query, strings.Join(known, ", "))
		}
		words = append(words, "--"+query)
	}
	out, err := tool.Ask(ctx, env.Host, append(words, "--", a.Device)...)
	return tool.Record(strings.Join(a.Queries, " "), strings.Fields(out), tool.Text), err
}

type tuneArgs struct {
	deviceArg
	ReadAhead           string `arg:"read-ahead" doc:"The device's read-ahead, in sectors."`
	FileSystemReadAhead string `arg:"filesystem-read-ahead" doc:"The file system's read-ahead, in sectors."`
	ReadOnly            bool   `arg:"read-only" doc:"Make it read-only."`
	ReadWrite           bool   `arg:"read-write" doc:"Make it writable."`
}

func tune(ctx context.Context, env *module.Env, w *host.Writer, a tuneArgs) (*value.Dict, error) {
	words, report := []string{"blockdev"}, dumpArgs{deviceArg: a.deviceArg}
	set := func(wanted bool, query string, options ...string) {
		if wanted {
			words = append(words, options...)
			report.Queries = append(report.Queries, query)
		}
	}
	set(a.ReadAhead != "", "getra", "--setra", a.ReadAhead)
	set(a.FileSystemReadAhead != "", "getfra", "--setfra", a.FileSystemReadAhead)
	set(a.ReadOnly, "getro", "--setro")
	set(a.ReadWrite, "getro", "--setrw")
	if err := w.Do(ctx, host.Cmd(append(words, "--", a.Device)...)); err != nil {
		return nil, err
	}
	return dump(ctx, env, report)
}

func onDevice(words ...string) func(context.Context, *module.Env, *host.Writer, deviceArg) (bool, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a deviceArg) (bool, error) {
		return tool.Done(w.Do(ctx, host.Cmd(slices.Concat(words, []string{"--", a.Device})...)))
	}
}

type fileSystemArgs struct {
	Type      string `arg:"fs_type" default:"ext4" doc:"The type of file system."`
	InodeSize string `arg:"inode_size" doc:"The value of mkfs's -i, for ext and xfs."`
	LazyInit  string `arg:"lazy_itable_init" doc:"1 leaves the inode tables of ext to the kernel."`
	FAT       string `arg:"fat" doc:"12, 16 or 32, for FAT."`
	Force     bool   `arg:"force" doc:"Overwrite a file system that is there."`
}

type formatArgs struct {
	deviceArg
	fileSystemArgs
}

func format(ctx context.Context, _ *module.Env, w *host.Writer, a formatArgs) (bool, error) {
	if err := tool.CheckOperands(a.Device); err != nil {
		return false, err
	}
	line := tool.Line{"mkfs", "-t", a.Type}
	switch {
	case strings.HasPrefix(a.Type, "ext"):
		line.Pair("-i", a.InodeSize)
		if a.LazyInit != "" {
			line.Add("-E", "lazy_itable_init="+a.LazyInit)
		}
		line.Flag("-F", a.Force)
	case a.Type == "xfs":
		if a.InodeSize != "" {
			line.Add("-i", "size="+a.InodeSize)
		}
		line.Flag("-f", a.Force)
	case strings.HasSuffix(a.Type, "fat"):
		line.Pair("-F", a.FAT)
	}
	return tool.Done(w.Do(ctx, host.Cmd(append(line, a.Device)...)))
}

type formattedArgs struct {
	Name string `arg:"name,required" doc:"The device."`
	fileSystemArgs
	module.Lenient
}

func planFormatted(ctx context.Context, env *module.Env, a formattedArgs) (module.Plan, error) {
	if !env.Host.Exists(a.Name) && !env.Foreseen(module.FileThing, a.Name) {
		return module.Plan{}, fmt.Errorf("%s does not exist", a.Name)
	}
	current, err := fileSystemType(ctx, env, deviceArg{a.Name})
	if err != nil || current == a.Type {
		return module.Unchanged("%s already formatted with %s", a.Name, a.Type), err
	}
	if current != "" && !a.Force {
		return module.Plan{}, fmt.Errorf("%s holds a file system of type %s; set force to overwrite it", a.Name, current)
	}
	plan := module.Plan{
		Comment: fmt.Sprintf("%s has been formatted with %s", a.Name, a.Type),
		Pending: fmt.Sprintf("Changes to %s will be applied ", a.Name),
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if _, err := format(ctx, env, w, formatArgs{deviceArg{a.Name}, a.fileSystemArgs}); err != nil {
			return err
		}
		out.Changes = value.DictOf("new", a.Type, "old", current)
		return nil
	})
	return plan, nil
}
