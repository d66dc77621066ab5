package status

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// lineReader adds what one line of a file says to a report. The line has at least two words.
type lineReader func(report *value.Dict, line string, words []string)

func readProc(env *module.Env, name string, add lineReader) (*value.Dict, error) {
	data, err := env.Host.ReadFile("/proc/" + name)
	if err != nil {
		return nil, fmt.Errorf("this function needs Linux's /proc: %w", err)
	}
	report := value.NewDict()
	for line := range strings.Lines(string(data)) {
		if words := strings.Fields(line); len(words) > 1 {
			add(report, line, words)
		}
	}
	return report, nil
}

func fromProc(name string, add lineReader) func(context.Context, *module.Env, module.NoArgs) (*value.Dict, error) {
	return func(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
		return readProc(env, name, add)
	}
}

func addCounter(report *value.Dict, _ string, words []string) {
	report.Set(strings.TrimSuffix(words[0], ":"), tool.Number(words[1]))
}

func addMemory(report *value.Dict, _ string, words []string) {
	report.Set(strings.TrimSuffix(words[0], ":"), tool.Record("value unit", words[1:], tool.Text))
}

func addCPUInfo(report *value.Dict, line string, _ []string) {
	key, text, _ := strings.Cut(line, ":")
	if key = strings.TrimSpace(key); key == "flags" {
		report.Set(key, value.Of(strings.Fields(text)))
	} else {
		report.Set(key, value.Str(strings.TrimSpace(text)))
	}
}

func addCPUStats(report *value.Dict, line string, words []string) {
	switch words[0] {
	case "cpu":
		report.Set("cpu", tool.Record("- user nice system idle iowait irq softirq steal", words, tool.Number))
	case "intr", "softirq":
		counts := value.NewList()
		for _, word := range words[2:] {
			counts.Append(tool.Number(word))
		}
		report.Set(words[0], value.DictOf("total", tool.Number(words[1]), strings.Replace(words[0], "intr", "irq", 1)+"s", counts))
	default:
		addCounter(report, line, words)
	}
}

func addDiskStats(report *value.Dict, _ string, words []string) {
	disk := tool.Record("major minor device reads_issued reads_merged sectors_read ms_spent_reading writes_completed writes_merged "+
		"sectors_written ms_spent_writing io_in_progress ms_spent_in_io weighted_ms_spent_in_io", words, tool.Number)
	report.Set(disk.Text("device"), disk)
}

func addDevice(report *value.Dict, line string, _ []string) {
	name, counters, isDevice := strings.Cut(strings.TrimSpace(line), ":")
	if !isDevice {
		return
	}
	report.Child(name).Set("iface", value.Str(name))
	report.Child(name).Update(tool.Record("rx_bytes rx_packets rx_errs rx_drop rx_fifo rx_frame rx_compressed rx_multicast "+
		"tx_bytes tx_packets tx_errs tx_drop tx_fifo tx_colls tx_carrier tx_compressed", strings.Fields(counters), tool.Number))
}

func networkStats(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	var heading []string
	return readProc(env, "net/netstat", func(report *value.Dict, _ string, words []string) {
		if heading != nil && heading[0] == words[0] {
			report.Set(strings.TrimSuffix(words[0], ":"), tool.Record(strings.Join(heading[1:], " "), words[1:], tool.Number))
		}
		heading = words
	})
}

// space is a file system's size in bytes. What is free but not available is kept for root.
type space struct{ total, free, available int64 }

func spaceOf(path string) (space, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(path, &stat); err != nil {
		return space{}, fmt.Errorf("%s: %w", path, err)
	}
	block := int64(stat.Bsize) //nolint:unconvert // its type differs between systems
	return space{int64(stat.Blocks) * block, int64(stat.Bfree) * block, int64(stat.Bavail) * block}, nil
}

type usageArgs struct {
	Wanted []string `arg:"*args" doc:"Paths, and globs of file system types. By default, all that is mounted."`
}

func diskUsage(_ context.Context, env *module.Env, a usageArgs) (*value.Dict, error) {
	if len(a.Wanted) == 0 {
		a.Wanted = []string{"*"}
	}
	usage := value.NewDict()
	for _, wanted := range a.Wanted {
		paths := []string{wanted}
		if !path.IsAbs(wanted) {
			mounts, err := partitions(env)
			paths = nil
			if err != nil {
				return nil, err
			}
			for _, mount := range mounts {
				if matches, _ := path.Match(wanted, mount.Text("fstype")); matches {
					paths = append(paths, mount.Text("mountpoint"))
				}
			}
		}
		for _, mounted := range paths {
			if size, err := spaceOf(mounted); err == nil {
				usage.Set(mounted, value.DictOf("available", size.available, "total", size.total))
			} else if slices.Contains(a.Wanted, mounted) {
				return nil, err
			}
		}
	}
	return usage, nil
}

func partitions(env *module.Env) (mounts []*value.Dict, err error) {
	rows, err := sysfile.ReadRows(env.Host, "/proc/mounts")
	for _, words := range rows {
		mounts = append(mounts, tool.Record("device mountpoint fstype opts", words, func(field string) value.Value {
			return value.Str(sysfile.Unescape(field))
		}))
	}
	return mounts, err
}
