package postgres

import (
	"context"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type languageListArgs struct {
	Database string        `arg:"maintenance_db,required" doc:"The database."`
	User     string        `arg:"user" doc:"The role to connect as."`
	Host     string        `arg:"host" doc:"The server's host, or its socket's folder."`
	Port     string        `arg:"port" doc:"The server's port."`
	Password module.Secret `arg:"password" doc:"The password to connect with."`
	RunAs    string        `arg:"runas" doc:"The system user who runs psql."`
}

func (a languageListArgs) server() server {
	return server{a.User, a.Host, a.Port, a.Database, a.Password, a.RunAs}
}

func listLanguages(ctx context.Context, env *module.Env, a languageListArgs) (*value.Dict, error) {
	all, err := languages.list(ctx, env, a.server())
	for _, name := range all.Keys() {
		all.Put(name, name)
	}
	return all, err
}

type languageArgs struct {
	Name string `arg:"name,required" doc:"The language."`
	languageListArgs
}

func languageExists(ctx context.Context, env *module.Env, a languageArgs) (bool, error) {
	return languages.exists(ctx, env, named{a.Name, a.server()})
}

func createLanguage(ctx context.Context, env *module.Env, w *host.Writer, a languageArgs) (bool, error) {
	return languages.add(ctx, env, w, named{a.Name, a.server()}, "CREATE LANGUAGE "+identifier(a.Name))
}

// dropLanguage also drops the extension of that name, as which a language is usually installed.
func dropLanguage(name string) []string {
	return []string{"DROP EXTENSION IF EXISTS " + identifier(name), "DROP LANGUAGE IF EXISTS " + identifier(name)}
}

func removeLanguage(ctx context.Context, env *module.Env, w *host.Writer, a languageArgs) (bool, error) {
	if found, err := languageExists(ctx, env, a); !found {
		return false, err
	}
	return true, a.server().exec(ctx, env, w, dropLanguage(a.Name)...)
}

func planLanguage(ctx context.Context, env *module.Env, a subject) (module.Plan, error) {
	found, doubt := languages.exists(ctx, env, a.named())
	what := "Language " + a.Name
	return tool.Deed{
		Pending: what + " is set to be installed", Done: what + " has been installed",
		Key: a.Name, Change: "Present", Do: a.server().running(env, "CREATE LANGUAGE "+identifier(a.Name)),
	}.Plan(!found, doubt, what+" is already installed")
}

func planNoLanguage(ctx context.Context, env *module.Env, a subject) (module.Plan, error) {
	plan, err := languages.planAbsent(ctx, env, "Language", a, dropLanguage(a.Name)...)
	if len(plan.Steps) == 0 {
		plan.Comment = "Language " + a.Name + " is not present so it cannot be removed"
	}
	return plan, err
}
