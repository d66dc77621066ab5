// Package cmd runs the commands and scripts that a tree or an operator gives.
package cmd

import "github.com/brine-cm/brine/internal/module"

// Module declares the cmd functions and states.
func Module() module.Module {
	wait := module.DefineState("cmd.wait", "Run a command only when a watched state changes.", planNothing[runStateArgs])
	return module.Module{
		Functions: []*module.Function{
			module.Action("cmd.run", "Run a command, and return its output and error output together.", runCombined),
			module.Action("cmd.shell", "Like cmd.run, but always through a shell.", runInShell).
				Ordered("cmd cwd stdin runas group shell env clean_env template"),
			module.Action("cmd.run_stdout", "Run a command, and return its output.", runStdout),
			module.Action("cmd.run_stderr", "Run a command, and return its error output.", runStderr),
			module.Action("cmd.run_all", "Run a command, and return its pid, status, output and error output.", runAll),
			module.Action("cmd.retcode", "Run a command, and return its exit status.", runRetcode),
			module.Action("cmd.run_bg", "Start a command, and return its pid without waiting.", runBackground).
				Ordered("cmd cwd runas group shell python_shell env clean_env template"),
			module.Action("cmd.run_chroot", "Like cmd.run_all, inside another root folder.", runChroot),
			module.Action("cmd.script", "Fetch a script and run it; returns as cmd.run_all does.", runScript),
			module.Action("cmd.script_retcode", "Fetch a script, run it, and return its exit status.", scriptRetcode),
			module.Action("cmd.exec_code", "Run source code with an interpreter, and return its output.", execCode).
				Ordered("lang code cwd args"),
			module.Action("cmd.exec_code_all", "Run source code with an interpreter; returns as cmd.run_all does.", execCodeAll).
				Ordered("lang code cwd args"),
			module.Action("cmd.tty", "Write text to a terminal.", writeToTerminal),
			module.Query("cmd.which", "Return the path of a program, or None.", which),
			module.Query("cmd.which_bin", "Return the path of the first of some programs that is installed, or None.", whichOf),
			module.Query("cmd.has_exec", "Tell whether a program is installed.", hasProgram),
			module.Query("cmd.shells", "List the login shells in /etc/shells.", listShells),
		},
		States: []*module.State{
			module.DefineState("cmd.run", "Run a command through a shell.", planRun),
			module.DefineState("cmd.script", "Fetch a script and run it.", planScript),
			wait,
			wait.Alias("cmd.watch"),
			module.DefineState("cmd.wait_script", "Run a script only when a watched state changes.", planNothing[scriptStateArgs]),
			module.DefineState("cmd.mod_watch", "Run the command or script of a state whose watch fired.", planWatch),
		},
	}
}
