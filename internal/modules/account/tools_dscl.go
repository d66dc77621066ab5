package account

import (
	"cmp"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
)

// dsclTools are those of macOS's Directory Service.
type dsclTools struct{}

// dscl edits a record, and then empties the cache that look-ups go through.
func dscl(action string, words ...string) script {
	return command(append([]string{"dscl", ".", "-" + action}, words...)...).then(flushCache())
}

func flushCache() script { return command("dscacheutil", "-flushcache") }

// addUser needs the uid, since dscl picks none.
func (t dsclTools) addUser(user newUser) script {
	const staff = "20"
	commands := t.setUser(user.name, userID, user.uid).
		then(t.setUser(user.name, primaryGroup, cmp.Or(user.gid, staff))).
		then(t.setUser(user.name, loginShell, cmp.Or(user.shell, "/bin/bash"))).
		then(t.setUser(user.name, homeFolder, cmp.Or(user.home, "/Users/"+user.name))).
		then(t.setUser(user.name, gecosField, user.gecos))
	if user.createHome {
		commands = commands.then(command("createhomedir", "-c", "-u", user.name))
	}
	return commands.then(t.setGroups(user.name, nil, user.groups))
}

func (dsclTools) deleteUser(name string, _, _ bool) script { return dscl("delete", "/Users/"+name) }

func (dsclTools) setUser(name string, what attribute, text string) script {
	if what == userName {
		return dscl("change", "/Users/"+name, "RecordName", name, text)
	}
	key := map[attribute]string{
		userID: "UniqueID", primaryGroup: "PrimaryGroupID", loginShell: "UserShell", homeFolder: "NFSHomeDirectory", gecosField: "RealName",
	}[what]
	if key == "" {
		return unsupported(what, "macOS")
	}
	return dscl("create", "/Users/"+name, key, text)
}

func (dsclTools) moveHome(string, string) script { return unsupported("persist", "macOS") }

func (t dsclTools) setGroups(name string, have, want []string) (commands script) {
	for _, group := range without(want, have) {
		commands = commands.then(t.addMember(group, name))
	}
	for _, group := range without(have, want) {
		commands = commands.then(t.deleteMember(group, name))
	}
	return commands
}

func editGroup(operation, name, gid string) script {
	line := tool.Line{"dseditgroup", "-o", operation}
	line.Pair("-i", gid)
	return command(append(line, name)...).then(flushCache())
}

func (dsclTools) addGroup(group newGroup) script         { return editGroup("create", group.name, group.gid) }
func (dsclTools) deleteGroup(name string) script         { return editGroup("delete", name, "") }
func (dsclTools) setGID(name, gid string, _ bool) script { return editGroup("edit", name, gid) }

func (dsclTools) addMember(group, user string) script {
	return dscl("merge", "/Groups/"+group, "GroupMembership", user)
}

func (dsclTools) deleteMember(group, user string) script {
	return dscl("delete", "/Groups/"+group, "GroupMembership", user)
}

func (dsclTools) setMembers(group string, users []string) script {
	return dscl("create", append([]string{"/Groups/" + group, "GroupMembership"}, users...)...)
}

// setPassword uses dscl's prompt, which keeps the password out of the process list.
func (dsclTools) setPassword(name string, password module.Secret) script {
	if password == "" {
		return dscl("passwd", "/Users/"+name, "").then(dscl("create", "/Users/"+name, "Password", "*"))
	}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`, " ", `\ `, "\t", "\\\t").Replace
	return command("dscl", "-q", ".").fed("passwd /Users/" + escape(name) + " " + escape(string(password)))
}

func (dsclTools) lockPassword(string, bool) script { return unsupported("password_lock", "macOS") }
