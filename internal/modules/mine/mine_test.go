package mine_test

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/config"
	"github.com/brine-cm/brine/internal/modules/data"
	"github.com/brine-cm/brine/internal/modules/match"
	"github.com/brine-cm/brine/internal/modules/mine"
)

func TestPublishing(t *testing.T) {
	n := moduletest.New(t, mine.Module(), config.Module(), data.Module(), match.Module())
	n.Fill(n.Pillar, "mine_functions: {who: [mine_function: config.get, id, allow_tgt: '*'], no.such: []}")
	n.Expect("mine.valid", "{'who': {'config.get': ['id']}}")
	n.Expect("mine.get '*', who", "{}")
	n.Expect("mine.update", "True")
	n.Expect("mine.get '*', who", "{'web1': 'web1'}")
	n.Expect("mine.get db*, who", "{}")
	n.Expect("mine.send config.get, file_client", "True")
	n.Expect("mine.send no.such", "error: not available")
	n.Expect("mine.delete who", "True")
	n.Expect("mine.get web1, [who, config.get], list", "{'config.get': {'web1': 'local'}}")
	n.Expect("mine.flush", "True")
	n.Expect("mine.get '*', config.get", "{}")
}
