package account

import (
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
)

// pwTools is FreeBSD's pw.
type pwTools struct{}

func pw(action, name string, given ...string) script {
	return command(append([]string{"pw", action, "-n", name}, given...)...)
}

func (pwTools) addUser(user newUser) script {
	var given tool.Line
	given.Pair("-u", user.uid)
	given.Pair("-g", user.gid)
	given.Pair("-G", strings.Join(user.groups, ","))
	given.Pair("-d", user.home)
	given.Flag("-m", user.createHome)
	given.Pair("-L", user.class)
	given.Pair("-s", user.shell)
	given.Flag("-o", user.nonUnique)
	given.Pair("-c", user.gecos)
	return pw("useradd", user.name, given...)
}

func (pwTools) deleteUser(name string, purge, _ bool) script {
	if purge {
		return pw("userdel", name, "-r")
	}
	return pw("userdel", name)
}

func (pwTools) setUser(name string, what attribute, text string) script {
	flag := map[attribute]string{
		userName: "-l", userID: "-u", primaryGroup: "-g", loginShell: "-s", homeFolder: "-d", gecosField: "-c",
		loginClass: "-L", accountExpiry: "-e", passwordExpiry: "-p",
	}[what]
	if flag == "" {
		return unsupported(what, freeBSD)
	}
	return pw("usermod", name, flag, text)
}

func (pwTools) moveHome(name, home string) script { return pw("usermod", name, "-d", home, "-m") }

func (pwTools) setGroups(name string, _, want []string) script {
	return pw("usermod", name, "-G", strings.Join(want, ","))
}

func (pwTools) addGroup(group newGroup) script {
	var given tool.Line
	given.Pair("-g", group.gid)
	given.Flag("-o", group.nonUnique)
	return pw("groupadd", group.name, given...)
}

func (pwTools) deleteGroup(name string) script         { return pw("groupdel", name) }
func (pwTools) setGID(name, gid string, _ bool) script { return pw("groupmod", name, "-g", gid) }
func (pwTools) addMember(group, user string) script    { return pw("groupmod", group, "-m", user) }
func (pwTools) deleteMember(group, user string) script { return pw("groupmod", group, "-d", user) }

func (pwTools) setMembers(group string, users []string) script {
	return pw("groupmod", group, "-M", strings.Join(users, ","))
}

func (pwTools) setPassword(name string, hash module.Secret) script {
	if hash == "" {
		return pw("usermod", name, "-w", "none")
	}
	return pw("usermod", name, "-H", "0").fed(string(hash))
}

func (pwTools) lockPassword(name string, lock bool) script {
	if lock {
		return pw("lock", name)
	}
	return pw("unlock", name)
}
