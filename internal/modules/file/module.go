// Package file holds the file.* states and functions.
//
// Its subpackages do the parts that others reuse: manage keeps one file's
// content, owner and mode, edit changes text, and diff describes the change.
package file

import (
	"io/fs"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

// Module returns the file module.
func Module() module.Module {
	return module.Module{
		States:    states(),
		Functions: slices.Concat(queries(), contentQueries(), edits(), actions(), buildingBlocks()),
	}
}

func states() []*module.State {
	return []*module.State{
		module.DefineState("file.managed", "Keep a file's content, owner and mode.", planManaged),
		module.DefineState("file.mod_beacon", "Keep the inotify beacon that file.managed or file.directory asks for.", planBeacon),
		module.DefineState("file.serialize", "Keep data in a file, in a format such as YAML or JSON.", planSerialize),
		module.DefineState("file.decode", "Keep a file whose content is given in Base64.", planDecode),
		module.DefineState("file.directory", "Keep a folder, with its owner and mode.", planDirectory),
		module.DefineState("file.recurse", "Keep a copy of a folder of the file server.", planRecurse),
		module.DefineState("file.symlink", "Keep a symbolic link.", planSymlink),
		module.DefineState("file.hardlink", "Keep a hard link.", planHardlink),
		module.DefineState("file.mknod", "Keep a device file or a named pipe.", planMknod),
		module.DefineState("file.absent", "Remove a file, a link, or a folder with all that it holds.", planAbsent),
		module.DefineState("file.exists", "Fail unless a path exists.", planExists),
		module.DefineState("file.missing", "Fail if a path exists.", planMissing),
		module.DefineState("file.touch", "Create an empty file, or set the times of one that exists.", planTouch),
		module.DefineState("file.copy", "Copy a file or a folder of this machine, unless the copy exists.", planCopy),
		module.DefineState("file.rename", "Move a file or a folder, if it is still there.", planRename),
		module.DefineState("file.replace", "Replace the matches of a regular expression in a file.", planReplace),
		module.DefineState("file.blockreplace", "Keep the text between two marker lines of a file.", planBlockReplace),
		module.DefineState("file.line", "Insert, replace or delete one line of a file.", planLine),
		module.DefineState("file.keyvalue", "Set values in a file of keys and values.", planKeyValue),
		module.DefineState("file.comment", "Turn matching lines into comments.", planComment),
		module.DefineState("file.uncomment", "Turn matching comments back into lines.", planUncomment),
		module.DefineState("file.append", "Add text at the end of a file that lacks it.", planAppend),
		module.DefineState("file.prepend", "Add text at the start of a file that lacks it.", planPrepend),
		module.DefineState("file.patch", "Apply a patch once.", planPatch),
		module.DefineState("file.accumulated", "Gather text for a later file.managed or file.blockreplace.", planAccumulated),
		module.DefineState("file.tidied", "Remove old or large files from a folder.", planTidied),
		module.DefineState("file.pruned", "Remove empty folders.", planPruned),
		module.DefineState("file.retention_schedule", "Thin out a folder of backups.", planRetention),
		module.DefineState("file.cached", "Keep a download in the cache.", planCached),
		module.DefineState("file.not_cached", "Remove a download from the cache.", planNotCached),
	}
}

func queries() []*module.Function {
	backups := module.Query("file.list_backups", "List the backups of a file, newest first.", listBackups)
	return []*module.Function{
		module.Query("file.file_exists", "Tell whether a path leads to a regular file.", pathTest((*host.Reader).IsFile)),
		module.Query("file.directory_exists", "Tell whether a path leads to a folder.", pathTest((*host.Reader).IsDir)),
		module.Query("file.is_link", "Tell whether a path is a symbolic link.", pathTest((*host.Reader).IsLink)),
		module.Query("file.is_hardlink", "Tell whether a file has more than one name.", pathTest(isHardlink)),
		module.Query("file.path_exists_glob", "Tell whether any path matches a glob.", pathTest(anyMatch)),
		module.Query("file.is_chrdev", "Tell whether a path is a character device.", isNode(fs.ModeDevice|fs.ModeCharDevice)),
		module.Query("file.is_blkdev", "Tell whether a path is a block device.", isNode(fs.ModeDevice)),
		module.Query("file.is_fifo", "Tell whether a path is a named pipe.", isNode(fs.ModeNamedPipe)),
		module.Query("file.get_devmm", "Return a device's major and minor numbers.", getDeviceNumbers),
		module.Query("file.access", "Tell whether this process may use a path in some way.", access),
		module.Query("file.stats", "Describe a path.", stats),
		module.Query("file.lstat", "Return the fields of lstat, or nothing for a missing path.", lstat),
		module.Query("file.statvfs", "Describe the file system that holds a path.", statvfs),
		module.Query("file.get_uid", "Return the number of a path's user.", statField("uid")),
		module.Query("file.get_gid", "Return the number of a path's group.", statField("gid")),
		module.Query("file.get_user", "Return the name of a path's user.", statField("user")),
		module.Query("file.get_group", "Return the name of a path's group.", statField("group")),
		module.Query("file.get_mode", "Return a path's mode.", statField("mode")),
		module.Query("file.user_to_uid", "Return a user's number, or empty text if there is no such user.", userToUID),
		module.Query("file.group_to_gid", "Return a group's number, or empty text if there is no such group.", groupToGID),
		module.Query("file.uid_to_user", "Return the name of a user's number.", uidToUser),
		module.Query("file.gid_to_group", "Return the name of a group's number.", gidToGroup),
		module.Query("file.lsattr", "Return the attributes of a file, or of those in a folder.", lsattr),
		module.Query("file.get_selinux_context", "Return a path's SELinux context.", getSELinuxContext),
		module.Query("file.readlink", "Return what a symbolic link leads to.", readlink),
		module.Query("file.readdir", "List a folder.", readdir),
		module.Query("file.diskusage", "Return the bytes in a file, or in all the files under a folder.", diskUsage),
		module.Query("file.open_files", "List the files that processes have open.", openFiles),
		backups, backups.Alias("file.list_backup"),
		module.Query("file.list_backups_dir", "List the backups of all the files of a folder.", listBackupsDir),
		module.Query("file.basename", "Return the last part of a path.", pathText(baseName)),
		module.Query("file.dirname", "Return a path without its last part.", pathText(dirName)),
		module.Query("file.normpath", "Return the shortest form of a path.", pathText(normalPath)),
		module.Query("file.join", "Join the parts of a path.", join),
		module.Query("file.pardir", "Return the name that leads to the parent folder.", parentDir),
	}
}

func contentQueries() []*module.Function {
	return []*module.Function{
		module.Query("file.read", "Return a file's content.", read),
		module.Query("file.seek_read", "Return some bytes of a file.", seekRead),
		module.Query("file.search", "Tell whether a regular expression occurs in a file.", search),
		module.Query("file.contains", "Tell whether a file holds some text.", contains),
		module.Query("file.contains_regex", "Tell whether a regular expression occurs in a line of a file.", containsRegex),
		module.Query("file.contains_glob", "Tell whether a file's text matches a glob.", containsGlob),
		module.Query("file.sed_contains", "Tell whether a pattern of sed occurs in a file.", sedContains),
		module.Query("file.grep", "Run grep on the files that match a glob.", grep),
		module.Query("file.get_hash", "Return a file's checksum.", getHash),
		module.Query("file.get_sum", "Return a file's checksum, or the text 'File not found'.", getSum),
		module.Query("file.check_hash", "Tell whether a file has a checksum.", checkHash),
		module.Query("file.get_diff", "Return the unified diff of two files.", getDiff),
	}
}

func edits() []*module.Function {
	return []*module.Function{
		module.Action("file.replace", "Replace the matches of a regular expression in a file.", replace),
		module.Action("file.blockreplace", "Set the text between two marker lines of a file.", blockReplace),
		module.Action("file.line", "Insert, replace or delete one line of a file.", line),
		module.Action("file.comment", "Turn matching lines into comments.", comment),
		module.Action("file.uncomment", "Turn matching comments back into lines.", uncomment),
		module.Action("file.comment_line", "Comment or uncomment matching lines.", commentLine),
		module.Action("file.append", "Add lines at the end of a file.", appendLines),
		module.Action("file.prepend", "Add lines at the start of a file.", prependLines),
		module.Action("file.write", "Replace a file's content with some lines.", writeLines),
		module.Action("file.seek_write", "Overwrite some bytes of a file.", seekWrite),
		module.Action("file.truncate", "Set a file's length.", truncate),
		module.Action("file.sed", "Edit a file with sed.", sed),
		module.Action("file.psed", "Edit a file as sed would, with Python's regular expressions.", psed),
		module.Action("file.patch", "Apply a patch.", patch),
	}
}

func actions() []*module.Function {
	dropBackup := module.Action("file.delete_backup", "Remove one backup of a file.", deleteBackup)
	return []*module.Function{
		module.Action("file.touch", "Create an empty file, or set the times of one that exists.", touch),
		module.Action("file.mkdir", "Create a folder and its missing parents.", mkdir),
		module.Action("file.makedirs", "Create the missing folders above a path.", makedirs),
		module.Action("file.makedirs_perms", "Create a folder and its missing parents, each with an owner and a mode.", makedirsPerms),
		module.Action("file.symlink", "Create a symbolic link.", symlink),
		module.Action("file.link", "Create a hard link.", link),
		module.Action("file.mknod", "Create a device file or a named pipe.", mknod),
		module.Action("file.mknod_chrdev", "Create a character device.", mknodOf("c")),
		module.Action("file.mknod_blkdev", "Create a block device.", mknodOf("b")),
		module.Action("file.mknod_fifo", "Create a named pipe.", mknodFIFO),
		module.Action("file.copy", "Copy a file or a folder.", copyPath),
		module.Action("file.rename", "Rename a file or a folder within its file system.", rename),
		module.Action("file.move", "Move a file or a folder.", move),
		module.Action("file.remove", "Remove a file, a link, or a folder with all that it holds.", remove),
		module.Action("file.rmdir", "Remove empty folders.", rmdir),
		module.Action("file.find", "Find files, and optionally remove them or run a command on them.", find),
		module.Action("file.chown", "Set a path's user and group.", chown),
		module.Action("file.lchown", "Set a path's user and group, without following a link.", lchown),
		module.Action("file.chgrp", "Set a path's group.", chgrp),
		module.Action("file.set_mode", "Set a path's mode.", setMode),
		module.Action("file.chattr", "Add or remove attributes of files.", chattr),
		module.Action("file.restorecon", "Give a path the SELinux context that the policy has for it.", restorecon),
		module.Action("file.set_selinux_context", "Set parts of a path's SELinux context.", setSELinuxContext),
		module.Action("file.restore_backup", "Put a backup of a file back.", restoreBackup),
		dropBackup, dropBackup.Alias("file.remove_backup"),
	}
}

func buildingBlocks() []*module.Function {
	return []*module.Function{
		module.Query("file.source_list", "Return the first source of a list that exists, and its source_hash.", sourceList),
		module.Query("file.get_source_sum", "Return the checksum that a source_hash stands for.", getSourceSum),
		module.Query("file.extract_hash", "Pick a checksum from a local file of them.", extractHash),
		module.Query("file.apply_template_on_contents", "Render text as a template.", applyTemplate),
		module.Query("file.get_managed", "Fetch and render a source, and return the local file and its checksum.", getManaged),
		module.Query("file.check_managed", "Tell what file.managed would change, in words.", checkManaged),
		module.Query("file.check_managed_changes", "Return the changes that file.managed would make.", checkManagedChanges),
		module.Query("file.check_file_meta", "Return the changes that file.manage_file would make.", checkFileMeta),
		module.Action("file.manage_file", "Give a file its content, owner and mode.", manageFile),
		module.Action("file.check_perms", "Correct a path's owner and mode.", checkPerms),
	}
}
