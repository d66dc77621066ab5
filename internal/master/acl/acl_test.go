package acl

import (
	"errors"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
	"github.com/brine-cm/brine/internal/yaml"
)

const settings = `
publisher_acl:
  dev.*:
    - test.ping
    - nobody*: ['.*']
    - 'not (': ['.*']
    - web*:
      - pkg.*
      - cmd.run: {args: ['echo \w+$'], kwargs: {cwd: '/tmp$'}}
publisher_acl_blacklist: {users: [devil], modules: [pkg.purge]}
`

func TestGrants(t *testing.T) {
	opts, err := yaml.LoadString(settings)
	if err != nil {
		t.Fatal(err)
	}
	cfg := &config.Config{Opts: opts.(*value.Dict)}
	for request, want := range map[string]bool{
		"dev1|db1|test.ping":                       true,
		"dev1|db1|test.ping_more":                  false,
		"dev1|db1|pkg.install":                     false,
		"dev1|web1|pkg.install|vim":                true,
		"dev1|web1|pkg.purge|vim":                  false,
		"dev1|web1|cmd.run|echo a|cwd=/tmp":        true,
		"dev1|web1|cmd.run|echo a":                 false,
		"dev1|web1|cmd.run|echo a; id|cwd=/tmp":    false,
		"dev1|web1|cmd.run|echo a|cwd=/tmp|shell=": false,
		"dev1|web1|cmd.run|echo a|more|cwd=/tmp":   false,
		"devil|db1|test.ping":                      false,
		"guest|db1|test.ping":                      false,
		"root|db1|cmd.run|id":                      true,
		"root|db1|pkg.purge":                       false,
	} {
		words := strings.Split(request, "|")
		user := Local(cfg, control.Peer{Name: words[0], Privileged: words[0] == "root"})
		calls := []wire.Call{wire.NewCall(words[2], module.ParseArgs(words[3:], nil))}
		if err := errors.Join(Admit(cfg, user, calls), Authorize(user, calls, match.Subject{ID: words[1]})); (err == nil) != want {
			t.Errorf("%s: got %v", request, err)
		}
	}
}

func TestTheBlacklistKnowsWhoCameThroughSudo(t *testing.T) {
	cfg := &config.Config{Opts: value.DictOf("publisher_acl_blacklist", value.DictOf("users", []string{"^(?!sudo_).*$", "sudo_bob"}))}
	for name, isAllowed := range map[string]bool{"": false, "sudo_ann": true, "sudo_bob": false} {
		user := Sender(cfg, control.Peer{Name: "root", Privileged: true}, wire.Job{User: name})
		if err := Admit(cfg, user, nil); (err == nil) != isAllowed {
			t.Errorf("%q: %v", name, err)
		}
	}
}
