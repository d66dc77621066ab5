package account

import (
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestPasswordsGoOnlyToStandardInput(t *testing.T) {
	for want, tools := range map[string]tools{"chpasswd -e": linuxTools{}, "pw usermod -n ada -H 0": pwTools{}, "dscl -q .": dsclTools{}} {
		command := tools.setPassword("ada", "plum").commands[0]
		if got := strings.Join(command.Args, " "); got != want || command.Stdin == nil {
			t.Errorf("got %q, want %q with input", got, want)
		}
		if tools.setPassword("ada", "plum\nroot:x").refusal == nil {
			t.Errorf("%s was given a second line", want)
		}
	}
}

func TestNewUserOnOtherSystems(t *testing.T) {
	user := newUser{name: "ada", uid: "600", groups: []string{"wheel"}, createHome: true}
	for want, tools := range map[string]tools{"pw useradd -n ada -u 600 -G wheel -m": pwTools{}, "dscl . -create /Users/ada UniqueID 600": dsclTools{}} {
		if got := strings.Join(tools.addUser(user).commands[0].Args, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAccountsUnderAnotherRoot(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("etc/group", "crew:x:7:ada,bob\n")
	n.Write("etc/shadow", "ada:!:19000::::::\n")
	n.Expect("group.info crew, $DIR", "{'name': 'crew', 'passwd': 'x', 'gid': 7, 'members': ['ada', 'bob']}")
	n.Expect("group.info 7, $DIR", "{}")
	n.Expect("shadow.list_users $DIR", "['ada']")
}
