package mysql

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type named struct {
	Name string `arg:"name,required" doc:"Its name in MySQL."`
	connection
}

func listDatabases(ctx context.Context, s *session, _ connection) ([]string, error) {
	return s.column(ctx, "SHOW DATABASES")
}

func getDatabase(ctx context.Context, s *session, a named) (*value.Dict, error) {
	return s.record(ctx, "SELECT default_character_set_name AS character_set, default_collation_name AS `collate` "+
		"FROM information_schema.schemata WHERE schema_name = "+s.literal(a.Name))
}

func databaseExists(ctx context.Context, s *session, a named) (bool, error) {
	found, err := getDatabase(ctx, s, a)
	return found != nil, err
}

func listTables(ctx context.Context, s *session, a named) (value.Value, error) {
	if found, err := databaseExists(ctx, s, a); !found {
		return value.False, err
	}
	tables, err := s.column(ctx, "SHOW TABLES IN "+identifier(a.Name))
	return value.Of(tables), err
}

type databaseArgs struct {
	Name         string `arg:"name,required" doc:"The database."`
	CharacterSet string `arg:"character_set" doc:"Its default character set."`
	Collation    string `arg:"collate" doc:"Its default collation."`
	connection
}

func (a databaseArgs) definition(s *session) string {
	sql := " DATABASE " + identifier(a.Name)
	if a.CharacterSet != "" {
		sql += " CHARACTER SET " + s.literal(a.CharacterSet)
	}
	if a.Collation != "" {
		sql += " COLLATE " + s.literal(a.Collation)
	}
	return sql
}

func createDatabase(ctx context.Context, s *session, a databaseArgs) (bool, error) {
	if found, err := databaseExists(ctx, s, named{Name: a.Name}); found || err != nil {
		return false, err
	}
	return true, s.exec(ctx, "CREATE"+a.definition(s))
}

func alterDatabase(ctx context.Context, s *session, a databaseArgs) (bool, error) {
	if a.CharacterSet == "" && a.Collation == "" {
		return true, nil
	}
	return true, s.exec(ctx, "ALTER"+a.definition(s))
}

func removeDatabase(ctx context.Context, s *session, a named) (bool, error) {
	if strings.EqualFold(a.Name, "mysql") {
		return false, fmt.Errorf("the database %s belongs to the server, and cannot be removed", a.Name)
	}
	if found, err := databaseExists(ctx, s, a); !found {
		return false, err
	}
	return true, s.exec(ctx, "DROP DATABASE "+identifier(a.Name))
}

type tableArgs struct {
	Name  string `arg:"name,required" doc:"The database."`
	Table string `arg:"table" doc:"One table. The default is all of them."`
	connection
}

func onTables(verb string) work[tableArgs, value.Value] {
	return func(ctx context.Context, s *session, a tableArgs) (value.Value, error) {
		one := func(table string) (value.Value, error) {
			t, err := s.table(ctx, verb+" TABLE "+identifier(a.Name)+"."+identifier(table))
			return value.Of(t.records()), err
		}
		if a.Table != "" {
			return one(a.Table)
		}
		tables, err := s.column(ctx, "SHOW TABLES IN "+identifier(a.Name))
		reports := value.NewList()
		for _, table := range tables {
			report, err := one(table)
			if err != nil {
				return nil, err
			}
			reports.Append(report)
		}
		return reports, err
	}
}

// sameEncoding compares the names of character sets or collations. Newer servers spell utf8 as utf8mb3.
func sameEncoding(wanted, actual string) bool {
	return wanted == "" || strings.EqualFold(wanted, actual) || strings.EqualFold(wanted, strings.Replace(actual, "utf8mb3", "utf8", 1))
}

func planDatabase(ctx context.Context, env *module.Env, a databaseArgs) (module.Plan, error) {
	database := named{a.Name, a.connection}
	before, doubt := ask(ctx, env, database, getDatabase)
	if before == nil {
		return tool.Deed{
			Pending: fmt.Sprintf("Database %s is not present and needs to be created", a.Name),
			Done:    fmt.Sprintf("The database %s has been created", a.Name),
			Key:     a.Name, Change: "Present", Do: later(env, a, createDatabase),
		}.Plan(true, doubt, "")
	}
	plan := module.Unchanged("Database %s is already present", a.Name)
	if !sameEncoding(a.CharacterSet, before.Text("character_set")) {
		plan.Comment = fmt.Sprintf("Database character set %s != %s needs to be updated", a.CharacterSet, before.Text("character_set"))
		plan.Pending = plan.Comment + fmt.Sprintf("\nDatabase %s is going to be updated", a.Name)
	}
	if !sameEncoding(a.Collation, before.Text("collate")) {
		plan.Comment += fmt.Sprintf("\nDatabase collate %s != %s needs to be updated", a.Collation, before.Text("collate"))
		plan.Pending = plan.Comment
	}
	if plan.Pending == "" {
		return plan, nil
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if err := later(env, a, alterDatabase)(ctx, w); err != nil {
			return err
		}
		after, err := ask(ctx, env, database, getDatabase)
		for key, now := range after.Named() {
			if now != before.Get(key) {
				out.Changes.Set(key, value.DictOf("before", before.Get(key), "now", now))
			}
		}
		return err
	})
	return plan, nil
}

func planNoDatabase(ctx context.Context, env *module.Env, a named) (module.Plan, error) {
	found, doubt := ask(ctx, env, a, databaseExists)
	what := "Database " + a.Name
	return tool.Deed{
		Pending: what + " is present and needs to be removed", Done: what + " has been removed",
		Key: a.Name, Change: "Absent", Do: later(env, a, removeDatabase),
	}.Plan(found, doubt, what+" is not present, so it cannot be removed")
}
