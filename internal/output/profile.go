package output

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// profile shows the states of all runs in one table, the slowest last.
func profile(s *style, data value.Value) (string, error) {
	const durationLabel, longestName = "duration (ms)", 60
	hosts, ok := data.(*value.Dict)
	if !ok {
		return "", errShape
	}
	var rows [][]string
	for _, result := range hosts.All() {
		run, isDict := result.(*value.Dict)
		states, err := statesOf(run)
		if !isDict || err != nil {
			return "", errShape
		}
		for _, st := range states {
			name := cmp.Or(st.Text("name"), st.Text("__id__"), "<>")
			duration := -1.0
			if width(name) > longestName {
				name = string([]rune(name)[:longestName-len("...")]) + "..."
			}
			if st.Has("duration") {
				duration = milliseconds(st.Get("duration"))
			}
			rows = append(rows, []string{name, st.module + "." + st.function, fmt.Sprintf("%*.4f", len(durationLabel), duration)})
		}
	}
	// The durations are padded, so they sort as text.
	slices.SortFunc(rows, func(a, b []string) int { return cmp.Or(strings.Compare(a[2], b[2]), slices.Compare(a, b)) })
	g := grid{page: page{style: s}}
	g.table(value.Listify(value.Of(rows)), []string{"name", "mod.fun", durationLabel}, 0)
	return g.String(), nil
}
