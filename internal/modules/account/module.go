// Package account holds the user.*, group.* and shadow.* functions and states.
//
// Accounts are read from the system's databases, with no process where those are
// files, and changed only through the system's own tools, which know the locks.
// A password or hash reaches a tool on its standard input.
package account

import (
	"slices"

	"github.com/brine-cm/brine/internal/module"
)

// Module returns the user, group and shadow modules.
func Module() module.Module {
	return module.Module{
		Functions: slices.Concat(userFunctions(), groupFunctions(), shadowFunctions()),
		States: []*module.State{
			module.DefineState("user.present", "Keep a user's account, with its groups, home and password.", planUser),
			module.DefineState("user.absent", "Remove a user's account.", planNoUser),
			module.DefineState("group.present", "Keep a group and its members.", planGroup),
			module.DefineState("group.absent", "Remove a group.", planNoGroup),
		},
	}
}

type nameArg struct {
	Name string `arg:"name,required" doc:"The name of the user or group."`
}

type rootArg struct {
	Root string `arg:"root" doc:"Work on the accounts of the system under this folder (Linux)."`
}

type localArg struct {
	Local bool `arg:"local" doc:"Work on the local files even if a directory has the name, with libuser's tools (Linux)."`
}

type accountArgs struct {
	nameArg
	rootArg
}

type listArgs struct {
	_ struct{} `arg:"refresh,inert"`
	rootArg
}
