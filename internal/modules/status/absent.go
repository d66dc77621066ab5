package status

import (
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type absentArgs struct {
	Name   string      `arg:"name,required" doc:"Text in their command lines."`
	User   value.Value `arg:"user" doc:"Only those of this user."`
	Signal int         `arg:"signal" default:"15" doc:"The signal's number."`
}

func planAbsent(ctx context.Context, env *module.Env, a absentArgs) (module.Plan, error) {
	const none = "No matching processes running"
	selection := value.DictOf("pattern", a.Name, "user", value.OrNone(a.User), "full", true)
	found, err := env.Query(ctx, "ps.pgrep", module.Args{Keywords: selection})
	// ps.pkill spares this process, whose command line may hold the text.
	count := 0
	for _, id := range value.Strings(found) {
		if id != strconv.Itoa(os.Getpid()) {
			count++
		}
	}
	if err != nil || count == 0 {
		return module.Unchanged(none), err
	}
	plan := module.Plan{Pending: fmt.Sprintf("%d processes will be killed", count), Comment: none}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		selection.Set("signal", value.Int(a.Signal))
		answer, err := env.Act(ctx, w, "ps.pkill", module.Args{Keywords: selection})
		if report, isReport := answer.(*value.Dict); isReport {
			killed, _ := value.Len(report.Get("killed"))
			out.Changes = report
			out.Comment = fmt.Sprintf("Killed %d processes", killed)
		}
		return err
	})
	return plan, nil
}
