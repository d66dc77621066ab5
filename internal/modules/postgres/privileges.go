package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// objectKind is a kind of object on which there are privileges.
type objectKind struct {
	name       string
	code       string // for acldefault
	privileges string
	source     string // selects name, space, quoted, acl and owner
}

const relations = `SELECT relname::text, relnamespace, oid::regclass::text, relacl, relowner FROM pg_class WHERE relkind IN `

var objectKinds = []objectKind{
	{"table", "r", "INSERT SELECT UPDATE DELETE TRUNCATE REFERENCES TRIGGER MAINTAIN", relations + `('r', 'v', 'm', 'p', 'f')`},
	{"sequence", "s", "SELECT UPDATE USAGE", relations + `('S')`},
	{"function", "f", "EXECUTE", `SELECT oid::regprocedure::text, pronamespace, oid::regprocedure::text, proacl, proowner FROM pg_proc`},
	{"schema", "n", "USAGE CREATE", `SELECT nspname::text, NULL::oid, quote_ident(nspname), nspacl, nspowner FROM pg_namespace`},
	{"database", "d", "CREATE TEMPORARY CONNECT", `SELECT datname::text, NULL::oid, quote_ident(datname), datacl, datdba FROM pg_database`},
	{"language", "l", "USAGE", `SELECT lanname::text, NULL::oid, quote_ident(lanname), lanacl, lanowner FROM pg_language`},
	{"tablespace", "t", "CREATE", `SELECT spcname::text, NULL::oid, quote_ident(spcname), spcacl, spcowner FROM pg_tablespace`},
	{name: "group"},
}

// BindValue implements [module.Binder].
func (k *objectKind) BindValue(v value.Value) error {
	i := slices.IndexFunc(objectKinds, func(kind objectKind) bool { return strings.EqualFold(kind.name, value.Text(v)) })
	if i < 0 {
		return fmt.Errorf("Invalid object_type: %s provided", value.Text(v))
	}
	*k = objectKinds[i]
	return nil
}

// membership stands for the one privilege that there is on a group.
const membership = "MEMBER"

// object is one thing and who may do what with it.
type object struct {
	quoted   string
	possible []string                   // what ALL means on this server
	holders  map[string]map[string]bool // by role and privilege, whether it may be passed on
}

// grantsQuery selects a row for each privilege that a role has on the objects of that name, and one at least for each object.
func (k objectKind) grantsQuery(name, schema string) string {
	if k.name == "group" {
		return `SELECT quote_ident(rolname) AS quoted, '` + membership + `' AS possible, pg_get_userbyid(member) AS role,
			'` + membership + `' AS privilege, admin_option AS grantable
			FROM pg_roles r LEFT JOIN pg_auth_members ON roleid = r.oid WHERE rolname = ` + literal(name)
	}
	chosen := "name = " + literal(name)
	if k.name == "function" {
		chosen = "name IN (" + literal(name) + ", to_regprocedure(" + literal(name) + ")::text)"
	} else if k.meansEvery(name) {
		chosen = "true"
	}
	defaults := "acldefault('" + k.code + "', owner)"
	return `SELECT quoted, (SELECT string_agg(privilege_type, ' ') FROM aclexplode(` + defaults + `) WHERE grantee = owner) AS possible,
		CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee) END AS role,
		privilege_type AS privilege, is_grantable AS grantable
		FROM (` + k.source + `) AS objects(name, space, quoted, acl, owner)
		LEFT JOIN LATERAL aclexplode(coalesce(acl, ` + defaults + `)) ON true
		WHERE (space IS NULL OR space = (SELECT oid FROM pg_namespace WHERE nspname = ` + literal(schema) + `)) AND ` + chosen + ` ORDER BY 1`
}

func (k objectKind) meansEvery(name string) bool {
	return strings.HasPrefix(k.source, relations) && strings.EqualFold(name, "ALL")
}

func (k objectKind) objects(ctx context.Context, env *module.Env, s server, name, schema string) ([]object, error) {
	rows, err := s.query(ctx, env, k.grantsQuery(name, schema))
	var objects []object
	for _, row := range rows {
		if len(objects) == 0 || objects[len(objects)-1].quoted != row.Text("quoted") {
			objects = append(objects, object{row.Text("quoted"), strings.Fields(row.Text("possible")), map[string]map[string]bool{}})
		}
		holders := objects[len(objects)-1].holders
		role := row.Text("role")
		privilege := row.Text("privilege")
		if role == "" {
			continue
		}
		if holders[role] == nil {
			holders[role] = map[string]bool{}
		}
		holders[role][privilege] = holders[role][privilege] || row.Text("grantable") == "t"
	}
	return objects, err
}

type listPrivilegesArgs struct {
	Name   string     `arg:"name,required" doc:"The object."`
	Kind   objectKind `arg:"object_type,required" doc:"table, sequence, function, schema, database, language, tablespace or group."`
	Schema string     `arg:"prepend" default:"public" doc:"The schema of a table, sequence or function."`
	server
}

func listPrivileges(ctx context.Context, env *module.Env, a listPrivilegesArgs) (value.Value, error) {
	objects, err := a.Kind.objects(ctx, env, a.server, a.Name, a.Schema)
	if len(objects) == 0 {
		return value.NewDict(), err
	}
	if a.Kind.name != "group" {
		return value.Of(objects[0].holders), nil
	}
	admins := map[string]bool{}
	for role, held := range objects[0].holders {
		admins[role] = held[membership]
	}
	return value.Of(admins), nil
}

// grant is privileges on an object.
type grant struct {
	Object      string           `arg:"object_name,required" doc:"The object; ALL for every table or sequence of the schema."`
	Kind        objectKind       `arg:"object_type,required" doc:"table, sequence, function, schema, database, language, tablespace or group."`
	Privileges  module.CommaList `arg:"privileges" doc:"The privileges, or ALL; none for a group."`
	GrantOption bool             `arg:"grant_option" doc:"The role may pass them on."`
	Schema      string           `arg:"prepend" default:"public" doc:"The schema of a table, sequence or function."`
}

// privileges returns the checked keywords.
func (g grant) privileges() ([]string, error) {
	switch {
	case g.Kind.name == "group" && len(g.Privileges) > 0:
		return nil, errors.New("The privileges option should not be set for object_type group")
	case g.Kind.name == "group":
		return []string{membership}, nil
	}
	keywords := strings.Split(strings.ToUpper(strings.Join(g.Privileges, ",")), ",")
	for _, keyword := range keywords {
		if keyword != "ALL" && !slices.Contains(strings.Fields(g.Kind.privileges), keyword) {
			return nil, fmt.Errorf("Invalid privilege(s): %s provided for object %s", strings.Join(g.Privileges, ","), g.Kind.name)
		}
	}
	if slices.Contains(keywords, "ALL") {
		return []string{"ALL"}, nil
	}
	return keywords, nil
}

var errNoObject = errors.New("does not exist")

// statements grant role what it lacks, or revoke what it has. There are none if nothing needs doing.
func (g grant) statements(ctx context.Context, env *module.Env, role named, revoke bool) ([]string, error) {
	keywords, err := g.privileges()
	if err != nil {
		return nil, err
	}
	objects, err := g.Kind.objects(ctx, env, role.server, g.Object, g.Schema)
	if err == nil && len(objects) == 0 && !revoke && !g.Kind.meansEvery(g.Object) {
		err = fmt.Errorf("the %s %s %w", g.Kind.name, g.Object, errNoObject)
	}
	if strings.EqualFold(role.Name, "public") {
		role.Name = "public"
	}
	var statements []string
	for _, o := range objects {
		wanted := keywords
		if keywords[0] == "ALL" {
			wanted = o.possible
		}
		if slices.ContainsFunc(wanted, func(privilege string) bool {
			grantable, held := o.holders[role.Name][privilege]
			return held == revoke || !revoke && g.GrantOption && !grantable
		}) {
			statements = append(statements, g.statement(keywords, o, role.Name, revoke))
		}
	}
	return statements, err
}

func (g grant) statement(keywords []string, o object, role string, revoke bool) string {
	what := strings.Join(keywords, ", ") + " ON " + g.Kind.name + " " + o.quoted
	option := " WITH GRANT OPTION"
	if g.Kind.name == "group" {
		what, option = o.quoted, " WITH ADMIN OPTION"
	}
	switch {
	case revoke:
		return "REVOKE " + what + " FROM " + identifier(role)
	case g.GrantOption:
		return "GRANT " + what + " TO " + identifier(role) + option
	}
	return "GRANT " + what + " TO " + identifier(role)
}

// change runs statements and checks them, since a role that may not grant gets only a warning.
func (g grant) change(ctx context.Context, env *module.Env, w *host.Writer, role named, revoke bool) (bool, error) {
	statements, err := g.statements(ctx, env, role, revoke)
	if err != nil || len(statements) == 0 {
		return false, err
	}
	if err := role.exec(ctx, env, w, slices.Concat([]string{"BEGIN"}, statements, []string{"COMMIT"})...); err != nil {
		return false, err
	}
	if statements, err = g.statements(ctx, env, role, revoke); len(statements) > 0 {
		return false, fmt.Errorf("%s had no effect: the role that connects may not do that, or another role granted it", statements[0])
	}
	return true, err
}

type grantArgs struct {
	Name string `arg:"name,required" doc:"The role."`
	grant
	server
}

func hasPrivileges(ctx context.Context, env *module.Env, a grantArgs) (bool, error) {
	statements, err := a.statements(ctx, env, named{a.Name, a.server}, false)
	if errors.Is(err, errNoObject) {
		return false, nil
	}
	return len(statements) == 0, err
}

func grantPrivileges(ctx context.Context, env *module.Env, w *host.Writer, a grantArgs) (bool, error) {
	return a.change(ctx, env, w, named{a.Name, a.server}, false)
}

func revokePrivileges(ctx context.Context, env *module.Env, w *host.Writer, a grantArgs) (bool, error) {
	return a.change(ctx, env, w, named{a.Name, a.server}, true)
}

type grantStateArgs struct {
	subject
	grant
}

func planGranted(ctx context.Context, env *module.Env, a grantStateArgs) (module.Plan, error) {
	return a.plan(ctx, env, false)
}

func planRevoked(ctx context.Context, env *module.Env, a grantStateArgs) (module.Plan, error) {
	return a.plan(ctx, env, true)
}

func (a grantStateArgs) plan(ctx context.Context, env *module.Env, revoke bool) (module.Plan, error) {
	if _, err := a.privileges(); err != nil {
		return module.Plan{}, err
	}
	shown := strings.Join(a.Privileges, ",")
	if a.Kind.name == "group" {
		shown = a.Object
	}
	verb := "granted to"
	change := "Present"
	settled := "The requested privilege(s) are already set"
	if revoke {
		verb = "revoked from"
		change = "Absent"
		settled = "The requested privilege(s) are not set so cannot be revoked"
	}
	statements, doubt := a.statements(ctx, env, a.named(), revoke)
	return tool.Deed{
		Pending: fmt.Sprintf("The privilege(s): %s are set to be %s %s", shown, verb, a.Name),
		Done:    fmt.Sprintf("The privilege(s): %s have been %s %s", shown, verb, a.Name),
		Key:     a.Name, Change: change,
		Do: func(ctx context.Context, w *host.Writer) error {
			_, err := a.change(ctx, env, w, a.named(), revoke)
			return err
		},
	}.Plan(len(statements) > 0, doubt, settled)
}
