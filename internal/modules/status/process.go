package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

// process is what /proc says of one.
type process struct {
	id      int
	name    string
	command []string
	uid     int
	stat    []string // the fields of its stat file that follow the name
}

// Places in process.stat, from proc(5).
const (
	stateField   = 0
	parentField  = 1
	timesField   = 11
	niceField    = 16
	threadsField = 17
	startField   = 19
)

// readProcess returns false for a process that has ended.
func readProcess(h *host.Reader, id int) (process, bool) {
	p := process{id: id}
	stat := p.read(h, "stat")
	open := strings.Index(stat, "(")
	closing := strings.LastIndex(stat, ")")
	if open < 0 || closing < open {
		return p, false
	}
	p.name = stat[open+1 : closing]
	p.stat = strings.Fields(stat[closing+1:])
	if line := strings.TrimRight(p.read(h, "cmdline"), "\x00"); line != "" {
		p.command = strings.Split(line, "\x00")
		if full := path.Base(p.command[0]); len(p.name) >= 15 && strings.HasPrefix(full, p.name) { // The kernel cuts names short.
			p.name = full
		}
	}
	p.uid, _ = strconv.Atoi(tool.After(strings.Fields(p.read(h, "status")), "Uid:"))
	return p, len(p.stat) > startField
}

func (p process) path(file string) string { return fmt.Sprintf("/proc/%d/%s", p.id, file) }

func (p process) read(h *host.Reader, file string) string {
	text, _ := h.ReadText(p.path(file)) // It may end at any moment.
	return text
}

func (p process) state() string {
	return cmp.Or(map[string]string{
		"R": "running", "S": "sleeping", "D": "disk-sleep", "T": "stopped", "t": "tracing-stop", "Z": "zombie", "X": "dead", "I": "idle",
	}[p.stat[stateField]], "?")
}

func (p process) times() *value.Dict {
	return tool.Record("user system children_user children_system", p.stat[timesField:], tickSeconds)
}

func (p process) busy() float64 { return float(p.times(), "user") + float(p.times(), "system") }

func (p process) describe(ctx context.Context, env *module.Env) *value.Dict {
	boot, _ := bootSeconds(env)
	age, _ := value.AsFloat(tickSeconds(p.stat[startField]))
	program, _ := env.Host.Readlink(p.path("exe"))
	folder, _ := env.Host.Readlink(p.path("cwd"))
	sizes := tool.Record("vms rss shared text lib data dirty", strings.Fields(p.read(env.Host, "statm")), func(pages string) value.Value {
		count, _ := strconv.Atoi(pages)
		return value.Int(count * os.Getpagesize())
	})
	return value.DictOf("pid", p.id, "ppid", tool.Number(p.stat[parentField]), "name", p.name, "cmdline", p.command,
		"username", env.Host.UserName(ctx, p.uid), "status", p.state(), "create_time", boot+age, "exe", program, "cwd", folder,
		"nice", tool.Number(p.stat[niceField]), "num_threads", tool.Number(p.stat[threadsField]),
		"cpu_times", p.times(), "memory_info", sizes)
}

func listIDs(_ context.Context, env *module.Env, _ module.NoArgs) (ids []int, err error) {
	entries, err := env.Host.ReadDir("/proc")
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids, err
}

func processes(ctx context.Context, env *module.Env) (all []process, err error) {
	ids, err := listIDs(ctx, env, module.NoArgs{})
	for _, id := range ids {
		if p, alive := readProcess(env.Host, id); alive {
			all = append(all, p)
		}
	}
	return all, err
}

type idArg struct {
	ID int `arg:"pid,required" doc:"The process id."`
}

type infoArgs struct {
	idArg
	Attributes []string `arg:"attrs" doc:"Only these attributes."`
}

func processInfo(ctx context.Context, env *module.Env, a infoArgs) (*value.Dict, error) {
	p, alive := readProcess(env.Host, a.ID)
	if !alive {
		return nil, fmt.Errorf("process PID not found (pid=%d)", a.ID)
	}
	info, chosen := p.describe(ctx, env), value.NewDict()
	if len(a.Attributes) == 0 {
		return info, nil
	}
	for _, name := range a.Attributes {
		if !info.Has(name) {
			return nil, fmt.Errorf("the attribute '%s' is not among %s", name, value.Repr(value.NewList(info.Keys()...)))
		}
		chosen.Set(name, info.Get(name))
	}
	return chosen, nil
}

type patternArgs struct {
	Pattern string `arg:"pattern,required" doc:"Text that the name of the process holds."`
	User    string `arg:"user" doc:"Only this user's processes."`
}

type fullArg struct {
	Full bool `arg:"full" doc:"Look in the whole command line."`
}

type grepArgs struct {
	patternArgs
	fullArg
	IsRegex bool `arg:"pattern_is_regex" doc:"The pattern is a regular expression."`
}

func (a grepArgs) find(ctx context.Context, env *module.Env) (ids []int, err error) {
	if !a.IsRegex {
		a.Pattern = pyre.Escape(a.Pattern)
	}
	pattern, err := pyre.Compile(a.Pattern, 0)
	if err != nil {
		return nil, err
	}
	all, err := processes(ctx, env)
	for _, p := range all {
		if a.Full {
			p.name = strings.Join(p.command, " ")
		}
		if matches, err := pattern.MatchString(p.name); err != nil {
			return nil, err
		} else if matches && (a.User == "" || a.User == env.Host.UserName(ctx, p.uid)) {
			ids = append(ids, p.id)
		}
	}
	return ids, err
}

func grepProcesses(ctx context.Context, env *module.Env, a grepArgs) (any, error) {
	ids, err := a.find(ctx, env)
	if len(ids) == 0 {
		return nil, err
	}
	return ids, err
}

type signalArg struct {
	Signal int `arg:"signal" default:"15" doc:"The number of the signal."`
}

type killArgs struct {
	idArg
	signalArg
}

func signalProcess(_ context.Context, _ *module.Env, _ *host.Writer, a killArgs) (bool, error) {
	if a.ID <= 0 { // To the kernel, those mean many processes.
		return false, fmt.Errorf("%d is not a process id", a.ID)
	}
	err := syscall.Kill(a.ID, syscall.Signal(a.Signal))
	if errors.Is(err, syscall.ESRCH) {
		return false, nil
	}
	return err == nil, err
}

type killMatchingArgs struct {
	patternArgs
	signalArg
	fullArg
}

func signalMatching(ctx context.Context, env *module.Env, w *host.Writer, a killMatchingArgs) (any, error) {
	if a.Pattern == "" {
		return nil, errors.New("an empty pattern would match every process")
	}
	ids, err := grepArgs{patternArgs: a.patternArgs, fullArg: a.fullArg}.find(ctx, env)
	ids = slices.DeleteFunc(ids, func(id int) bool {
		if id == os.Getpid() { // Its own command line may hold the pattern.
			return true
		}
		sent, sendErr := signalProcess(ctx, env, w, killArgs{idArg{id}, a.signalArg})
		err = errors.Join(err, sendErr)
		return !sent
	})
	if len(ids) == 0 {
		return nil, err
	}
	return value.DictOf("killed", ids), err
}

type stateArg struct {
	State string `arg:"status,required" doc:"Such as running, sleeping, stopped or zombie."`
}

func inState(ctx context.Context, env *module.Env, a stateArg) (found []*value.Dict, err error) {
	all, err := processes(ctx, env)
	for _, p := range all {
		if p.state() == a.State {
			found = append(found, value.DictOf("pid", p.id, "name", p.name))
		}
	}
	return found, err
}

type topArgs struct {
	Count    int     `arg:"num_processes" default:"5" doc:"How many to list."`
	Interval float64 `arg:"interval" default:"3" doc:"Seconds to measure for."`
}

func top(ctx context.Context, env *module.Env, a topArgs) (busiest []*value.Dict, err error) {
	before, err := processes(ctx, env)
	if err = cmp.Or(err, module.Sleep(ctx, module.Seconds(a.Interval))); err != nil {
		return nil, err
	}
	after, err := processes(ctx, env)
	used := map[int]float64{}
	for _, p := range before {
		used[p.id] -= p.busy()
	}
	for _, p := range after {
		used[p.id] += p.busy()
	}
	slices.SortStableFunc(after, func(a, b process) int { return cmp.Compare(used[b.id], used[a.id]) })
	for _, p := range after[:max(0, min(a.Count, len(after)))] {
		info := p.describe(ctx, env)
		command := info.Get("cmdline")
		if len(p.command) == 0 {
			command = info.Get("name")
		}
		busiest = append(busiest, value.DictOf("cmd", command, "user", info.Get("username"), "status", p.state(), "pid", p.id,
			"create_time", info.Get("create_time"), "cpu", p.times(), "mem", info.Get("memory_info")))
	}
	return busiest, err
}
