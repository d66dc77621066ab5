package disk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type tunedArgs struct {
	Name                string `arg:"name,required" doc:"The device."`
	ReadAhead           string `arg:"read-ahead" doc:"The device's read-ahead, in sectors."`
	FileSystemReadAhead string `arg:"filesystem-read-ahead" doc:"The file system's read-ahead, in sectors."`
	ReadOnly            *bool  `arg:"read-only" doc:"Whether it is read-only."`
	ReadWrite           *bool  `arg:"read-write" doc:"Whether it is writable."`
}

func planTuned(ctx context.Context, env *module.Env, a tunedArgs) (module.Plan, error) {
	plan := module.Plan{Pending: "Changes to " + a.Name + " will be applied ", Comment: "Block device " + a.Name + " successfully modified "}
	device := deviceArg{a.Name}
	current, err := dump(ctx, env, dumpArgs{device, []string{"getro", "getra", "getfra"}})
	if err != nil {
		return tool.Doubtful(plan.Pending, err), nil // An earlier state may create it.
	}
	keep := func(key, have, want string, change tuneArgs) {
		change.deviceArg = device
		if want != "" && have != want {
			plan.Add(key, "Changed from "+have+" to "+want, tool.Calls(env, tune, change))
		}
	}
	text := func(on bool) string { return value.String(value.Bool(on)) }
	readOnly := current.Text("getro") == "1"
	keep("read-ahead", current.Text("getra"), a.ReadAhead, tuneArgs{ReadAhead: a.ReadAhead})
	keep("filesystem-read-ahead", current.Text("getfra"), a.FileSystemReadAhead, tuneArgs{FileSystemReadAhead: a.FileSystemReadAhead})
	if on := a.ReadOnly; on != nil {
		keep("read-only", text(readOnly), text(*on), tuneArgs{ReadOnly: *on, ReadWrite: !*on})
	}
	if on := a.ReadWrite; on != nil {
		keep("read-write", text(!readOnly), text(*on), tuneArgs{ReadOnly: !*on, ReadWrite: *on})
	}
	if len(plan.Steps) == 0 {
		plan.Comment = "Block device " + a.Name + " already in correct state"
	}
	return plan, nil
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
