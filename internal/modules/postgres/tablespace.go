package postgres

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type tablespaceOptions struct {
	Location string      `arg:"location,required,alias=directory" doc:"Its folder, which must exist."`
	Options  *value.Dict `arg:"options" doc:"Settings such as seq_page_cost."`
	Owner    string      `arg:"owner" doc:"The role that owns it."`
}

// optionList returns a keyword and its settings in brackets, or nothing if there are none.
func optionList(keyword string, options *value.Dict) string {
	var settings []string
	for name, text := range options.Named() {
		settings = append(settings, identifier(name)+" = "+literal(value.Text(text)))
	}
	return clause(keyword, func(list string) string { return "(" + list + ")" }, strings.Join(settings, ", "))
}

func (o tablespaceOptions) create(name string) string {
	return "CREATE TABLESPACE " + identifier(name) + clause("OWNER", identifier, o.Owner) + " LOCATION " + literal(o.Location) + optionList("WITH", o.Options)
}

type createTablespaceArgs struct {
	Name string `arg:"name,required" doc:"The tablespace."`
	tablespaceOptions
	server
}

func createTablespace(ctx context.Context, env *module.Env, w *host.Writer, a createTablespaceArgs) (bool, error) {
	return tablespaces.add(ctx, env, w, named{a.Name, a.server}, a.create(a.Name))
}

type alterTablespaceArgs struct {
	named
	NewName  string      `arg:"new_name" doc:"Its new name."`
	NewOwner string      `arg:"new_owner" doc:"Its new owner."`
	Set      *value.Dict `arg:"set_option" doc:"Settings to make."`
	Reset    string      `arg:"reset_option" doc:"A setting to return to its default."`
}

func (a alterTablespaceArgs) statements() []string {
	alter := "ALTER TABLESPACE " + identifier(a.Name)
	return []string{
		clause(alter+" OWNER TO", identifier, a.NewOwner),
		optionList(alter+" SET", a.Set),
		clause(alter+" RESET", func(name string) string { return "(" + identifier(name) + ")" }, a.Reset),
		clause(alter+" RENAME TO", identifier, a.NewName),
	}
}

func alterTablespace(ctx context.Context, env *module.Env, w *host.Writer, a alterTablespaceArgs) (bool, error) {
	return true, a.exec(ctx, env, w, a.statements()...)
}

type tablespaceStateArgs struct {
	subject
	tablespaceOptions
}

func planTablespace(ctx context.Context, env *module.Env, a tablespaceStateArgs) (module.Plan, error) {
	what := "Tablespace " + a.Name
	current, doubt := tablespaces.find(ctx, env, a.named())
	if current == nil {
		return tool.Deed{
			Pending: what + " is set to be created", Done: fmt.Sprintf("The tablespace %s has been created", a.Name),
			Key: a.Name, Change: "Present", Do: a.server().running(env, a.create(a.Name)),
		}.Plan(true, doubt, "")
	}
	if location := current.Text("Location"); location != filepath.Clean(a.Location) {
		return module.Plan{}, fmt.Errorf("%s is not at the right location, but at %s. Only dropping it can mend that.", what, location)
	}
	plan := module.Plan{Comment: what + " is already present"}
	drift := value.NewDict()
	if differs(a.Owner, current.Text("Owner")) {
		drift.Set("owner", value.Str(a.Owner))
		plan.Pending, plan.Comment = what+" owner to be altered", what+" owner changed"
	}
	settings := strings.Split(strings.Trim(current.Text("Opts"), "{}"), ",")
	for name, wanted := range a.Options.Named() {
		if !slices.Contains(settings, name+"="+value.Text(wanted)) {
			drift.Child("options").Set(name, wanted)
			plan.Pending, plan.Comment = what+" options to be altered", what+" opts changed"
		}
	}
	if drift.Len() > 0 {
		alter := alterTablespaceArgs{named: a.named(), NewOwner: drift.Text("owner"), Set: drift.Dict("options")}
		tool.AddStep(&plan, a.Name, drift, a.server().running(env, alter.statements()...))
	}
	return plan, nil
}

func planNoTablespace(ctx context.Context, env *module.Env, a subject) (module.Plan, error) {
	return tablespaces.planAbsent(ctx, env, "Tablespace", a, tablespaces.drop(a.Name))
}
