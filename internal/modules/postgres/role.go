package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// roleKind tells users from groups, which are both roles.
type roleKind string

const (
	userKind  roleKind = "User"
	groupKind roleKind = "Group"
)

// attributes are what a role should be. What is not given is left alone.
type attributes struct {
	CreateDB    *bool            `arg:"createdb" doc:"It may create databases."`
	CreateRoles *bool            `arg:"createroles" doc:"It may create roles."`
	Inherit     *bool            `arg:"inherit" doc:"It has the privileges of its groups."`
	Login       *bool            `arg:"login" doc:"It may log in."`
	Superuser   *bool            `arg:"superuser" doc:"It is a superuser."`
	Replication *bool            `arg:"replication" doc:"It may replicate."`
	Connections *int             `arg:"connlimit" doc:"How many sessions it may have."`
	Hashing     hashing          `arg:"encrypted" doc:"How the password is stored: md5 (the default), scram-sha-256, or False for either."`
	ValidUntil  string           `arg:"valid_until" doc:"When the password expires."`
	Groups      module.CommaList `arg:"groups" doc:"Roles of which it is a member."`
}

type flag struct {
	argument, keyword, column string
	wanted                    *bool
}

func (a attributes) flags() []flag {
	return []flag{
		{"createdb", "CREATEDB", "can create databases", a.CreateDB},
		{"inherit", "INHERIT", "inherits privileges", a.Inherit},
		{"login", "LOGIN", "can login", a.Login},
		{"createroles", "CREATEROLE", "can create roles", a.CreateRoles},
		{"replication", "REPLICATION", "replication", a.Replication},
		{"superuser", "SUPERUSER", "superuser", a.Superuser},
	}
}

// rolePassword is a password, or False for none.
type rolePassword struct {
	text  module.Secret
	clear bool
}

// BindValue implements [module.Binder].
func (p *rolePassword) BindValue(v value.Value) error {
	if p.clear = v == value.False; !p.clear {
		p.text = module.Secret(value.Text(v))
	}
	return nil
}

// statements bring a role to these attributes, in one transaction. current is nil for a new role.
// They name only what differs, since merely naming some attributes takes a superuser.
func (a attributes) statements(name string, password rolePassword, current *value.Dict) ([]string, error) {
	sql := "ALTER ROLE " + identifier(name)
	if current == nil {
		sql = "CREATE ROLE " + identifier(name)
	}
	for _, f := range a.flags() {
		switch {
		case f.wanted == nil || current.Get(f.column) == value.Bool(*f.wanted):
		case *f.wanted:
			sql += " " + f.keyword
		default:
			sql += " NO" + f.keyword
		}
	}
	if a.Connections != nil {
		sql += " CONNECTION LIMIT " + strconv.Itoa(*a.Connections)
	}
	if password.clear {
		sql += " PASSWORD NULL"
	} else if password.text != "" {
		verifier, err := a.Hashing.verifier(name, string(password.text))
		if err != nil {
			return nil, err
		}
		sql += " PASSWORD " + literal(verifier)
	}
	statements := []string{"BEGIN", sql + clause("VALID UNTIL", literal, a.ValidUntil)}
	for _, group := range a.missingGroups(current) {
		statements = append(statements, "GRANT "+identifier(group)+" TO "+identifier(name))
	}
	return append(statements, "COMMIT"), nil
}

func (a attributes) missingGroups(current *value.Dict) []string {
	have := value.Strings(current.Get("groups"))
	return slices.DeleteFunc(slices.Clone(a.Groups), func(group string) bool { return group == "" || slices.Contains(have, group) })
}

type listRolesArgs struct {
	server
	Passwords bool `arg:"return_password" doc:"Give the stored passwords too, which takes a superuser."`
}

func listRoles(ctx context.Context, env *module.Env, a listRolesArgs) (*value.Dict, error) {
	password := ""
	if a.Passwords {
		password = ", (SELECT rolpassword FROM pg_authid WHERE oid = r.oid) AS password"
	}
	all, err := catalog{query: `SELECT rolname AS key, rolsuper AS superuser, rolinherit AS "inherits privileges",
		rolcreaterole AS "can create roles", rolcreatedb AS "can create databases", NULL AS "can update system catalogs",
		rolcanlogin AS "can login", rolreplication AS replication, rolconnlimit AS connections,
		rolvaliduntil::timestamp(0) AS "expiry time", rolconfig AS "defaults variables"` + password + `,
		to_json(ARRAY(SELECT pg_get_userbyid(roleid) FROM pg_auth_members WHERE member = r.oid)) AS groups
		FROM pg_roles r`}.list(ctx, env, a.server)
	for name := range all.Named() {
		role := all.Dict(name)
		for _, f := range (attributes{}).flags() {
			role.Set(f.column, value.Bool(role.Text(f.column) == "t"))
		}
		groups := []string{}
		err = cmp.Or(err, json.Unmarshal([]byte(role.Text("groups")), &groups))
		role.Update(value.DictOf("groups", groups, "can update system catalogs", nil, "expiry time", expiry(role.Text("expiry time"))))
		limit, _ := strconv.Atoi(role.Text("connections")) // The column is a number.
		role.Set("connections", connectionLimit(limit))
	}
	return all, err
}

// connectionLimit is None for no limit, which PostgreSQL spells -1.
func connectionLimit(limit int) value.Value {
	if limit < 0 {
		return value.None
	}
	return value.Int(limit)
}

// expiry is None for a password that never expires.
func expiry(timestamp string) value.Value {
	if timestamp == "infinity" {
		return value.None
	}
	return tool.OrNone(timestamp)
}

type getRoleArgs struct {
	Name string `arg:"name,required" doc:"The role."`
	listRolesArgs
}

func getRole(ctx context.Context, env *module.Env, a getRoleArgs) (value.Value, error) {
	all, err := listRoles(ctx, env, a.listRolesArgs)
	return value.OrNone(all.Get(a.Name)), err
}

type roleArgs struct {
	Name     string        `arg:"username,required,alias=groupname" doc:"The role."`
	User     string        `arg:"user" doc:"The role to connect as."`
	Host     string        `arg:"host" doc:"The server's host, or its socket's folder."`
	Port     string        `arg:"port" doc:"The server's port."`
	Database string        `arg:"maintenance_db" doc:"The database to connect to."`
	Password module.Secret `arg:"password" doc:"The password to connect with."`
	attributes
	RolePassword rolePassword `arg:"rolepassword" doc:"The role's password or its hash; False for none."`
	RunAs        string       `arg:"runas" doc:"The system user who runs psql."`
}

func (a roleArgs) server() server {
	return server{a.User, a.Host, a.Port, a.Database, a.Password, a.RunAs}
}

func (k roleKind) create(ctx context.Context, env *module.Env, w *host.Writer, a roleArgs) (bool, error) {
	a.Login = cmp.Or(a.Login, new(k == userKind))
	statements, err := a.statements(a.Name, a.RolePassword, nil)
	if err != nil {
		return false, err
	}
	return roles.add(ctx, env, w, named{a.Name, a.server()}, statements...)
}

func updateRole(ctx context.Context, env *module.Env, w *host.Writer, a roleArgs) (bool, error) {
	all, err := listRoles(ctx, env, listRolesArgs{server: a.server()})
	if !all.Has(a.Name) {
		return false, err
	}
	statements, err := a.statements(a.Name, a.RolePassword, all.Dict(a.Name))
	if err != nil {
		return false, err
	}
	return true, a.server().exec(ctx, env, w, statements...)
}

type roleStateArgs struct {
	subject
	attributes
	RolePassword    rolePassword `arg:"password" doc:"The role's password or its hash; False for none."`
	DefaultPassword rolePassword `arg:"default_password" doc:"A password for a new role only."`
	Refresh         bool         `arg:"refresh_password" doc:"Set the password on every run, for a server that does not let it be read."`
}

func (k roleKind) planPresent(ctx context.Context, env *module.Env, a roleStateArgs) (module.Plan, error) {
	what := fmt.Sprintf("%s %s", k, a.Name)
	noun := strings.ToLower(string(k))
	compares := a.RolePassword != rolePassword{} && !a.Refresh
	all, doubt := listRoles(ctx, env, listRolesArgs{a.server(), compares})
	current := all.Dict(a.Name)
	if current == nil {
		a.Login = cmp.Or(a.Login, new(k == userKind))
		statements, err := a.statements(a.Name, cmp.Or(a.RolePassword, a.DefaultPassword), nil)
		if err != nil {
			return module.Plan{}, err
		}
		return tool.Deed{
			Pending: what + " is set to be created", Done: fmt.Sprintf("The %s %s has been created", noun, a.Name),
			Key: a.Name, Change: "Present", Do: a.server().running(env, statements...),
		}.Plan(true, doubt, "")
	}
	drift, err := a.drift(ctx, env, current)
	if err != nil || drift.Len() == 0 {
		return module.Unchanged("%s is already present", what), err
	}
	if !drift.Has("password") {
		a.RolePassword = rolePassword{}
	}
	statements, err := a.statements(a.Name, a.RolePassword, current)
	plan := module.Plan{Pending: what + " is set to be updated", Comment: fmt.Sprintf("The %s %s has been updated", noun, a.Name)}
	plan.Add(a.Name, drift, a.server().running(env, statements...))
	return plan, err
}

// drift returns the arguments that a role does not meet.
func (a roleStateArgs) drift(ctx context.Context, env *module.Env, current *value.Dict) (*value.Dict, error) {
	drift := value.NewDict()
	for _, f := range a.flags() {
		if f.wanted != nil && current.Get(f.column) != value.Bool(*f.wanted) {
			drift.Set(f.argument, value.Bool(*f.wanted))
		}
	}
	if a.Connections != nil && current.Get("connections") != connectionLimit(*a.Connections) {
		drift.Set("connlimit", value.Int(*a.Connections))
	}
	stored := current.Text("password")
	password := string(a.RolePassword.text)
	if a.RolePassword.clear && (a.Refresh || stored != "") || password != "" && !a.Hashing.matches(a.Name, password, stored) {
		drift.Set("password", value.True)
	}
	if a.ValidUntil != "" {
		wanted, err := a.server().scalar(ctx, env, literal(a.ValidUntil)+"::timestamptz::timestamp(0)")
		if err != nil {
			return nil, err
		}
		if expiry(wanted) != current.Get("expiry time") {
			drift.Set("valid_until", value.Str(a.ValidUntil))
		}
	}
	if missing := a.missingGroups(current); len(missing) > 0 {
		drift.Set("groups", value.Of(missing))
	}
	return drift, nil
}

func (k roleKind) planAbsent(ctx context.Context, env *module.Env, a subject) (module.Plan, error) {
	return roles.planAbsent(ctx, env, string(k), a, roles.drop(a.Name))
}
