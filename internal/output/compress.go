package output

import (
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

const compressedChanges = "compressed changes"

// compress joins the states that one ID made from its names, where their results agree.
func compress(states []state) []state {
	groups := map[[4]string][]state{}
	keyOf := func(st state) [4]string {
		return [4]string{st.module, st.id, st.Text("__sls__"), value.String(st.Get("result"))}
	}
	for _, st := range states {
		groups[keyOf(st)] = append(groups[keyOf(st)], st)
	}
	var joined []state
	for _, st := range states {
		if group := groups[keyOf(st)]; group[0].Dict == st.Dict {
			joined = append(joined, join(group))
		}
	}
	return joined
}

func join(group []state) state {
	first := group[0]
	if len(group) == 1 {
		return first
	}
	joined := first
	joined.Dict = first.Copy()
	joined.count = len(group)
	joined.id = fmt.Sprintf("%s (%d)", first.id, len(group))
	joined.name = strings.Join([]string{"state_compressed", first.Text("__sls__"), first.id, value.String(first.Get("result"))}, "_")
	changes, duration := value.NewDict(), 0.0
	for _, st := range group {
		duration += milliseconds(st.Get("duration"))
		if value.Truth(st.Get("changes")) {
			changes.Set(st.Text("name"), st.Get("changes"))
		}
	}
	joined.Set("duration", round(duration, 3))
	if slices.ContainsFunc(group[1:], func(st state) bool { return value.Truth(st.Get("changes")) }) {
		joined.Set("changes", value.DictOf(compressedChanges, changes))
	}
	return joined
}
