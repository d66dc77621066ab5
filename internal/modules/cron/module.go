// Package cron holds the cron.* functions and states. They manage the section of
// a crontab below Salt's marker, and keep every line that they do not change.
package cron

import "github.com/brine-cm/brine/internal/module"

// Module returns the cron module.
func Module() module.Module {
	list := module.Query("cron.list_tab", "Return the jobs and variables of a user's crontab.", listTab)
	remove := module.Action("cron.rm_job", "Remove a job.", removeJob)
	return module.Module{
		Available: module.NeedsProgram("crontab"),
		Functions: []*module.Function{
			list, list.Alias("cron.ls"), remove, remove.Alias("cron.rm"),
			module.Query("cron.raw_cron", "Return the text of a user's crontab.", rawTab),
			module.Query("cron.get_entry", "Return a job by its identifier or command, or False.", getEntry),
			module.Action("cron.set_job", "Add or update a job.", setJob),
			module.Action("cron.set_special", "Add or update a job with a schedule such as @reboot.", setSpecial),
			module.Action("cron.rm_special", "Remove a job with a schedule such as @reboot.", removeSpecial),
			module.Action("cron.set_env", "Set a variable.", setVariable),
			module.Action("cron.rm_env", "Remove a variable.", removeVariable),
			module.Action("cron.write_cron_file", "Install a file as a user's crontab.", installFile),
			module.Action("cron.write_cron_file_verbose", "Install a file as a user's crontab, and return what crontab said.", installVerbosely),
		},
		States: []*module.State{
			module.DefineState("cron.present", "Keep a job in a user's crontab.", planPresent),
			module.DefineState("cron.absent", "Remove a job from a user's crontab.", planAbsent),
			module.DefineState("cron.env_present", "Keep a variable in a user's crontab.", planVariable),
			module.DefineState("cron.env_absent", "Remove a variable from a user's crontab.", planNoVariable),
			module.DefineState("cron.file", "Keep a user's whole crontab the same as a file.", planFile),
		},
	}
}
