package mysql

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// answer is what statements gave.
type answer struct {
	tables   []table
	affected int64
	elapsed  time.Duration
}

func returnsRows(statement string) bool {
	start := strings.ToUpper(strings.TrimLeft(statement[:min(len(statement), 64)], " \t\r\n("))
	return slices.ContainsFunc([]string{"SELECT", "SHOW", "DESC", "EXPLAIN", "WITH"}, func(verb string) bool { return strings.HasPrefix(start, verb) })
}

// run runs statements in one session, until one fails.
func (c connection) run(ctx context.Context, env *module.Env, database string, statements ...string) (answer, error) {
	c.InitialDB = database
	return ask(ctx, env, c, func(ctx context.Context, s *session, _ connection) (a answer, err error) {
		started := time.Now()
		for _, statement := range statements {
			if err := a.add(ctx, s, statement); err != nil {
				return a, err
			}
		}
		a.elapsed = time.Since(started)
		return a, nil
	})
}

func (a *answer) add(ctx context.Context, s *session, statement string) error {
	if !returnsRows(statement) {
		result, err := s.conn.ExecContext(ctx, statement)
		if err != nil {
			return describe(err)
		}
		affected, err := result.RowsAffected()
		a.affected += affected
		return err
	}
	t, err := s.table(ctx, statement)
	for _, row := range t.rows {
		for i, v := range row {
			if value.IsNumber(v) {
				row[i] = value.Str(value.Text(v)) // Salt gives every field as text.
			}
		}
	}
	a.tables = append(a.tables, t)
	return err
}

// records returns the rows of all the tables.
func (a answer) records() (records []*value.Dict) {
	for _, t := range a.tables {
		records = append(records, t.records()...)
	}
	return records
}

func rounded(n float64, digits int) string {
	return value.FormatFloat(math.Round(n*math.Pow10(digits)) / math.Pow10(digits))
}

func (a answer) timing() *value.Dict {
	seconds := a.elapsed.Seconds()
	human := rounded(seconds, 2) + "s"
	if seconds < 0.2 {
		human = rounded(seconds*1000, 1) + "ms"
	}
	return value.DictOf("query time", value.DictOf("human", human, "raw", rounded(seconds, 5)))
}

// ofQuery is the report of one statement.
func (a answer) ofQuery() *value.Dict {
	report := a.timing()
	if len(a.tables) == 0 {
		report.Set("rows affected", value.Int(a.affected))
	} else {
		t := a.tables[0]
		report.Update(value.DictOf("rows returned", len(t.rows), "columns", t.columns, "results", t.rows))
	}
	return report
}

// ofScript is the report of a file, which has an item of columns and of results for each query.
func (a answer) ofScript() *value.Dict {
	columns := value.NewList()
	results := value.NewList()
	returned := 0
	for _, t := range a.tables {
		columns.Append(t.columns)
		results.Append(value.Of(t.rows))
		returned += len(t.rows)
	}
	report := a.timing()
	for key, v := range value.DictOf("rows returned", returned, "columns", columns, "results", results, "rows affected", a.affected).Named() {
		if value.Truth(v) {
			report.Set(key, v)
		}
	}
	return report
}

type queryArgs struct {
	Database string `arg:"database,required" doc:"The database to run it in."`
	Query    string `arg:"query,required" doc:"The SQL."`
	connection
}

func runQuery(ctx context.Context, env *module.Env, _ *host.Writer, a queryArgs) (*value.Dict, error) {
	result, err := a.run(ctx, env, a.Database, a.Query)
	return result.ofQuery(), err
}

type fileArgs struct {
	Database string `arg:"database,required" doc:"The database to run it in."`
	File     string `arg:"file_name,required,alias=query_file" doc:"The file: a path or a URL."`
	Saltenv  string `arg:"saltenv" doc:"The environment of a salt:// URL."`
	connection
}

func (a fileArgs) runScript(ctx context.Context, env *module.Env) (answer, error) {
	location, err := source.Parse(a.File, cmp.Or(a.Saltenv, env.Saltenv()))
	if err != nil {
		return answer{}, err
	}
	script, err := source.ReadText(ctx, env, location, source.Options{})
	if err != nil {
		return answer{}, err
	}
	return a.run(ctx, env, a.Database, splitStatements(script)...)
}

func runFile(ctx context.Context, env *module.Env, _ *host.Writer, a fileArgs) (*value.Dict, error) {
	result, err := a.runScript(ctx, env)
	return result.ofScript(), err
}
