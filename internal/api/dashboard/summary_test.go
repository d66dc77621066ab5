package dashboard

import (
	"fmt"
	"testing"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// summarize has each of count minions fail one state, and so block another.
func summarize(count int, commentOf func(number int) string) *value.Dict {
	targets := make([]store.Target, count)
	for i := range targets {
		targets[i].Minion = wire.MinionID(fmt.Sprint("web", i))
	}
	s := newSummary(wire.NewJob(), targets)
	for i, target := range targets {
		states := value.DictOf(
			"service_|-nginx_|-nginx_|-running", value.DictOf("result", false, "comment", "One or more requisite failed: a.build"),
			"cmd_|-build_|-make_|-run", value.DictOf("result", false, "comment", commentOf(i), "duration", i, "changes", value.DictOf("pid", i)),
		)
		s.add(control.Update{Minion: target.Minion, Return: &wire.Return{Value: wire.Pack(states), Retcode: 2}})
	}
	return s.value(true)
}

func TestFailuresAreGroupedByCause(t *testing.T) {
	summary := summarize(5, func(number int) string {
		if number == 0 {
			return "Out of memory"
		}
		return fmt.Sprintf("web%d has no room", number)
	})
	var got string
	for _, item := range value.Listify(summary.Get("groups")) {
		group := item.(*value.Dict)
		got += fmt.Sprintf("%s %s x%s; ", group.Text("outcome"), group.Text("comment"), value.String(group.Get("count")))
	}
	if want := "failed <id> has no room x4; failed Out of memory x1; blocked One or more requisite failed: a.build x5; "; got != want {
		t.Errorf("the groups are %s", got)
	}
	if slowest := value.Listify(summary.Get("slowest"))[0].(*value.Dict); slowest.Text("id") != "build" || slowest.Text("minion") != "web4" {
		t.Errorf("the slowest is %s", value.Repr(slowest))
	}
}

func TestASummaryStaysSmall(t *testing.T) {
	summary := summarize(10_000, func(number int) string { return fmt.Sprint("error ", number) })
	if size := len(wire.Pack(summary)); size > 100<<10 || summary.Get("leftOut") != value.Int(10_000-mostGroups) {
		t.Errorf("it has %d bytes, and leaves out %v", size, summary.Get("leftOut"))
	}
}
