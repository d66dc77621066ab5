package postgres

import (
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// catalog is one kind of named object.
type catalog struct {
	keyword string // as in DROP
	query   string // whose column "key" is the name, and is left out of a description
}

var (
	roles     = catalog{"ROLE", `SELECT rolname AS key FROM pg_roles`}
	languages = catalog{"LANGUAGE", `SELECT lanname AS key FROM pg_language`}
	schemas   = catalog{"SCHEMA", `SELECT nspname AS key, pg_get_userbyid(nspowner) AS owner, nspacl AS acl FROM pg_namespace`}
	databases = catalog{"DATABASE", `SELECT datname AS key, pg_get_userbyid(datdba) AS "Owner",
		pg_encoding_to_char(encoding) AS "Encoding", datcollate AS "Collate", datctype AS "Ctype",
		datacl AS "Access privileges", spcname AS "Tablespace"
		FROM pg_database JOIN pg_tablespace space ON space.oid = dattablespace`}
	tablespaces = catalog{"TABLESPACE", `SELECT spcname AS key, pg_get_userbyid(spcowner) AS "Owner", spcacl AS "ACL",
		spcoptions AS "Opts", pg_tablespace_location(oid) AS "Location" FROM pg_tablespace`}
	extensions = catalog{"EXTENSION", `SELECT extname AS key, pg_extension.*, nspname AS schema_name
		FROM pg_extension JOIN pg_namespace space ON space.oid = extnamespace`}
	availableExtensions = catalog{"EXTENSION", `SELECT name AS key, * FROM pg_available_extensions()`}
)

type named struct {
	Name string `arg:"name,required,alias=username,alias=groupname" doc:"Its name in PostgreSQL."`
	server
}

func (c catalog) list(ctx context.Context, env *module.Env, s server) (*value.Dict, error) {
	rows, err := s.query(ctx, env, c.query)
	all := value.NewDictSize(len(rows))
	for _, row := range rows {
		all.Put(row.Delete("key"), row)
	}
	return all, err
}

// find describes an object, or returns nil.
func (c catalog) find(ctx context.Context, env *module.Env, a named) (*value.Dict, error) {
	// As a name, the text is cut to the length at which PostgreSQL cuts identifiers.
	rows, err := a.query(ctx, env, "SELECT * FROM ("+c.query+") AS objects WHERE key = "+literal(a.Name)+"::name")
	if len(rows) == 0 {
		return nil, err
	}
	rows[0].Delete("key")
	return rows[0], nil
}

func (c catalog) get(ctx context.Context, env *module.Env, a named) (value.Value, error) {
	found, err := c.find(ctx, env, a)
	return tool.DictOrNone(found), err
}

func (c catalog) exists(ctx context.Context, env *module.Env, a named) (bool, error) {
	found, err := c.find(ctx, env, a)
	return found != nil, err
}

// add runs the statements that create an object. It returns false if that exists.
func (c catalog) add(ctx context.Context, env *module.Env, w *host.Writer, a named, statements ...string) (bool, error) {
	if found, err := c.exists(ctx, env, a); found || err != nil {
		return false, err
	}
	return true, a.exec(ctx, env, w, statements...)
}

func (c catalog) drop(name string) string { return "DROP " + c.keyword + " " + identifier(name) }

// remove returns false if the object does not exist.
func (c catalog) remove(ctx context.Context, env *module.Env, w *host.Writer, a named) (bool, error) {
	if found, err := c.exists(ctx, env, a); !found {
		return false, err
	}
	return true, a.exec(ctx, env, w, c.drop(a.Name))
}

// running is the action of a [tool.Deed].
func (s server) running(env *module.Env, statements ...string) func(context.Context, *host.Writer) error {
	return func(ctx context.Context, w *host.Writer) error { return s.exec(ctx, env, w, statements...) }
}

// planAbsent plans for an object that statements drop. noun is what comments call it.
func (c catalog) planAbsent(ctx context.Context, env *module.Env, noun string, a subject, statements ...string) (module.Plan, error) {
	found, err := c.exists(ctx, env, a.named())
	what := noun + " " + a.Name
	deed := tool.Deed{
		Pending: what + " is set to be removed", Done: what + " has been removed",
		Key: a.Name, Change: "Absent", Do: a.server().running(env, statements...),
	}
	return deed.Plan(found, err, fmt.Sprintf("%s is not present, so it cannot be removed", what))
}
