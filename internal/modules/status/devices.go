package status

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/value"
)

type allArg struct {
	All bool `arg:"all" doc:"Include file systems that have no device."`
}

func listPartitions(_ context.Context, env *module.Env, a allArg) ([]*value.Dict, error) {
	mounts, err := partitions(env)
	types, typesErr := sysfile.ReadRows(env.Host, "/proc/filesystems")
	return slices.DeleteFunc(mounts, func(mount *value.Dict) bool {
		kind := mount.Text("fstype")
		return !a.All && kind != "zfs" && !slices.ContainsFunc(types, func(words []string) bool { return words[0] == kind })
	}), errors.Join(err, typesErr)
}

type pathArg struct {
	Path string `arg:"path,required" doc:"The path."`
}

func pathUsage(_ context.Context, _ *module.Env, a pathArg) (*value.Dict, error) {
	size, err := spaceOf(a.Path)
	used := size.total - size.free
	return value.DictOf("total", size.total, "used", used, "free", size.available, "percent", percent(float64(used), float64(used+size.available))), err
}

func partitionUsage(ctx context.Context, env *module.Env, a allArg) ([]*value.Dict, error) {
	mounts, err := listPartitions(ctx, env, a)
	for _, mount := range mounts {
		if usage, err := pathUsage(ctx, env, pathArg{mount.Text("mountpoint")}); err == nil {
			mount.Update(usage)
		}
	}
	return mounts, err
}

// total sums the counters of the named entry, or of all. names pairs each key of the result with that of the entries.
func total(entries *value.Dict, name, names string) any {
	if name != "" && !entries.Has(name) {
		return false
	}
	sums := value.NewDict()
	for pair := range strings.FieldsSeq(names) {
		key, source, _ := strings.Cut(pair, "=")
		sum := 0
		for entry := range entries.Named() {
			if count, _ := value.AsInt(entries.Dict(entry).Get(source)); name == "" || name == entry {
				sum += count
			}
		}
		if strings.HasPrefix(source, "sectors") {
			sum *= 512
		}
		sums.Set(key, value.Int(sum))
	}
	return sums
}

type deviceArg struct {
	Name string `arg:"device,alias=interface" doc:"Only this one."`
}

func networkCounters(_ context.Context, env *module.Env, a deviceArg) (any, error) {
	devices, err := readProc(env, "net/dev", addDevice)
	return total(devices, a.Name, "bytes_sent=tx_bytes bytes_recv=rx_bytes packets_sent=tx_packets packets_recv=rx_packets "+
		"errin=rx_errs errout=tx_errs dropin=rx_drop dropout=tx_drop"), err
}

func diskCounters(_ context.Context, env *module.Env, a deviceArg) (any, error) {
	disks, err := readProc(env, "diskstats", addDiskStats)
	for name := range disks.Named() {
		if a.Name == "" && !env.Host.Exists("/sys/block/"+name) { // A disk's counters include its partitions'.
			disks.Delete(name)
		}
	}
	return total(disks, a.Name, "read_count=reads_issued write_count=writes_completed read_bytes=sectors_read write_bytes=sectors_written "+
		"read_time=ms_spent_reading write_time=ms_spent_writing read_merged_count=reads_merged write_merged_count=writes_merged "+
		"busy_time=ms_spent_in_io"), err
}
