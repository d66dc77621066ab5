package match_test

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/data"
	"github.com/brine-cm/brine/internal/modules/match"
)

func TestMatching(t *testing.T) {
	n := moduletest.New(t, match.Module(), data.Module())
	n.Fill(n.Grains, "{site: {name: ams}}")
	n.Expect("match.glob web*", "True")
	n.Expect("match.glob web*, db1", "False")
	n.Expect("match.grain site/name/a*, /", "True")
	n.Expect("match.compound web* and", "False")
	n.Expect("match.filter_by {db*: {a: 1}, web*: {a: 2}}, =: {merge: {b: 3}}", "{'a': 2, 'b': 3}")
	n.Expect("match.filter_by {db*: 1, default: 2}", "2")
	n.Expect("match.filter_by {db*: 1}, grian", "error: unknown matcher")
	n.Expect("match.search_by {x: [web*], y: [db*]}", "['x']")
	n.Expect("data.update role, web", "True")
	n.Expect("match.data role:w*", "True")
	n.Expect("match.ifelse false, 1, web*, 2, 3", "2")
	n.Expect("match.ifelse db*, 1", "error: odd number")
}
