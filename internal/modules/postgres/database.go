package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type databaseOptions struct {
	Tablespace string `arg:"tablespace" doc:"Its default tablespace."`
	Encoding   string `arg:"encoding" doc:"Its encoding, which cannot change later."`
	Collate    string `arg:"lc_collate" doc:"Its collation, which cannot change later."`
	Ctype      string `arg:"lc_ctype" doc:"Its classes of characters, which cannot change later."`
	Owner      string `arg:"owner" doc:"The role that owns it."`
	Template   string `arg:"template" doc:"The database to copy."`
}

func (o databaseOptions) create(name string) string {
	return "CREATE DATABASE " + identifier(name) + clause("TABLESPACE", identifier, o.Tablespace) +
		clause("OWNER", identifier, o.Owner) + clause("TEMPLATE", identifier, o.Template) +
		clause("ENCODING", literal, o.Encoding) + clause("LC_COLLATE", literal, o.Collate) + clause("LC_CTYPE", literal, o.Ctype)
}

type createDatabaseArgs struct {
	named
	databaseOptions
}

func createDatabase(ctx context.Context, env *module.Env, w *host.Writer, a createDatabaseArgs) (bool, error) {
	return databases.add(ctx, env, w, a.named, a.create(a.Name))
}

type alterDatabaseArgs struct {
	named
	Tablespace string `arg:"tablespace" doc:"Its new default tablespace."`
	Owner      string `arg:"owner" doc:"Its new owner."`
	Recurse    bool   `arg:"owner_recurse" doc:"Give what it holds to the owner too."`
}

func alterDatabase(ctx context.Context, env *module.Env, w *host.Writer, a alterDatabaseArgs) (bool, error) {
	if a.Owner != "" && a.Recurse {
		if _, err := ownerTo(ctx, env, w, ownerToArgs{a.Name, a.Owner, a.server}); err != nil {
			return false, err
		}
	}
	alter := "ALTER DATABASE " + identifier(a.Name)
	return true, a.exec(ctx, env, w, clause(alter+" OWNER TO", identifier, a.Owner), clause(alter+" SET TABLESPACE", identifier, a.Tablespace))
}

type ownerToArgs struct {
	Name  string `arg:"dbname,required" doc:"The database."`
	Owner string `arg:"ownername,required" doc:"Its new owner."`
	server
}

// ownedObjects lists what a database holds, less the system's objects, and
// those that follow an extension, a column or another object.
const ownedObjects = `SELECT o.type, o.identity FROM (
	SELECT tableoid, oid, oid AS space FROM pg_namespace
	UNION ALL SELECT tableoid, oid, relnamespace FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S')
	UNION ALL SELECT tableoid, oid, pronamespace FROM pg_proc
) AS held(class, id, space) JOIN pg_namespace n ON n.oid = space, pg_identify_object(class, id, 0) o
WHERE nspname !~ '^(pg_|information_schema$)' AND NOT EXISTS (
	SELECT FROM pg_depend WHERE classid = class AND objid = id
	AND (deptype = 'e' OR deptype = 'i' AND refobjid <> id OR deptype = 'a' AND o.type = 'sequence'))`

func ownerTo(ctx context.Context, env *module.Env, w *host.Writer, a ownerToArgs) (bool, error) {
	a.Database = a.Name
	objects, err := a.query(ctx, env, ownedObjects)
	if err != nil {
		return false, err
	}
	toOwner := " OWNER TO " + identifier(a.Owner)
	statements := []string{"BEGIN", "ALTER DATABASE " + identifier(a.Name) + toOwner}
	for _, object := range objects {
		statements = append(statements, "ALTER "+object.Text("type")+" "+object.Text("identity")+toOwner)
	}
	return true, a.exec(ctx, env, w, append(statements, "COMMIT")...)
}

func dropDatabase(name string) []string {
	return []string{
		"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND datname = " + literal(name),
		databases.drop(name),
	}
}

func removeDatabase(ctx context.Context, env *module.Env, w *host.Writer, a named) (bool, error) {
	return true, a.exec(ctx, env, w, dropDatabase(a.Name)...)
}

type databaseStateArgs struct {
	subject
	databaseOptions
	Recurse bool `arg:"owner_recurse" doc:"When the owner changes, give it what the database holds too."`
}

func differs(wanted, actual string) bool { return wanted != "" && wanted != actual }

// fits reports whether what cannot change is as wanted. Spellings such as UTF-8 and utf8 are the same.
func (o databaseOptions) fits(current *value.Dict) bool {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "")) }
	return !differs(plain(o.Encoding), plain(current.Text("Encoding"))) &&
		!differs(plain(o.Collate), plain(current.Text("Collate"))) && !differs(plain(o.Ctype), plain(current.Text("Ctype")))
}

func planDatabase(ctx context.Context, env *module.Env, a databaseStateArgs) (module.Plan, error) {
	current, doubt := databases.find(ctx, env, a.named())
	if current == nil {
		return tool.Deed{
			Pending: fmt.Sprintf("Database %s is set to be created", a.Name), Done: fmt.Sprintf("The database %s has been created", a.Name),
			Key: a.Name, Change: "Present", Do: a.server().running(env, a.create(a.Name)),
		}.Plan(true, doubt, "")
	}
	if !a.fits(current) {
		return module.Plan{}, fmt.Errorf("Database %s has wrong parameters which couldn't be changed on fly. Its encoding is %s, lc_collate %s and lc_ctype %s.",
			a.Name, current.Text("Encoding"), current.Text("Collate"), current.Text("Ctype"))
	}
	drifted := differs(a.Owner, current.Text("Owner")) || differs(a.Tablespace, current.Text("Tablespace"))
	return tool.Deed{
		Pending: fmt.Sprintf("Database %s exists, but parameters need to be changed", a.Name),
		Done:    fmt.Sprintf("Parameters for database %s have been changed", a.Name),
		Key:     a.Name, Change: "Parameters changed",
		Do: tool.Calls(env, alterDatabase, alterDatabaseArgs{a.named(), a.Tablespace, a.Owner, a.Recurse}),
	}.Plan(drifted, nil, fmt.Sprintf("Database %s is already present", a.Name))
}

func planNoDatabase(ctx context.Context, env *module.Env, a subject) (module.Plan, error) {
	return databases.planAbsent(ctx, env, "Database", a, dropDatabase(a.Name)...)
}
