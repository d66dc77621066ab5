package disk

import (
	"context"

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
