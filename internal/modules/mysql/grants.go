package mysql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// grants returns an account's lines of SHOW GRANTS, or nil if it does not exist.
func (a account) grants(ctx context.Context, s *session) ([]string, error) {
	const noSuchGrant = 1141
	lines, err := s.column(ctx, "SHOW GRANTS FOR "+a.sql(s))
	if isRefusal(err, noSuchGrant) {
		return nil, nil
	}
	for i, line := range lines {
		// The hash of the password follows.
		if before, after, ok := strings.Cut(line, " IDENTIFIED "); ok && strings.Contains(after, "WITH "+grantOption) {
			lines[i] = before + " WITH " + grantOption
		} else {
			lines[i] = before
		}
	}
	return lines, err
}

func userGrants(ctx context.Context, s *session, a accountArgs) (value.Value, error) {
	lines, err := a.grants(ctx, s)
	if lines == nil {
		return value.False, err
	}
	return value.Of(lines), err
}

type grantArgs struct {
	Grant    []string `arg:"grant,required" doc:"The privileges, such as select, insert."`
	Database string   `arg:"database,required" doc:"What they are on, such as shop.* or shop.orders."`
	account
	GrantOption module.Switch `arg:"grant_option" doc:"The user may pass them on."`
	Escape      bool          `arg:"escape" default:"true" doc:"Quote database; if False, it is SQL."`
	SSL         value.Value   `arg:"ssl_option" doc:"What the user's connections need: a list of SSL, X509, CIPHER, ISSUER and SUBJECT with their values."`
	RevokeFirst bool          `arg:"revoke_first" doc:"Before granting, revoke what the user has on the same thing."`
	connection
}

func (a grantArgs) wanted() (privileges, error) {
	if a.Escape && !strings.Contains(a.Database, ".") {
		return nil, fmt.Errorf("'%s' names no table; write '%[1]s.*' for the whole database", a.Database)
	}
	return parsePrivileges(strings.Join(a.Grant, ","))
}

func (a grantArgs) target() string {
	if !a.Escape {
		return a.Database
	}
	dot := strings.LastIndex(a.Database, ".")
	database, table := a.Database[:dot], a.Database[dot+1:]
	if database != "*" {
		database = quoteArgs{database, table == "*"}.quoted()
	}
	if table != "*" {
		table = identifier(table)
	}
	return database + "." + table
}

// holding is what an account has on the target, by the server's spelling of that.
type holding map[string]privileges

func (a grantArgs) held(ctx context.Context, s *session) (holding, error) {
	lines, err := a.grants(ctx, s)
	bare := strings.NewReplacer("`", "", `\`, "", `"`, "").Replace
	held := holding{}
	for _, text := range lines {
		if line, ok := parseGrant(text); ok && bare(line.target) == bare(a.target()) {
			held[line.target] = append(held[line.target], line.privileges...)
		}
	}
	if lines != nil && len(held) == 0 {
		held[a.target()] = nil
	}
	return held, err
}

// compare returns what is wanted, the grant option included, and what is held.
func (a grantArgs) compare(ctx context.Context, s *session) (privileges, holding, error) {
	wanted, err := a.wanted()
	if err != nil {
		return nil, nil, err
	}
	wanted = slices.DeleteFunc(wanted, func(p privilege) bool { return p.keyword == noPrivilege })
	if a.GrantOption {
		wanted = append(wanted, privilege{keyword: grantOption})
	}
	held, err := a.held(ctx, s)
	return wanted, held, err
}

func grantExists(ctx context.Context, s *session, a grantArgs) (bool, error) {
	wanted, held, err := a.compare(ctx, s)
	for _, has := range held {
		if !slices.ContainsFunc(wanted, func(p privilege) bool { return !has.allow(p) || a.RevokeFirst && !has.names(p) }) {
			return true, nil
		}
	}
	return false, err
}

func anyGranted(ctx context.Context, s *session, a grantArgs) (bool, error) {
	wanted, held, err := a.compare(ctx, s)
	for _, has := range held {
		if slices.ContainsFunc(wanted, has.allow) {
			return true, nil
		}
	}
	return false, err
}

func (a grantArgs) requirements(s *session) (string, error) {
	if !value.Truth(a.SSL) {
		return "", nil
	}
	options, err := module.AsDict(a.SSL)
	var parts []string
	for name, setting := range options.Named() {
		name = strings.ToUpper(name)
		switch name {
		case "CIPHER", "ISSUER", "SUBJECT":
			parts = append(parts, name+" "+s.literal(value.Text(setting)))
		case "SSL", "X509":
			if value.Truth(setting) {
				parts = append(parts, name)
			}
		default:
			return "", fmt.Errorf("Invalid SSL option: '%s'", name)
		}
	}
	return strings.Join(parts, " AND "), err
}

func addGrant(ctx context.Context, s *session, a grantArgs) (bool, error) {
	wanted, invalid := a.wanted()
	required, err := a.requirements(s)
	if err = errors.Join(invalid, err); err != nil {
		return false, err
	}
	if a.RevokeFirst {
		if err := a.revoke(ctx, s, privileges{{keyword: allPrivileges}}); err != nil {
			return false, err
		}
	}
	sql := "GRANT " + wanted.sql() + " ON " + a.target() + " TO " + a.sql(s)
	if a.GrantOption {
		sql += " WITH " + grantOption
	}
	if err := s.exec(ctx, sql); err != nil || required == "" {
		return true, err
	}
	return true, s.exec(ctx, "ALTER USER "+a.sql(s)+" REQUIRE "+required)
}

// revoke takes those privileges that are held. ALL cannot share a statement, so each gets its own.
func (a grantArgs) revoke(ctx context.Context, s *session, unwanted privileges) error {
	held, err := a.held(ctx, s)
	for target, has := range held {
		for _, p := range unwanted {
			if !has.allow(p) && (p.keyword != allPrivileges || len(has) == 0) {
				continue
			}
			if err := s.exec(ctx, "REVOKE "+p.sql()+" ON "+target+" FROM "+a.sql(s)); err != nil {
				return err
			}
		}
	}
	return err
}

func revokeGrant(ctx context.Context, s *session, a grantArgs) (bool, error) {
	unwanted, _, err := a.compare(ctx, s)
	if err != nil {
		return false, err
	}
	return true, a.revoke(ctx, s, unwanted)
}

type grantStateArgs struct {
	Name string `arg:"name,required" doc:"Any name."`
	grantArgs
}

func (a grantArgs) label(preposition string) string {
	return fmt.Sprintf("Grant %s on %s %s %s", strings.Join(a.Grant, ","), a.Database, preposition, a.account)
}

func planGrant(ctx context.Context, env *module.Env, a grantStateArgs) (module.Plan, error) {
	if _, err := a.wanted(); err != nil {
		return module.Plan{}, err
	}
	found, doubt := ask(ctx, env, a.grantArgs, grantExists)
	return tool.Deed{
		Pending: fmt.Sprintf("MySQL grant %s is set to be created", a.Name), Done: a.label("to") + " has been added",
		Key: a.Name, Change: "Present", Do: later(env, a.grantArgs, addGrant),
	}.Plan(!found, doubt, a.label("to")+" is already present")
}

func planNoGrant(ctx context.Context, env *module.Env, a grantStateArgs) (module.Plan, error) {
	if _, err := a.wanted(); err != nil {
		return module.Plan{}, err
	}
	found, doubt := ask(ctx, env, a.grantArgs, anyGranted)
	return tool.Deed{
		Pending: fmt.Sprintf("MySQL grant %s is set to be revoked", a.Name), Done: a.label("for") + " has been revoked",
		Key: a.Name, Change: "Absent", Do: later(env, a.grantArgs, revokeGrant),
	}.Plan(found, doubt, a.label("to")+" is not present, so it cannot be revoked")
}
