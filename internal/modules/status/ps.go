package status

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

// PS returns the ps module.
func PS() module.Module {
	return module.Module{Available: needsProc, Functions: []*module.Function{
		module.Query("ps.get_pid_list", "List the ids of all processes.", listIDs),
		module.Query("ps.proc_info", "Describe a process.", processInfo),
		module.Query("ps.pgrep", "List the ids of the processes that match, or return None.", grepProcesses),
		module.Query("ps.status", "List the processes that are in a state such as running.", inState),
		module.Query("ps.top", "Describe the processes that use the most processor time.", top),
		module.Action("ps.kill_pid", "Send a signal to a process.", signalProcess),
		module.Action("ps.pkill", "Send a signal to the processes that match.", signalMatching),
		module.Query("ps.cpu_percent", "Measure how busy the processors are.", cpuPercent),
		module.Query("ps.cpu_times", "Return the seconds that the processors have spent in each mode.", cpuTimes),
		module.Query("ps.num_cpus", "Return the number of processors.", countCPUs),
		module.Query("ps.virtual_memory", "Describe the use of memory, in bytes.", virtualMemory),
		module.Query("ps.swap_memory", "Describe the use of swap, in bytes.", swapMemory),
		module.Query("ps.total_physical_memory", "Return the bytes of memory.", totalMemory),
		module.Query("ps.boot_time", "Return when the system started.", bootTime),
		module.Query("ps.disk_partitions", "List the mounted file systems.", listPartitions),
		module.Query("ps.disk_usage", "Describe the use of the file system that holds a path.", pathUsage),
		module.Query("ps.disk_partition_usage", "List the mounted file systems with their use.", partitionUsage),
		module.Query("ps.disk_io_counters", "Return the counters of one disk, or of all.", diskCounters),
		module.Query("ps.network_io_counters", "Return the counters of one interface, or of all.", networkCounters),
		module.Query("ps.get_users", "List who is logged in.", loggedIn),
		module.Query("ps.lsof", "Return what lsof says of a program.", openFiles),
		module.Query("ps.netstat", "Return the lines of netstat that hold a name.", linesOf("netstat", "-nap")),
		module.Query("ps.ss", "Return the lines of ss that hold a name.", linesOf("ss", "-neap")),
		module.Query("ps.psaux", "Return the lines of ps aux that match a pattern.", grepPS),
	}, States: []*module.State{module.DefineState("process.absent", "Stop the processes that match.", planAbsent)}}
}

func needsProc(env *module.Env) error {
	if !tool.IsLinux(env) {
		return errors.New("it needs Linux's /proc")
	}
	return nil
}

func percent(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return math.Round(part/whole*1000) / 10
}

// ticksPerSecond is USER_HZ, which Linux fixes for every architecture that Brine runs on.
const ticksPerSecond = 100

func tickSeconds(ticks string) value.Value {
	count, _ := strconv.ParseFloat(ticks, 64)
	return value.Float(count / ticksPerSecond)
}

func float(d *value.Dict, key string) float64 {
	number, _ := value.AsFloat(d.Get(key))
	return number
}

type perCPUArg struct {
	PerCPU bool `arg:"per_cpu" doc:"Give a list, with an item for each processor."`
}

func (a perCPUArg) times(env *module.Env) (times []*value.Dict, err error) {
	rows, err := sysfile.ReadRows(env.Host, "/proc/stat")
	for _, words := range rows {
		if strings.HasPrefix(words[0], "cpu") && a.PerCPU == (words[0] != "cpu") {
			times = append(times, tool.Record("- user nice system idle iowait irq softirq steal guest guest_nice", words, tickSeconds))
		}
	}
	return times, err
}

func oneOrAll[T any](a perCPUArg, items []T) any {
	if a.PerCPU || len(items) == 0 {
		return items
	}
	return items[0]
}

func cpuTimes(_ context.Context, env *module.Env, a perCPUArg) (any, error) {
	times, err := a.times(env)
	return oneOrAll(a, times), err
}

func countCPUs(_ context.Context, env *module.Env, _ module.NoArgs) (int, error) {
	times, err := perCPUArg{true}.times(env)
	return len(times), err
}

type cpuPercentArgs struct {
	Interval float64 `arg:"interval" default:"0.1" doc:"Seconds to measure for."`
	perCPUArg
}

func cpuPercent(ctx context.Context, env *module.Env, a cpuPercentArgs) (any, error) {
	before, err := a.times(env)
	err = errors.Join(err, module.Sleep(ctx, module.Seconds(a.Interval)))
	after, laterErr := a.times(env)
	shares := make([]float64, min(len(before), len(after)))
	for i := range shares {
		spent := func(modes string) (sum float64) {
			for mode := range strings.FieldsSeq(modes) {
				sum += float(after[i], mode) - float(before[i], mode)
			}
			return sum
		}
		busy := spent("user nice system irq softirq steal")
		shares[i] = percent(busy, busy+spent("idle iowait"))
	}
	return oneOrAll(a.perCPUArg, shares), errors.Join(err, laterErr)
}

// memory returns a reader of /proc/meminfo's fields, in bytes.
func memory(env *module.Env) (func(string) int64, error) {
	info, err := readProc(env, "meminfo", addCounter)
	return func(key string) int64 { return int64(float(info, key)) * 1024 }, err
}

func virtualMemory(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	bytes, err := memory(env)
	total := bytes("MemTotal")
	available := bytes("MemAvailable")
	cached := bytes("Cached") + bytes("SReclaimable")
	return value.DictOf("total", total, "available", available, "percent", percent(float64(total-available), float64(total)),
		"used", total-bytes("MemFree")-cached-bytes("Buffers"), "free", bytes("MemFree"), "active", bytes("Active"),
		"inactive", bytes("Inactive"), "buffers", bytes("Buffers"), "cached", cached, "shared", bytes("Shmem"), "slab", bytes("Slab")), err
}

func swapMemory(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	bytes, err := memory(env)
	counters, countErr := readProc(env, "vmstat", addCounter)
	total := bytes("SwapTotal")
	free := bytes("SwapFree")
	page := os.Getpagesize()
	return value.DictOf("total", total, "used", total-free, "free", free, "percent", percent(float64(total-free), float64(total)),
		"sin", int(float(counters, "pswpin"))*page, "sout", int(float(counters, "pswpout"))*page), errors.Join(err, countErr)
}

func totalMemory(_ context.Context, env *module.Env, _ module.NoArgs) (int64, error) {
	bytes, err := memory(env)
	return bytes("MemTotal"), err
}

func bootSeconds(env *module.Env) (float64, error) {
	stats, err := readProc(env, "stat", addCounter)
	return float(stats, "btime"), err
}

type bootArgs struct {
	Format string `arg:"time_format" doc:"A format for strftime. Without it, seconds since 1970."`
}

func bootTime(_ context.Context, env *module.Env, a bootArgs) (any, error) {
	boot, err := bootSeconds(env)
	if a.Format != "" {
		return pytext.Strftime(time.Unix(int64(boot), 0), a.Format, false), err
	}
	return int64(boot), err
}

func loggedIn(ctx context.Context, env *module.Env, _ module.NoArgs) (users []*value.Dict, err error) {
	out, err := tool.Ask(ctx, env.Host, "env", "LC_ALL=C.UTF-8", "who", "-u")
	for _, words := range tool.Rows(out) {
		if len(words) < 6 {
			continue
		}
		started, _ := time.ParseInLocation("2006-01-02 15:04", words[2]+" "+words[3], time.Local)
		users = append(users, value.DictOf("name", words[0], "terminal", words[1], "host", strings.Trim(strings.Join(words[6:], " "), "()"),
			"started", float64(started.Unix()), "pid", tool.Number(words[5])))
	}
	return users, err
}

type nameArg struct {
	Name string `arg:"name,required" doc:"What to look for."`
}

func openFiles(ctx context.Context, env *module.Env, a nameArg) ([]string, error) {
	out, err := tool.Ask(ctx, env.Host, "lsof", "-c", a.Name)
	if env.Host.Which("lsof") != "" {
		err = nil // It also fails when it finds nothing.
	}
	return []string{a.Name, out}, err
}

func linesOf(command ...string) func(context.Context, *module.Env, nameArg) ([]any, error) {
	return func(ctx context.Context, env *module.Env, a nameArg) ([]any, error) {
		out, err := tool.Ask(ctx, env.Host, command...)
		return []any{a.Name, slices.DeleteFunc(tool.Lines(out), func(line string) bool { return !strings.Contains(line, a.Name) })}, err
	}
}

func grepPS(ctx context.Context, env *module.Env, a nameArg) ([]any, error) {
	pattern, err := pyre.Compile(a.Name, 0)
	if err != nil {
		return nil, err
	}
	out, err := tool.Ask(ctx, env.Host, "ps", "aux")
	lines := slices.DeleteFunc(tool.Lines(out), func(line string) bool {
		matches, _ := pattern.MatchString(line)
		return !matches || strings.Contains(line, "ps.psaux")
	})
	return []any{a.Name, lines, fmt.Sprintf("%d occurrence(s).", len(lines))}, err
}
