// Package module holds the contracts between Brine's core and its modules: how
// a function or a state is declared, how its arguments are bound, and the [Env]
// that it runs in.
//
// A module's package exports one function that returns a [Module]:
//
//	func Module() module.Module {
//		return module.Module{
//			Functions: []*module.Function{
//				module.Query("timezone.get_zone", "Return the system's time zone.", getZone),
//				module.Action("timezone.set_zone", "Set the system's time zone.", setZone),
//			},
//			States: []*module.State{
//				module.DefineState("timezone.system", "Keep the system in a time zone.", planSystem),
//			},
//		}
//	}
//
// # Arguments
//
// Arguments are a struct. Binding, validation, sys.doc and the reference pages
// all derive from it:
//
//	type systemArgs struct {
//		Name string `arg:"name,required" doc:"The zone, such as Europe/Oslo."`
//		UTC  bool   `arg:"utc" default:"true" doc:"Keep the hardware clock in UTC."`
//	}
//
// Fields take positional arguments in their order, which must be Salt's unless
// [Function.Ordered] gives that. The fields of an embedded struct count as the
// outer one's. The arg tag is a name and then any of these options:
//
//	required     it must be given
//	alias=other  a second name for it
//	unsupported  Salt honours it and Brine does not: a true value is refused
//	inert        it is accepted and has no effect on these systems, as win_owner
//
// The field of an unsupported or inert argument is written `_ struct{}`, and
// needs no doc tag. The name "*args" collects further positional arguments in a
// []value.Value or []string, and "**kwargs" further keywords in a *value.Dict,
// which is never nil. Without "**kwargs" an unknown keyword is an error, or a
// warning if the struct embeds [Lenient].
//
// Binding is as loose as real trees need. By the field's type:
//
//	string       any scalar, as text; also named types such as [Secret]
//	bool         anything, by Python's truth
//	int, float64 a number, or text that spells one
//	[]string     one scalar or a list of them
//	value.Value  anything, as it is; nil when not given
//	[]value.Value one value or a list of them
//	*value.Dict  a mapping, or a list of mappings, which are joined
//	a [Binder]   whatever it accepts, as host.Mode does
//	*T           as T; nil when not given, so that "unset" differs from zero
//
// None counts as not given, except that it is false for a bool and None for a
// value.Value. Bound values belong to the caller: copy before changing one.
//
// # States
//
// A state inspects the machine through env.Host and returns a [Plan]. Only the
// plan's steps get a host.Writer, and a dry run does not call them, so no state
// asks whether the run is dry. An error from the planner fails the state, in a
// dry run too, with the error's text as its comment.
//
// A module reacts to watch and listen by declaring the state "NAME.mod_watch".
// It gets the watching state's arguments, and that state's function as "sfun".
package module
