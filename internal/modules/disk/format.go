package disk

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type fileSystemArgs struct {
	Type      string `arg:"fs_type" default:"ext4" doc:"The type of file system."`
	InodeSize string `arg:"inode_size" doc:"The value of mkfs's -i, for ext and xfs."`
	LazyInit  string `arg:"lazy_itable_init" doc:"1 leaves the inode tables of ext to the kernel."`
	FAT       string `arg:"fat" doc:"12, 16 or 32, for FAT."`
	Force     bool   `arg:"force" doc:"Overwrite a file system that is there."`
}

// detectedType is what blkid calls the file system once it is made.
func (a fileSystemArgs) detectedType() string {
	if a.Type == "fat" || a.Type == "msdos" {
		return "vfat"
	}
	return a.Type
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
	if err != nil || current == a.detectedType() {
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
