package mount

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// isOf reports whether this is a mount of the device, however that is named.
func (m *mounted) isOf(ctx context.Context, env *module.Env, device string) (bool, error) {
	if _, remote, isFUSE := strings.Cut(device, "#"); isFUSE {
		device = remote
	}
	if tag, id, tagged := strings.Cut(device, "="); tagged && !strings.Contains(tag, "/") {
		devices, err := blockIDs(ctx, env, module.Positional(m.device))
		return strings.EqualFold(devices.Dict(m.device).Text(strings.ToUpper(tag)), strings.Trim(id, `"`)), err
	}
	if !strings.HasPrefix(device, "/") || strings.HasPrefix(device, "//") {
		return strings.TrimRight(device, "/") == strings.TrimRight(m.device, "/"), nil
	}
	return m.isOfPath(env, env.Host.RealPath(device)), nil
}

// isOfPath is isOf for the real path of a device, an image or a folder.
func (m *mounted) isOfPath(env *module.Env, device string) bool {
	if loop, isLoop := strings.CutPrefix(m.device, "/dev/loop"); isLoop {
		if backing, _ := env.Host.ReadText("/sys/block/loop" + loop + "/loop/backing_file"); strings.TrimSpace(backing) == device {
			return true
		}
	}
	// A bind mount shows its source's device, but is the very same folder.
	source, sourceErr := env.Host.Stat(device)
	point, pointErr := env.Host.Stat(m.point)
	return device == env.Host.RealPath(m.device) || sourceErr == nil && pointErr == nil && os.SameFile(source, point)
}

// visibility tells which options the kernel does not show, or shows otherwise than they are written.
type visibility struct {
	Invisible     []string    `arg:"extra_mount_invisible_options" doc:"Further options that the kernel does not show."`
	InvisibleKeys []string    `arg:"extra_mount_invisible_keys" doc:"Further names of options that it does not show, whatever their value."`
	IgnoredKeys   *value.Dict `arg:"extra_mount_ignore_fs_keys" doc:"The same, as a mapping from a type of file system."`
	Translations  *value.Dict `arg:"extra_mount_translate_options" doc:"A mapping from an option to how the kernel shows it."`
	Hidden        options     `arg:"hidden_opts" doc:"Further options that it does not show."`
}

func (v visibility) hides(fstype, option string) bool {
	const forUserSpace = "_netdev actimeo auto backup-volfile-servers bg bind comment credentials defaults delay_connect direct-io-mode " +
		"fg group intr loop noauto nobootwait nofail nointr nonempty nouser owner pass password port rbind reconnect remount retry " +
		"secretfile soft transform_symlinks users"
	key, _, _ := strings.Cut(option, "=")
	keys := slices.Concat(strings.Fields(forUserSpace), v.InvisibleKeys, value.Strings(v.IgnoredKeys.Get(fstype)))
	return slices.Contains(keys, key) || slices.Contains(v.Invisible, option) || slices.Contains(v.Hidden, option) ||
		option == "user" || strings.HasPrefix(strings.ToLower(key), "x-") || fstype == "ramfs" && key == "size"
}

// shown returns an option as the kernel would show it.
func (v visibility) shown(ctx context.Context, env *module.Env, fstype, option string) string {
	if v.Translations.Has(option) {
		return v.Translations.Text(option)
	}
	switch key, text, _ := strings.Cut(option, "="); {
	case option == "tcp", option == "udp":
		return "proto=" + option
	case key == "user" && fstype == "cifs":
		return "username=" + text
	case key == "nfsvers":
		return "vers=" + text
	case key == "size":
		return "size=" + inKilobytes(text)
	case key == "mode":
		return "mode=" + strings.TrimLeft(text, "0")
	case key == "uid":
		if user, err := env.Host.User(ctx, text); err == nil {
			return "uid=" + strconv.Itoa(user.UID)
		}
	case key == "gid":
		if group, err := env.Host.Group(ctx, text); err == nil {
			return "gid=" + strconv.Itoa(group.GID)
		}
	}
	return option
}

// inKilobytes spells a size as the kernel does. A share of the memory stays as it is.
func inKilobytes(size string) string {
	digits := strings.TrimRight(size, "kmgtKMGT")
	number, err := strconv.Atoi(digits)
	power := slices.Index([]string{"", "k", "m", "g", "t"}, strings.ToLower(size[len(digits):]))
	if err != nil || power < 0 {
		return size
	}
	return strconv.Itoa(number<<(10*power)/1024) + "k"
}

// lacking returns the wanted options that a mount does not have, sorted.
func (v visibility) lacking(ctx context.Context, env *module.Env, m *mounted, wanted options) (lacking []string) {
	var have []string
	for _, option := range slices.Concat(m.options, m.superOptions[min(1, len(m.superOptions)):]) {
		have = append(have, v.shown(ctx, env, m.fstype, option))
	}
	for _, written := range wanted {
		if option := v.shown(ctx, env, m.fstype, written); !v.hides(m.fstype, written) && !satisfies(have, option, m.fstype) {
			lacking = append(lacking, option)
		}
	}
	slices.Sort(lacking)
	return lacking
}

// satisfies knows that the kernel leaves out what is its default.
func satisfies(have []string, option, fstype string) bool {
	opposite := map[string]string{
		"exec": "noexec", "suid": "nosuid", "dev": "nodev", "atime": "noatime",
		"diratime": "nodiratime", "nomand": "mand", "async": "sync", "rw": "ro",
	}[option]
	key, text, _ := strings.Cut(option, "=")
	hasKey := func(prefix string) bool {
		return slices.ContainsFunc(have, func(other string) bool { return strings.HasPrefix(other, prefix) })
	}
	switch {
	case opposite != "":
		return !slices.Contains(have, opposite)
	case option == "strictatime":
		return !slices.Contains(have, "relatime") && !slices.Contains(have, "noatime")
	case fstype == "tmpfs" && slices.Contains([]string{"mode=1777", "uid=0", "gid=0"}, option):
		return !hasKey(key + "=")
	case key == "size" && strings.HasSuffix(text, "%"): // shown in kilobytes, which depend on the machine
		return true
	case key == "vers":
		return hasKey(option)
	}
	return slices.Contains(have, option)
}
