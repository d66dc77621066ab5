package acl

import (
	"testing"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
	"github.com/brine-cm/brine/internal/yaml"
)

func granted(t *testing.T, grants string) User {
	t.Helper()
	list, err := yaml.LoadString(grants)
	if err != nil {
		t.Fatal(err)
	}
	return External(&control.Session{User: "ann", Grants: wire.Pack(list)})
}

func TestGrantsForTheMaster(t *testing.T) {
	for _, test := range []struct {
		grants, function, arg string
		wheel, want           bool
	}{
		{"['@runner']", "salt.cmd", "", false, true},
		{"['@runners']", "salt.cmd", "", false, true},
		{"['@runner']", "key.delete", "", true, false},
		{"['@wheel']", "key.delete", "", true, true},
		{"['.*']", "salt.cmd", "", false, false},
		{"[{'*': ['.*']}]", "salt.cmd", "", false, false},
		{"['@jobs']", "jobs.active", "", false, true},
		{"['@jobs']", "jobsx.active", "", false, false},
		{"[{'@key': [list.*]}]", "key.list_all", "", true, true},
		{"[{'@key': [list.*]}]", "key.delete", "", true, false},
		{"[{'@runner': [{test.arg: {args: [web.*]}}]}]", "test.arg", "web1", false, true},
		{"[{'@runner': [{test.arg: {args: [web.*]}}]}]", "test.arg", "db1", false, false},
	} {
		call := wire.RunnerCall{Wheel: test.wheel, Call: wire.NewCall(test.function, module.Positional(test.arg))}
		if err := AuthorizeRunner(granted(t, test.grants), call); (err == nil) != test.want {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestOnlyAGrantForAllReachesUnknownMachines(t *testing.T) {
	ping := []wire.Call{{Function: "test.ping"}}
	if AuthorizeAnywhere(granted(t, "[{'not db*': [test.ping]}]"), ping) == nil || AuthorizeAnywhere(granted(t, "[test.*]"), ping) != nil {
		t.Error("the wrong grant counted")
	}
	if granted(t, "[{'@runner': ['.*']}]").MayCall("cmd.run", match.Subject{ID: "@runner"}) {
		t.Error("a grant for runners reached a minion")
	}
}

func TestEventsOfOthersNeedAGrant(t *testing.T) {
	of := func(tag, user string) wire.Event {
		return wire.Event{Tag: tag, Data: wire.Pack(value.DictOf("user", user))}
	}
	limited := granted(t, "[test.ping, {web1: ['.*']}]")
	if !limited.MayHear(of("salt/job/1/ret/web1", "ann")) || limited.MayHear(of("salt/job/1/ret/web1", "bob")) || limited.MayHear(of("custom", "ann")) {
		t.Error("a limited user hears the wrong events")
	}
	if !granted(t, "['@jobs']").MayHear(of("custom", "bob")) {
		t.Error("@jobs does not hear everything")
	}
}
