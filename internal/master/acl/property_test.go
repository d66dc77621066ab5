package acl

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Each pattern is given with all that it stands for, so the test needs no matcher of its own.
var (
	someMinions = map[string]string{
		"*":                 "web1 web2 db1",
		"web*":              "web1 web2",
		"db1":               "db1",
		"web* and not web2": "web1",
		"mail*":             "",
		"not (":             "",
		"":                  "",
	}
	someFunction = map[string]string{
		".*":        "test.ping test.ping2 cmd.run",
		"test.*":    "test.ping test.ping2",
		"test.ping": "test.ping",
		"cmd":       "",
		"(":         "",
	}
)

func pick(random *rand.Rand, patterns map[string]string) (pattern string, meaning []string) {
	keys := value.Strings(value.NewList(value.Of(patterns).(*value.Dict).Keys()...)) // sorted, so that a seed repeats
	pattern = keys[random.IntN(len(keys))]
	return pattern, strings.Fields(patterns[pattern])
}

func TestExactlyWhatIsGrantedIsAllowed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		grants, allowed := value.NewList(), map[[2]string]bool{}
		for range random.IntN(4) {
			target, minions := pick(random, someMinions)
			pattern, functions := pick(random, someFunction)
			grants.Append(value.DictOf(target, []string{pattern}))
			for _, minion := range minions {
				for _, function := range functions {
					allowed[[2]string{minion, function}] = true
				}
			}
		}
		cfg := &config.Config{Opts: value.DictOf("publisher_acl", value.DictOf("dev", grants), "peer", value.DictOf("dev", grants))}
		for _, user := range []User{Local(cfg, control.Peer{Name: "dev"}), Minion(cfg, "dev")} {
			for _, minion := range strings.Fields(someMinions["*"]) {
				for _, function := range strings.Fields(someFunction[".*"]) {
					calls := []wire.Call{wire.NewCall(function, module.Args{})}
					err := errors.Join(Admit(cfg, user, calls), Authorize(user, calls, match.Subject{ID: minion}))
					if (err == nil) != allowed[[2]string{minion, function}] {
						t.Fatalf("with %s, %s on %s gave %v", value.Repr(grants), function, minion, err)
					}
				}
			}
		}
	}
}
