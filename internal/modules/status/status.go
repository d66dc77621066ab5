// Package status holds the status.* and ps.* functions, which report on the running system.
package status

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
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

// Module returns the status module.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Query("status.uptime", "Tell for how long the system has run.", uptime),
		module.Query("status.loadavg", "Return the load averages.", loadAverages),
		module.Query("status.nproc", "Return the number of processors that can be used.", processors),
		module.Query("status.version", "Return the kernel's version line.", kernelVersion),
		module.Query("status.time", "Return the current time.", currentTime),
		module.Query("status.w", "List who is logged in.", whoIsOn),
		module.Query("status.procs", "Map each process id to its user and command.", processTable),
		module.Query("status.pid", "Return the ids of the processes that match a pattern, one a line.", matchingIDs),
		module.Query("status.diskusage", "Return the total and available bytes of some file systems.", diskUsage),
		module.Query("status.meminfo", "Return /proc/meminfo.", fromProc("meminfo", addMemory)),
		module.Query("status.cpuinfo", "Return /proc/cpuinfo, of the last processor.", fromProc("cpuinfo", addCPUInfo)),
		module.Query("status.cpustats", "Return /proc/stat.", fromProc("stat", addCPUStats)),
		module.Query("status.diskstats", "Return /proc/diskstats.", fromProc("diskstats", addDiskStats)),
		module.Query("status.vmstats", "Return /proc/vmstat.", fromProc("vmstat", addCounter)),
		module.Query("status.netdev", "Return /proc/net/dev.", fromProc("net/dev", addDevice)),
		module.Query("status.netstats", "Return /proc/net/netstat.", networkStats),
		module.Query("status.all_status", "Return what most of the status functions do.", everything),
		module.Query("status.custom", "Return the items that settings such as status.meminfo.custom list.", custom),
	}}
}

func upSeconds(ctx context.Context, env *module.Env) (int, error) {
	if tool.IsLinux(env) {
		rows, err := sysfile.ReadRows(env.Host, "/proc/uptime")
		if len(rows) == 0 {
			return 0, errors.Join(errors.New("the kernel tells no uptime"), err)
		}
		return value.ToInt(tool.Number(rows[0][0]))
	}
	out, err := tool.Ask(ctx, env.Host, "sysctl", "-n", "kern.boottime")
	var boot int
	if err == nil {
		_, err = fmt.Sscanf(out, "{ sec = %d", &boot)
	}
	return int(time.Now().Unix()) - boot, err
}

func uptime(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	const day = 24 * 3600
	seconds, err := upSeconds(ctx, env)
	boot := time.Now().UTC().Add(-time.Duration(seconds) * time.Second)
	report := value.DictOf("seconds", seconds, "since_iso", boot.Format("2006-01-02T15:04:05.000000"), "since_t", boot.Unix(),
		"days", seconds/day, "time", fmt.Sprintf("%d:%d", seconds%day/3600, seconds%3600/60))
	if out, err := tool.Ask(ctx, env.Host, "who", "-s"); err == nil {
		report.Set("users", value.Int(len(tool.Lines(out))))
	}
	return report, err
}

func loadAverages(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	text, err := env.Host.ReadText("/proc/loadavg")
	if !tool.IsLinux(env) {
		text, err = tool.Ask(ctx, env.Host, "sysctl", "-n", "vm.loadavg")
	}
	return tool.Record("1-min 5-min 15-min", strings.Fields(strings.Trim(text, "{}")), tool.Number), err
}

func processors(context.Context, *module.Env, module.NoArgs) (int, error) {
	return runtime.NumCPU(), nil
}

func kernelVersion(ctx context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	if !tool.IsLinux(env) {
		return tool.Ask(ctx, env.Host, "sysctl", "-n", "kern.version")
	}
	text, err := env.Host.ReadText("/proc/version")
	return strings.TrimSpace(text), err
}

type timeArgs struct {
	Format string `arg:"format" default:"%A, %d. %B %Y %I:%M%p" doc:"A format for strftime."`
}

func currentTime(_ context.Context, _ *module.Env, a timeArgs) (string, error) {
	return pytext.Strftime(time.Now(), a.Format, false), nil
}

func whoIsOn(ctx context.Context, env *module.Env, _ module.NoArgs) (sessions []*value.Dict, err error) {
	flags, keys := "-fh", "user tty login idle jcpu pcpu"
	if !tool.IsLinux(env) {
		flags, keys = "-h", "user tty from login idle"
	}
	out, err := tool.Ask(ctx, env.Host, "w", flags)
	for _, words := range tool.Rows(out) {
		session := tool.Record(keys, words, tool.Text)
		session.Set("what", value.Str(strings.Join(words[session.Len():], " ")))
		sessions = append(sessions, session)
	}
	return sessions, err
}

func processTable(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, "ps", "-A", "-ww", "-o", "pid=", "-o", "user=", "-o", "command=")
	table := value.NewDict()
	for _, words := range tool.Rows(out) {
		if len(words) > 1 {
			table.Set(words[0], value.DictOf("user", words[1], "cmd", strings.Join(words[2:], " ")))
		}
	}
	return table, err
}

type signatureArg struct {
	Pattern string `arg:"sig,required" doc:"A regular expression, sought in the user and the command."`
}

func matchingIDs(ctx context.Context, env *module.Env, a signatureArg) (string, error) {
	pattern, err := pyre.Compile(a.Pattern, 0)
	if err != nil {
		return "", err
	}
	table, err := processTable(ctx, env, module.NoArgs{})
	table.Delete(strconv.Itoa(os.Getpid()))
	var ids []string
	for id := range table.Named() {
		if matches, err := pattern.MatchString(table.Dict(id).Text("user") + " " + table.Dict(id).Text("cmd")); err != nil {
			return "", err
		} else if matches {
			ids = append(ids, id)
		}
	}
	return strings.Join(ids, "\n"), err
}

func everything(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	all := value.NewDict()
	for name := range strings.FieldsSeq("cpuinfo cpustats diskstats diskusage loadavg meminfo netdev netstats uptime vmstats w") {
		report, err := env.Query(ctx, "status."+name, module.Args{})
		if err != nil {
			return nil, fmt.Errorf("status.%s: %w", name, err)
		}
		all.Set(name, report)
	}
	return all, nil
}

func custom(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	settings := env.Pillar.Dict("master").Copy()
	settings.Update(env.Config.Opts)
	chosen := value.NewDict()
	for key, items := range settings.Named() {
		parts := strings.Split(key, ".")
		if len(parts) != 3 || parts[0] != "status" || slices.Contains([]string{"custom", ""}, parts[1]) {
			continue
		}
		report, err := env.Query(ctx, "status."+parts[1], module.Args{})
		if err != nil {
			return nil, err
		}
		fields, _ := report.(*value.Dict)
		for _, item := range value.Strings(items) {
			chosen.Set(item, value.Str("UNKNOWN"))
			if fields.Has(item) {
				chosen.Set(item, fields.Get(item))
			}
		}
	}
	return chosen, nil
}
