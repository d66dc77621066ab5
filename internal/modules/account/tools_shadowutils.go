package account

import (
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
)

// linuxTools are those of shadow-utils, or libuser's for adding and deleting.
type linuxTools struct {
	root    string
	libuser bool
}

func (t linuxTools) call(program string, given tool.Line, name string) script {
	line := tool.Line{program}
	line.Pair("--root", t.root)
	line.Add(given...)
	return command(append(line, "--", name)...)
}

// create runs a tool that libuser has its own version of.
func (t linuxTools) create(program string, given tool.Line, name string) script {
	if t.libuser {
		return linuxTools{}.call("l"+program, given, name)
	}
	return t.call(program, given, name)
}

func (t linuxTools) addUser(user newUser) script {
	var given tool.Line
	given.Pair("-s", user.shell)
	given.Pair("-u", user.uid)
	given.Pair("-g", user.gid)
	given.Pair("-d", user.home)
	given.Pair("-c", user.gecos)
	given.Flag("-M", !user.createHome)
	given.Flag("-r", user.system)
	noGroup := user.ownGroup != nil && !*user.ownGroup
	if t.libuser {
		given.Flag("-n", noGroup)
	} else {
		given.Flag("-N", noGroup)
		given.Flag("-U", user.ownGroup != nil && !noGroup && user.gid == "")
		given.Flag("-m", user.createHome)
		given.Flag("-l", user.noLastlog)
		given.Flag("-o", user.nonUnique && user.uid != "")
	}
	commands := t.create("useradd", given, user.name)
	if len(user.groups) > 0 {
		return commands.then(t.setGroups(user.name, nil, user.groups))
	}
	return commands
}

func (t linuxTools) deleteUser(name string, purge, force bool) script {
	var given tool.Line
	given.Flag("-r", purge)
	given.Flag("-f", force && !t.libuser)
	return t.create("userdel", given, name)
}

func (t linuxTools) setUser(name string, what attribute, text string) script {
	usermod := map[attribute]string{
		userName: "-l", userID: "-u", primaryGroup: "-g", loginShell: "-s", homeFolder: "-d", gecosField: "-c",
	}
	chage := map[attribute]string{
		lastChange: "-d", minimumAge: "-m", maximumAge: "-M", warningDays: "-W", inactiveDays: "-I", accountExpiry: "-E",
	}
	switch {
	case usermod[what] != "":
		return t.call("usermod", tool.Line{usermod[what], text}, name)
	case chage[what] != "":
		return t.call("chage", tool.Line{chage[what], text}, name)
	}
	return unsupported(what, "Linux")
}

func (t linuxTools) moveHome(name, home string) script {
	return t.call("usermod", tool.Line{"-m", "-d", home}, name)
}

func (t linuxTools) setGroups(name string, have, want []string) script {
	if len(without(have, want)) == 0 { // Groups that a directory gives need not be named again.
		return t.call("usermod", tool.Line{"-a", "-G", strings.Join(without(want, have), ",")}, name)
	}
	return t.call("usermod", tool.Line{"-G", strings.Join(want, ",")}, name)
}

func (t linuxTools) addGroup(group newGroup) script {
	var given tool.Line
	given.Pair("-g", group.gid)
	given.Flag("-o", group.nonUnique && group.gid != "" && !t.libuser)
	given.Flag("-r", group.system)
	return t.create("groupadd", given, group.name)
}

func (t linuxTools) deleteGroup(name string) script { return t.create("groupdel", nil, name) }

func (t linuxTools) setGID(name, gid string, nonUnique bool) script {
	given := tool.Line{"-g", gid}
	given.Flag("-o", nonUnique)
	return t.call("groupmod", given, name)
}

func (t linuxTools) addMember(group, user string) script {
	return t.call("gpasswd", tool.Line{"--add", user}, group)
}

func (t linuxTools) deleteMember(group, user string) script {
	return t.call("gpasswd", tool.Line{"--delete", user}, group)
}

func (t linuxTools) setMembers(group string, users []string) script {
	return t.call("gpasswd", tool.Line{"--members", strings.Join(users, ",")}, group)
}

func (t linuxTools) setPassword(name string, hash module.Secret) script {
	switch {
	case hash == "":
		return t.call("passwd", tool.Line{"-d"}, name)
	case strings.Contains(name+string(hash), ":"):
		return script{refusal: errors.New("a password hash cannot hold a colon")}
	}
	line := tool.Line{"chpasswd", "-e"}
	line.Pair("--root", t.root)
	return command(line...).fed(name + ":" + string(hash))
}

func (t linuxTools) lockPassword(name string, lock bool) script {
	if lock {
		return t.call("passwd", tool.Line{"-l"}, name)
	}
	return t.call("passwd", tool.Line{"-u"}, name)
}

// without returns the names that are not among the unwanted ones.
func without(names, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}
