// Package test holds the test.* functions, which probe a minion, and the test.*
// states, which trees use as guards, notices and placeholders.
package test

import "github.com/brine-cm/brine/internal/module"

// Module declares the test functions and states.
func Module() module.Module {
	report := module.Query("test.versions_report", "Describe the versions of Brine and its libraries.", versionsReport)
	hash := module.Query("test.random_hash", "Return the hash of a random number.", randomHash)
	arg := module.Query("test.arg", "Return the arguments.", echoArgs)
	return module.Module{
		Functions: []*module.Function{
			module.Query("test.ping", "Return True, to show that the minion answers.", constant(true)),
			module.Query("test.true", "Return True.", constant(true)),
			module.Query("test.false", "Return False.", constant(false)),
			module.Query("test.echo", "Return the argument.", echo),
			module.Query("test.outputter", "Return the argument, to try an outputter on.", echoData),
			arg, arg.Alias("test.arg_clean"),
			module.Query("test.kwarg", "Return the keyword arguments.", echoKeywords),
			module.Query("test.arg_type", "Return the types of the arguments.", echoTypes),
			module.Query("test.arg_repr", "Return the arguments as Python writes them.", echoRepr),
			module.Query("test.sleep", "Wait, and return True.", sleep),
			module.Query("test.rand_sleep", "Wait a random time, and return True.", randomSleep),
			module.Query("test.fib", "Return a Fibonacci number, and the seconds that it took.", fibonacci),
			module.Query("test.collatz", "Return a Collatz sequence, and the seconds that it took.", collatz),
			hash, hash.Alias("test.rand_str"),
			module.Query("test.retcode", "Return True, and give the job a status.", retcode),
			module.Query("test.exception", "Fail with a message.", fail),
			module.Query("test.raise_exception", "Fail as the named Python exception would.", raise),
			module.Query("test.assertion", "Fail unless the argument is true.", assert),
			module.Action("test.cross_test", "Call another function.", crossCall),
			module.Action("test.try", "Call another function, and return None if it fails.", try),
			module.Query("test.version", "Return the version of Salt that Brine stands in for.", saltVersion),
			module.Query("test.versions_information", "Return the versions of Brine and its libraries.", versions),
			report, report.Alias("test.versions"),
			module.Query("test.conf_test", "Return the setting test.foo.", confTest),
			module.Query("test.get_opts", "Return the configuration.", getOpts),
			module.Query("test.opts_pkg", "Return the configuration with the grains.", optsWithGrains),
			module.Query("test.provider", "Return the name of the Salt module whose work a module does here.", provider),
			module.Query("test.providers", "Map those names to the modules.", providers),
		},
		States: []*module.State{
			module.DefineState("test.nop", "Do nothing. It takes any argument, for other states to `use`.", planNop),
			module.DefineState("test.succeed_without_changes", "Succeed.", planSuccess),
			module.DefineState("test.succeed_with_changes", "Succeed, and pretend to change something.", planChange),
			module.DefineState("test.fail_without_changes", "Fail.", planFailure),
			module.DefineState("test.fail_with_changes", "Fail, and pretend to change something.", planFailedChange),
			module.DefineState("test.configurable_test_state", "Report what the arguments say.", planConfigured),
			module.DefineState("test.show_notification", "Show a text in the results.", planNotification),
			module.DefineState("test.check_pillar", "Fail unless pillar keys exist and have the right types.", planPillarCheck),
			module.DefineState("test.mod_watch", "Report which watched states changed.", planWatch),
		},
	}
}
