package mysql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// destination is where a state keeps a query's result.
type destination struct {
	Name      string `arg:"name,required" doc:"Any name."`
	Output    string `arg:"output" doc:"A file for the result, or the word grain."`
	Grain     string `arg:"grain" doc:"The grain for the result."`
	Key       string `arg:"key" doc:"A key within that grain."`
	Overwrite bool   `arg:"overwrite" default:"true" doc:"Run although the file or the grain exists."`
	CheckDB   bool   `arg:"check_db_exists" default:"true" doc:"Look whether the database exists first."`
}

func (d destination) grainPath() string { return strings.TrimSuffix(d.Grain+":"+d.Key, ":") }

type queryStateArgs struct {
	destination
	queryArgs
}

func planQuery(ctx context.Context, env *module.Env, a queryStateArgs) (module.Plan, error) {
	return a.plan(ctx, env, named{a.Database, a.connection}, func(ctx context.Context) (answer, *value.Dict, error) {
		result, err := a.run(ctx, env, a.Database, a.Query)
		return result, result.ofQuery(), err
	})
}

type fileStateArgs struct {
	destination
	fileArgs
}

func planFile(ctx context.Context, env *module.Env, a fileStateArgs) (module.Plan, error) {
	return a.plan(ctx, env, named{a.Database, a.connection}, func(ctx context.Context) (answer, *value.Dict, error) {
		result, err := a.runScript(ctx, env)
		return result, result.ofScript(), err
	})
}

func (d destination) plan(ctx context.Context, env *module.Env, database named, run func(context.Context) (answer, *value.Dict, error)) (module.Plan, error) {
	plan := module.Plan{Pending: "Query would execute, not storing result"}
	change := "Executed"
	switch {
	case d.Output == "grain" && d.Grain == "":
		return plan, errors.New("Error: output type 'grain' needs the grain parameter")
	case d.Output == "grain" && !d.Overwrite && value.Traverse(env.Grains, d.grainPath(), ":") != nil:
		return module.Unchanged("No execution needed. Grain %s already set", d.grainPath()), nil
	case d.Output == "grain":
		plan.Pending = "Query would execute, storing result in grain: " + d.grainPath()
		change = "Executed. Output into grain: " + d.grainPath()
	case d.Output != "" && !d.Overwrite && env.Host.IsFile(d.Output):
		return module.Unchanged("No execution needed. File %s already set", d.Output), nil
	case d.Output != "":
		plan.Pending = "Query would execute, storing result in file: " + d.Output
		change = "Executed. Output into " + d.Output
	}
	if d.CheckDB {
		if found, err := ask(ctx, env, database, databaseExists); !found {
			return tool.Doubtful(plan.Pending, cmp.Or(err, fmt.Errorf("Database %s is not present", database.Name))), nil
		}
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		result, report, err := run(ctx)
		if err != nil {
			return err
		}
		records := []*value.Dict{report}
		if report.Has("results") {
			records = result.records()
			report.Set("results", value.Of(records))
		}
		out.Comment = value.Repr(report)
		out.Changes.Set("query", value.Str(change))
		return d.keep(ctx, env, w, report, records)
	})
	return plan, nil
}

func (d destination) keep(ctx context.Context, env *module.Env, w *host.Writer, report *value.Dict, records []*value.Dict) error {
	switch d.Output {
	case "":
		return nil
	case "grain":
		if d.Key != "" {
			grain := env.Grains.Dict(d.Grain).Copy()
			grain.Set(d.Key, report)
			report = grain
		}
		_, err := env.Act(ctx, w, "grains.setval", module.Positional(d.Grain, report))
		return err
	}
	var text strings.Builder
	for _, record := range records {
		for column, v := range record.Named() {
			fmt.Fprintf(&text, "%s:%s\n", column, value.String(v))
		}
	}
	return w.WriteText(d.Output, text.String(), host.Attributes{})
}
