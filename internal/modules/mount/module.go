// Package mount holds the mount.* functions and states, for mounts, swap and fstab.
package mount

import (
	"github.com/brine-cm/brine/internal/module"
)

// Module returns the mount module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("mount.active", "Describe what is mounted.", describeActive),
			module.Query("mount.is_mounted", "Tell whether something is mounted on a path.", isMounted),
			module.Query("mount.get_mount_from_path", "Return the mount point that a path is under.", mountOfPath),
			module.Query("mount.get_device_from_path", "Return the device that holds a path.", deviceOfPath),
			module.Query("mount.is_fuse_exec", "Tell whether a program is a FUSE file system.", isFUSE),
			module.Action("mount.mount", "Mount a device.", mountDevice),
			module.Action("mount.remount", "Mount a device again with other options, or for the first time.", remount),
			module.Action("mount.umount", "Unmount a path.", unmount),
			module.Query("mount.fstab", "Map each mount point of fstab to its entry.", listFstab),
			module.Action("mount.set_fstab", "Add or update an entry of fstab.", setFstab),
			module.Action("mount.rm_fstab", "Remove an entry from fstab.", removeFstab),
			module.Query("mount.swaps", "Describe the swap that is in use.", swaps),
			module.Action("mount.swapon", "Start to swap on a device or file.", swapOn),
			module.Action("mount.swapoff", "Stop swapping on a device or file.", swapOff),
		},
		States: []*module.State{
			module.DefineState("mount.mounted", "Keep a device mounted, and in fstab.", planMounted),
			module.DefineState("mount.unmounted", "Keep a path unmounted.", planUnmounted),
			module.DefineState("mount.swap", "Keep swap in use, and in fstab.", planSwap),
			module.DefineState("mount.fstab_present", "Keep an entry in fstab.", planEntry),
			module.DefineState("mount.fstab_absent", "Remove an entry from fstab.", planNoEntry),
			module.DefineState("mount.mod_watch", "Remount when a watched state changes.", planWatch),
		},
	}
}
