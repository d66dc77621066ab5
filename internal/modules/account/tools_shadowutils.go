package account

import (
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
)

// linuxTools are those of shadow-utils, or libuser's for adding and deleting.
type linuxTools struct {
	root    string
	libuser bool
}

func (t linuxTools) call(program string, given options, name string) script {
	return command(slices.Concat(options{program}.text("--root", t.root), given, options{"--", name})...)
}

// create runs a tool that libuser has its own version of.
func (t linuxTools) create(program string, given options, name string) script {
	if t.libuser {
		return linuxTools{}.call("l"+program, given, name)
	}
	return t.call(program, given, name)
}

func (t linuxTools) addUser(user newUser) script {
	given := options{}.text("-s", user.shell).text("-u", user.uid).text("-g", user.gid).text("-d", user.home).
		text("-c", user.gecos).flag("-M", !user.createHome).flag("-r", user.system)
	noGroup := user.ownGroup != nil && !*user.ownGroup
	if t.libuser {
		given = given.flag("-n", noGroup)
	} else {
		given = given.flag("-N", noGroup).flag("-U", user.ownGroup != nil && !noGroup && user.gid == "").
			flag("-m", user.createHome).flag("-l", user.noLastlog).flag("-o", user.nonUnique && user.uid != "")
	}
	commands := t.create("useradd", given, user.name)
	if len(user.groups) > 0 {
		return commands.then(t.setGroups(user.name, nil, user.groups))
	}
	return commands
}

func (t linuxTools) deleteUser(name string, purge, force bool) script {
	return t.create("userdel", options{}.flag("-r", purge).flag("-f", force && !t.libuser), name)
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
		return t.call("usermod", options{usermod[what], text}, name)
	case chage[what] != "":
		return t.call("chage", options{chage[what], text}, name)
	}
	return unsupported(what, "Linux")
}

func (t linuxTools) moveHome(name, home string) script {
	return t.call("usermod", options{"-m", "-d", home}, name)
}

func (t linuxTools) setGroups(name string, have, want []string) script {
	if len(without(have, want)) == 0 { // Groups that a directory gives need not be named again.
		return t.call("usermod", options{"-a", "-G", strings.Join(without(want, have), ",")}, name)
	}
	return t.call("usermod", options{"-G", strings.Join(want, ",")}, name)
}

func (t linuxTools) addGroup(group newGroup) script {
	given := options{}.text("-g", group.gid).flag("-o", group.nonUnique && group.gid != "" && !t.libuser)
	return t.create("groupadd", given.flag("-r", group.system), group.name)
}

func (t linuxTools) deleteGroup(name string) script { return t.create("groupdel", nil, name) }

func (t linuxTools) setGID(name, gid string, nonUnique bool) script {
	return t.call("groupmod", options{"-g", gid}.flag("-o", nonUnique), name)
}

func (t linuxTools) addMember(group, user string) script {
	return t.call("gpasswd", options{"--add", user}, group)
}

func (t linuxTools) deleteMember(group, user string) script {
	return t.call("gpasswd", options{"--delete", user}, group)
}

func (t linuxTools) setMembers(group string, users []string) script {
	return t.call("gpasswd", options{"--members", strings.Join(users, ",")}, group)
}

func (t linuxTools) setPassword(name string, hash module.Secret) script {
	switch {
	case hash == "":
		return t.call("passwd", options{"-d"}, name)
	case strings.Contains(name+string(hash), ":"):
		return script{refusal: errors.New("a password hash cannot hold a colon")}
	}
	return command(options{"chpasswd", "-e"}.text("--root", t.root)...).fed(name + ":" + string(hash))
}

func (t linuxTools) lockPassword(name string, lock bool) script {
	return t.call("passwd", options{}.flag("-l", lock).flag("-u", !lock), name)
}

// without returns the names that are not among the unwanted ones.
func without(names, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}
