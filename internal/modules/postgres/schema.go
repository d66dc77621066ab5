package postgres

import (
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type schemaListArgs struct {
	Database string `arg:"dbname,required" doc:"The database."`
	login
}

func listSchemas(ctx context.Context, env *module.Env, a schemaListArgs) (*value.Dict, error) {
	return schemas.list(ctx, env, a.to(a.Database))
}

type schemaName struct {
	Database string `arg:"dbname,required" doc:"The database."`
	Name     string `arg:"name,required" doc:"The schema."`
}

func (s schemaName) through(l login) named { return named{s.Name, l.to(s.Database)} }

type schemaArgs struct {
	schemaName
	login
}

func getSchema(ctx context.Context, env *module.Env, a schemaArgs) (value.Value, error) {
	return schemas.get(ctx, env, a.through(a.login))
}

func schemaExists(ctx context.Context, env *module.Env, a schemaArgs) (bool, error) {
	return schemas.exists(ctx, env, a.through(a.login))
}

func removeSchema(ctx context.Context, env *module.Env, w *host.Writer, a schemaArgs) (bool, error) {
	return schemas.remove(ctx, env, w, a.through(a.login))
}

type createSchemaArgs struct {
	schemaName
	Owner string `arg:"owner" doc:"The role that owns a new schema."`
	login
}

func (a createSchemaArgs) create() string {
	return "CREATE SCHEMA " + identifier(a.Name) + clause("AUTHORIZATION", identifier, a.Owner)
}

func createSchema(ctx context.Context, env *module.Env, w *host.Writer, a createSchemaArgs) (bool, error) {
	return schemas.add(ctx, env, w, a.through(a.login), a.create())
}

func planSchema(ctx context.Context, env *module.Env, a createSchemaArgs) (module.Plan, error) {
	found, doubt := schemas.exists(ctx, env, a.through(a.login))
	return tool.Deed{
		Pending: fmt.Sprintf("Schema %s is set to be created in database %s.", a.Name, a.Database),
		Done:    fmt.Sprintf("Schema %s has been created in database %s", a.Name, a.Database),
		Key:     a.Name, Change: "Present", Do: a.to(a.Database).running(env, a.create()),
	}.Plan(!found, doubt, fmt.Sprintf("Schema %s already exists in database %s", a.Name, a.Database))
}

func planNoSchema(ctx context.Context, env *module.Env, a schemaArgs) (module.Plan, error) {
	found, doubt := schemaExists(ctx, env, a)
	return tool.Deed{
		Pending: fmt.Sprintf("Schema %s is set to be removed from database %s", a.Name, a.Database),
		Done:    fmt.Sprintf("Schema %s has been removed from database %s", a.Name, a.Database),
		Key:     a.Name, Change: "Absent", Do: a.to(a.Database).running(env, schemas.drop(a.Name)),
	}.Plan(found, doubt, fmt.Sprintf("Schema %s is not present in database %s, so it cannot be removed", a.Name, a.Database))
}
