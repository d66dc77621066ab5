// Package git keeps repositories cloned and configured, by running git.
// No message holds the credentials of a URL.
package git

import "github.com/brine-cm/brine/internal/module"

// Module returns the git functions and states.
func Module() module.Module {
	configMatches := module.Query("git.config_get_regexp", "Map the settings whose keys match a regular expression to their values.", configGetRegexp)
	return module.Module{
		Available: module.NeedsProgram("git"),
		Functions: []*module.Function{
			module.Action("git.add", "Add a file to the index.", onFile("add", "--verbose")),
			module.Action("git.archive", "Write a revision to an archive.", archive).
				Ordered("cwd output rev prefix git_opts user password ignore_retcode output_encoding"),
			module.Action("git.branch", "Create, rename or delete a branch.", branch),
			module.Action("git.checkout", "Check out a revision.", checkout),
			module.Action("git.clone", "Clone a repository.", clone),
			module.Action("git.commit", "Commit what is staged.", commit).
				Ordered("cwd message opts git_opts user password filename ignore_retcode output_encoding"),
			module.Query("git.config_get", "Return a setting, or None.", configGet),
			configMatches, configMatches.Alias("git.config_get_regex"),
			module.Action("git.config_set", "Set a setting, and return its values.", configSet),
			module.Action("git.config_unset", "Remove a setting.", configUnset),
			module.Query("git.current_branch", "Return the branch that is checked out, or HEAD.", currentBranch),
			module.Query("git.describe", "Name a revision by the nearest tag.", describe),
			module.Query("git.diff", "Return the differences between revisions, the index or files.", diff),
			module.Action("git.discard_local_changes", "Restore files from the index.", discardLocalChanges),
			module.Action("git.fetch", "Fetch from a remote, and return the refs that changed.", fetch),
			module.Action("git.init", "Create a repository.", initialize),
			module.Query("git.is_worktree", "Tell whether a folder is in a linked worktree.", isWorktree).
				Ordered("cwd user password output_encoding"),
			module.Query("git.list_branches", "List the branches.", listBranches),
			module.Query("git.list_tags", "List the tags.", listTags),
			module.Query("git.list_worktrees", "Describe the worktrees.", listWorktrees).
				Ordered("cwd stale user password output_encoding"),
			module.Query("git.ls_remote", "Map a remote's refs to their ids.", lsRemote),
			module.Action("git.merge", "Merge a revision.", merge).
				Ordered("cwd rev opts git_opts user password identity ignore_retcode output_encoding"),
			module.Query("git.merge_base", "Find common ancestors, or test for one.", mergeBase),
			module.Query("git.merge_tree", "Show a three-way merge without making it.", mergeTree),
			module.Action("git.pull", "Fetch and merge.", withOptions("pull")).
				Ordered("cwd opts git_opts user password identity ignore_retcode saltenv output_encoding"),
			module.Action("git.push", "Push to a remote.", push),
			module.Action("git.rebase", "Rebase the current branch.", rebase),
			module.Query("git.remote_get", "Return a remote's URLs.", remoteGet).
				Ordered("cwd remote user password redact_auth ignore_retcode output_encoding"),
			module.Query("git.remote_refs", "Map the refs at a URL to their ids.", remoteRefs).
				Ordered("url heads tags user password identity https_user https_pass ignore_retcode"),
			module.Action("git.remote_set", "Add a remote, or change its URLs.", remoteSet).
				Ordered("cwd url remote user password https_user https_pass push_url push_https_user"),
			module.Query("git.remotes", "Map the remotes to their URLs.", remotes).
				Ordered("cwd user password redact_auth ignore_retcode output_encoding"),
			module.Action("git.reset", "Run git reset.", withOptions("reset")).
				Ordered("cwd opts git_opts user password identity ignore_retcode output_encoding"),
			module.Query("git.rev_parse", "Run git rev-parse.", revParse),
			module.Query("git.revision", "Return the id of a revision.", revision),
			module.Action("git.rm", "Remove a file from the index and the tree.", onFile("rm")),
			module.Action("git.stash", "Run git stash.", stash),
			module.Query("git.status", "List the changed files by kind of change.", status),
			module.Action("git.submodule", "Run git submodule.", submodule).
				Ordered("cwd command opts git_opts user password identity ignore_retcode saltenv"),
			module.Action("git.symbolic_ref", "Read, set or delete a symbolic ref.", symbolicRef),
			module.Action("git.tag", "Create or delete a tag.", tag),
			module.Query("git.version", "Return git's version.", version),
			module.Action("git.worktree_add", "Add a worktree.", worktreeAdd),
			module.Action("git.worktree_prune", "Forget the worktrees that are gone.", worktreePrune),
			module.Action("git.worktree_rm", "Delete a linked worktree.", worktreeRemove).
				Ordered("cwd user output_encoding"),
		},
		States: []*module.State{
			module.DefineState("git.latest", "Keep a clone at the latest commit of a revision.", planLatest),
			module.DefineState("git.detached", "Keep a clone at a revision, with a detached HEAD.", planDetached),
			module.DefineState("git.cloned", "Keep a repository cloned, and never update it.", planCloned),
			module.DefineState("git.present", "Keep a repository in a folder.", planPresent),
			module.DefineState("git.config_set", "Keep a setting of git.", planConfigSet),
			module.DefineState("git.config_unset", "Keep settings of git unset.", planConfigUnset),
		},
	}
}
