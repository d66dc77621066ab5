// Package state holds the state.* functions, which compile and run states.
package state

import "github.com/brine-cm/brine/internal/module"

// Module declares the state.* functions.
func Module() module.Module {
	functions := []*module.Function{
		module.Action("state.apply", "Apply SLS files, or the highstate if none is named.", apply),
		module.Action("state.test", "Show what state.apply would change.", dryRun),
		module.Action("state.sls", "Apply SLS files.", applySLS),
		module.Action("state.sls_id", "Apply one ID of some SLS files, with what it requires.", applyID),
		module.Action("state.highstate", "Apply what the top file gives this minion.", applyHighstate),
		module.Action("state.top", "Apply the highstate of another top file.", applyTop),
		module.Action("state.single", "Apply one state function.", applySingle),
		module.Action("state.template", "Apply an SLS file that is on this machine.", applyTemplate),
		module.Action("state.template_str", "Apply the text of an SLS.", applyText),
		module.Action("state.request", "Dry-run some states, and keep them for state.run_request.", request),
		module.Action("state.run_request", "Apply the states that state.request kept.", runRequest),
	}
	for _, f := range functions {
		f.ShownBy("highstate")
	}
	return module.Module{Functions: append(functions,
		module.Action("state.high", "Apply high data, as state.show_sls prints it.", applyHigh),
		module.Action("state.low", "Apply one chunk, as state.show_lowstate prints it.", applyLow),

		module.Query("state.show_top", "List the SLS files that the top file gives this minion.", showTop),
		module.Query("state.show_highstate", "Show the high data of the highstate.", showHighstate),
		module.Query("state.show_lowstate", "Show the chunks of the highstate, in order.", showLowstate),
		module.Query("state.show_states", "List the SLS files that add states to the highstate.", showStates),
		module.Query("state.show_state_usage", "List the SLS files that the top file does and does not name.", showUsage),
		module.Query("state.show_sls", "Show the high data of some SLS files.", showSLS),
		module.Query("state.show_low_sls", "Show the chunks of some SLS files, before extend and the _in requisites.", showLowSLS),
		module.Query("state.sls_exists", "Tell whether some SLS files exist and compile.", slsExists),
		module.Query("state.id_exists", "Tell whether some SLS files declare all of these IDs.", idExists),

		module.Query("state.running", "Describe the state runs that are under way.", running),
		module.Action("state.pause", "Make a run wait before its next state, or before one ID.", pause),
		module.Action("state.resume", "Let a paused run go on.", resume),
		module.Action("state.soft_kill", "End a run before its next state, or before one ID.", softKill),
		module.Query("state.get_pauses", "Show the pauses of the runs under way.", getPauses),

		module.Action("state.disable", "Block the highstate, SLS files or state functions.", disable),
		module.Action("state.enable", "Lift a block of state.disable.", enable),
		module.Query("state.list_disabled", "List what state.disable has blocked.", listDisabled),
		module.Query("state.check_request", "Show the requests that state.request has kept.", checkRequest),
		module.Action("state.clear_request", "Forget a request, or all of them.", clearRequest),
		module.Action("state.clear_cache", "Remove the compiled states that Salt left in the cache.", clearCache),
	)}
}
