package account

import (
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

// tools words the commands that change accounts on one kind of system.
type tools interface {
	addUser(user newUser) script
	deleteUser(name string, purge, force bool) script
	setUser(name string, attribute attribute, text string) script
	moveHome(name, home string) script
	// setGroups makes the user a member of exactly want, where it now is one of have.
	setGroups(name string, have, want []string) script

	addGroup(group newGroup) script
	deleteGroup(name string) script
	setGID(name, gid string, nonUnique bool) script
	addMember(group, user string) script
	deleteMember(group, user string) script
	setMembers(group string, users []string) script

	// setPassword takes a hash, or on macOS the password itself. An empty one deletes it.
	setPassword(name string, password module.Secret) script
	lockPassword(name string, lock bool) script
}

// attribute is a field of an account, named as user.info or shadow.info has it.
type attribute string

const (
	userName       attribute = "name"
	userID         attribute = "uid"
	primaryGroup   attribute = "gid"
	loginShell     attribute = "shell"
	homeFolder     attribute = "home"
	gecosField     attribute = "gecos"
	loginClass     attribute = "loginclass"
	lastChange     attribute = "lstchg"
	minimumAge     attribute = "min"
	maximumAge     attribute = "max"
	warningDays    attribute = "warn"
	inactiveDays   attribute = "inact"
	accountExpiry  attribute = "expire"
	passwordExpiry attribute = "change"
)

// newUser is an account to create. Empty fields are left to the system.
type newUser struct {
	name, uid, gid, home, shell, gecos, class string
	groups                                    []string
	ownGroup                                  *bool
	system, nonUnique, createHome, noLastlog  bool
}

type newGroup struct {
	name, gid         string
	system, nonUnique bool
}

// script is the commands that make one change, or why the system cannot make it.
type script struct {
	commands []host.Command
	refusal  error
}

func command(words ...string) script { return script{commands: []host.Command{host.Cmd(words...)}} }

func unsupported(what attribute, system string) script {
	return script{refusal: fmt.Errorf("accounts on %s have no setting '%s'", system, what)}
}

func (s script) then(next script) script {
	s.commands = append(s.commands, next.commands...)
	return s
}

// fed gives the first command a line of input, which may be secret.
func (s script) fed(line string) script {
	if strings.ContainsAny(line, "\r\n\x00") {
		return script{refusal: fmt.Errorf("a name or password for %s cannot hold a line break", s.commands[0].Args[0])}
	}
	s.commands[0].Stdin = strings.NewReader(line + "\n")
	return s
}
