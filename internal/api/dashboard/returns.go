package dashboard

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
	"github.com/brine-cm/brine/internal/yaml"
)

// answerOf takes a runner's answer, and an orchestration's steps, out of what is kept with them.
func answerOf(job wire.Job, result wire.Return) value.Value {
	answer := result.Shown()
	if report, _ := answer.(*value.Dict); report.Has("success") && report.Text("jid") == string(job.ID) {
		answer = report.Get("return")
		if wrapped, _ := answer.(*value.Dict); wrapped.Text("outputter") == "highstate" && wrapped.Dict("data").Len() == 1 {
			return wrapped.Dict("data").Values()[0]
		}
	}
	return answer
}

type stateResult struct {
	id, function, outcome string
	report                *value.Dict
}

// statesOf returns nil for an answer that is not that of a state run.
func statesOf(answer value.Value) (states []stateResult) {
	results, _ := answer.(*value.Dict)
	for tag := range results.Named() {
		report, parts := results.Dict(tag), strings.Split(tag, "_|-")
		if len(parts) < 4 || !report.Has("result") {
			return nil
		}
		state := stateResult{cmp.Or(report.Text("__id__"), parts[1]), parts[0] + "." + parts[len(parts)-1], succeeded, report}
		switch result := report.Get("result"); {
		case result == value.False && strings.HasPrefix(report.Text("comment"), "One or more requisite failed"):
			state.outcome = blocked
		case result == value.False:
			state.outcome = failed
		case value.IsNone(result):
			state.outcome = pending
		case report.Dict("changes").Len() > 0:
			state.outcome = changed
		}
		states = append(states, state)
	}
	return states
}

func asText(v value.Value) string {
	switch v.(type) {
	case nil:
		return ""
	case *value.Dict, *value.List:
		return clip(strings.TrimSpace(yaml.Dump(v, yaml.DumpOptions{Width: -1})), longestText)
	}
	return clip(value.String(v), longestText)
}

func clip(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	return fmt.Sprintf("%s… (%d more bytes)", strings.ToValidUTF8(text[:longest], ""), len(text)-longest)
}
