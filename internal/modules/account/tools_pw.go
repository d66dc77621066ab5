package account

import (
	"strings"

	"github.com/brine-cm/brine/internal/module"
)

// pwTools is FreeBSD's pw.
type pwTools struct{}

func pw(action, name string, given ...string) script {
	return command(append([]string{"pw", action, "-n", name}, given...)...)
}

func (pwTools) addUser(user newUser) script {
	return pw("useradd", user.name, options{}.text("-u", user.uid).text("-g", user.gid).
		text("-G", strings.Join(user.groups, ",")).text("-d", user.home).flag("-m", user.createHome).
		text("-L", user.class).text("-s", user.shell).flag("-o", user.nonUnique).text("-c", user.gecos)...)
}

func (pwTools) deleteUser(name string, purge, _ bool) script {
	return pw("userdel", name, options{}.flag("-r", purge)...)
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
	return pw("groupadd", group.name, options{}.text("-g", group.gid).flag("-o", group.nonUnique)...)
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
