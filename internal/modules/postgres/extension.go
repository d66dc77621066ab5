package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type extensionOptions struct {
	_           struct{} `arg:"if_not_exists,inert"`
	Schema      string   `arg:"schema" doc:"The schema that holds its objects."`
	Version     string   `arg:"ext_version" doc:"The version to install, or to upgrade to."`
	FromVersion string   `arg:"from_version" doc:"The version of a module from before extensions, for a server before 13."`
}

func isOlder(a, b string) bool {
	numbers := func(version string) (parts []int) {
		for _, digits := range strings.FieldsFunc(version, func(r rune) bool { return r < '0' || r > '9' }) {
			n, _ := strconv.Atoi(digits)
			parts = append(parts, n)
		}
		return parts
	}
	return slices.Compare(numbers(a), numbers(b)) < 0
}

func (o extensionOptions) upgrades(current *value.Dict) bool {
	return isOlder(current.Text("extversion"), o.Version)
}

func (o extensionOptions) moves(current *value.Dict) bool {
	return current.Text("extrelocatable") == "t" && differs(o.Schema, current.Text("schema_name"))
}

// statements bring an extension, which is nil if it is not installed, to these options.
func (o extensionOptions) statements(name string, current *value.Dict) (statements []string) {
	if current == nil {
		return []string{"CREATE EXTENSION IF NOT EXISTS " + identifier(name) +
			clause("SCHEMA", identifier, o.Schema) + clause("VERSION", literal, o.Version) + clause("FROM", literal, o.FromVersion)}
	}
	if o.moves(current) {
		statements = append(statements, "ALTER EXTENSION "+identifier(name)+" SET SCHEMA "+identifier(o.Schema))
	}
	if o.upgrades(current) {
		statements = append(statements, "ALTER EXTENSION "+identifier(name)+" UPDATE TO "+literal(o.Version))
	}
	return statements
}

type metadataArgs struct {
	Name    string `arg:"name,required" doc:"The extension."`
	Version string `arg:"ext_version" doc:"The version that is wanted."`
	Schema  string `arg:"schema" doc:"The schema that is wanted."`
	server
}

func extensionMetadata(ctx context.Context, env *module.Env, a metadataArgs) ([]string, error) {
	current, err := extensions.find(ctx, env, named{a.Name, a.server})
	if current == nil {
		return []string{"EXTENSION NOT INSTALLED"}, err
	}
	wanted := extensionOptions{Schema: a.Schema, Version: a.Version}
	facts := tool.Line{"EXTENSION INSTALLED"}
	facts.Flag("EXTENSION TO UPGRADE", wanted.upgrades(current))
	facts.Flag("EXTENSION TO MOVE", wanted.moves(current))
	return facts, nil
}

type createExtensionArgs struct {
	Name string `arg:"name,required" doc:"The extension."`
	extensionOptions
	server
}

func createExtension(ctx context.Context, env *module.Env, w *host.Writer, a createExtensionArgs) (bool, error) {
	current, err := extensions.find(ctx, env, named{a.Name, a.server})
	if err != nil {
		return false, err
	}
	return true, a.exec(ctx, env, w, a.statements(a.Name, current)...)
}

type dropOptions struct {
	_        struct{} `arg:"if_exists,inert"`
	Restrict bool     `arg:"restrict" doc:"Fail if anything depends on it."`
	Cascade  *bool    `arg:"cascade" doc:"Drop what depends on it too, which is the default without restrict."`
}

func (o dropOptions) drop(name string) string {
	sql := "DROP EXTENSION IF EXISTS " + identifier(name)
	if !o.Restrict && (o.Cascade == nil || *o.Cascade) {
		sql += " CASCADE"
	}
	return sql
}

type dropExtensionArgs struct {
	Name string `arg:"name,required" doc:"The extension."`
	dropOptions
	server
}

func dropExtension(ctx context.Context, env *module.Env, w *host.Writer, a dropExtensionArgs) (bool, error) {
	return true, a.exec(ctx, env, w, a.drop(a.Name))
}

type extensionStateArgs struct {
	subject
	extensionOptions
}

func planExtension(ctx context.Context, env *module.Env, a extensionStateArgs) (module.Plan, error) {
	current, doubt := extensions.find(ctx, env, a.named())
	statements, change := a.statements(a.Name, current), "Upgraded"
	if current == nil {
		change = "Installed"
	}
	return tool.Deed{
		Pending: fmt.Sprintf("Extension %s is set to be %s", a.Name, strings.ToLower(change)),
		Done:    fmt.Sprintf("The extension %s has been %s", a.Name, strings.ToLower(change)),
		Key:     a.Name, Change: change, Do: a.server().running(env, statements...),
	}.Plan(len(statements) > 0, doubt, fmt.Sprintf("Extension %s is already present", a.Name))
}

type noExtensionArgs struct {
	subject
	dropOptions
}

func planNoExtension(ctx context.Context, env *module.Env, a noExtensionArgs) (module.Plan, error) {
	return extensions.planAbsent(ctx, env, "Extension", a.subject, a.drop(a.Name))
}
