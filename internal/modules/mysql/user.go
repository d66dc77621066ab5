package mysql

import (
	"cmp"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

const nativePlugin = "mysql_native_password"

type account struct {
	User string `arg:"user,required" doc:"The user's name."`
	Host string `arg:"host" default:"localhost" doc:"Where the user connects from."`
}

func (a account) String() string { return a.User + "@" + a.Host }

func (a account) sql(s *session) string { return s.literal(a.User) + "@" + s.literal(a.Host) }

// row returns the account's row of mysql.user, or nil.
func (a account) row(ctx context.Context, s *session) (*value.Dict, error) {
	return s.record(ctx, "SELECT * FROM mysql.user WHERE User = "+s.literal(a.User)+" AND Host = LOWER("+s.literal(a.Host)+")")
}

type accountArgs struct {
	account
	connection
}

func userInfo(ctx context.Context, s *session, a accountArgs) (value.Value, error) {
	row, err := a.row(ctx, s)
	return tool.DictOrNone(row), err
}

func removeUser(ctx context.Context, s *session, a accountArgs) (bool, error) {
	if row, err := a.row(ctx, s); row == nil {
		return false, err
	}
	return true, s.exec(ctx, "DROP USER "+a.sql(s))
}

// credential is how an account proves itself.
type credential struct {
	Password     module.Secret `arg:"password" doc:"The password."`
	Hash         module.Secret `arg:"password_hash" doc:"The password's hash, in place of password."`
	Passwordless module.Switch `arg:"allow_passwordless,alias=passwordless" doc:"The account may have no password."`
	BySocket     module.Switch `arg:"unix_socket" doc:"The system's user of the same name logs in through the socket."`
	_            struct{}      `arg:"password_column,inert"`
	Plugin       string        `arg:"auth_plugin" default:"mysql_native_password" doc:"The plugin that checks the password."`
}

func (c credential) hasPassword() bool { return c.Password != "" || c.Hash != "" }

func (c credential) check() error {
	if c.hasPassword() || bool(c.Passwordless || c.BySocket) {
		return nil
	}
	return errors.New("Either password or password_hash must be specified, unless allow_passwordless is True")
}

func nativeHash(password module.Secret) string {
	once := sha1.Sum([]byte(password))
	return fmt.Sprintf("*%X", sha1.Sum(once[:]))
}

// stored is what the server keeps of the password, if that can be known.
func (c credential) stored() (hash string, known bool) {
	if c.Password == "" {
		return string(c.Hash), true
	}
	return nativeHash(c.Password), c.Plugin == nativePlugin
}

func socketPlugin(s *session) string {
	if s.isMariaDB() {
		return "unix_socket"
	}
	return "auth_socket"
}

// fits reports whether an account's row has this credential.
func (c credential) fits(s *session, row *value.Dict) bool {
	hash, known := c.stored()
	switch plugin := row.Text("plugin"); {
	case bool(c.BySocket):
		return plugin == socketPlugin(s)
	case !known:
		return plugin == c.Plugin
	}
	return hash == cmp.Or(row.Text("authentication_string"), row.Text("Password"))
}

// identified is the clause that sets the credential. It holds the hash, where that can be known, not the password.
func (c credential) identified(s *session) string {
	with := " IDENTIFIED WITH " + identifier(c.Plugin)
	switch hash, known := c.stored(); {
	case bool(c.BySocket):
		return " IDENTIFIED WITH " + socketPlugin(s)
	case !c.hasPassword():
		return " IDENTIFIED BY ''"
	case known:
		return with + " AS " + s.literal(hash)
	case s.isMariaDB():
		return with + " AS PASSWORD(" + s.literal(string(c.Password)) + ")"
	}
	return with + " BY " + s.literal(string(c.Password))
}

type userArgs struct {
	account
	credential
	connection
}

// connect falls back on the new password, for a state that has changed that of its own login.
func (a userArgs) connect(ctx context.Context, env *module.Env) (*session, func(), error) {
	s, disconnect, err := a.connection.connect(ctx, env)
	if isRefusal(err, accessDenied) && a.Password != "" {
		if config, _ := a.config(ctx, env); config != nil && config.User == a.User {
			a.LoginPass = &a.Password
			return a.connection.connect(ctx, env)
		}
	}
	return s, disconnect, err
}

func userExists(ctx context.Context, s *session, a userArgs) (bool, error) {
	row, err := a.row(ctx, s)
	return row != nil && (a.check() != nil || a.fits(s, row)), err
}

// define runs CREATE USER or ALTER USER.
func (a userArgs) define(ctx context.Context, s *session, verb string) error {
	if err := a.check(); err != nil {
		return err
	}
	err := s.exec(ctx, verb+" USER "+a.sql(s)+a.identified(s))
	if isRefusal(err, syntaxError) { // Its message would quote the password.
		return fmt.Errorf("the server, %s, does not understand %s USER with the plugin %s", s.version, verb, a.Plugin)
	}
	return err
}

func createUser(ctx context.Context, s *session, a userArgs) (bool, error) {
	if row, err := a.row(ctx, s); row != nil || err != nil {
		return false, err
	}
	return true, a.define(ctx, s, "CREATE")
}

func changePassword(ctx context.Context, s *session, a userArgs) (bool, error) {
	if row, err := a.row(ctx, s); row == nil {
		return false, err
	}
	return true, a.define(ctx, s, "ALTER")
}

type loginArgs struct {
	User     string        `arg:"user,required" doc:"The user's name."`
	Password module.Secret `arg:"password" doc:"The password."`
	connection
}

func verifyLogin(ctx context.Context, env *module.Env, a loginArgs) (bool, error) {
	a.Login, a.LoginPass = a.User, &a.Password
	_, err := ask(ctx, env, a.connection, version)
	if isRefusal(err, accessDenied, socketDenied) {
		return false, nil
	}
	return true, err
}

type accountName struct {
	Name string `arg:"name,required" doc:"The user's name."`
	Host string `arg:"host" default:"localhost" doc:"Where the user connects from."`
}

type userStateArgs struct {
	accountName
	credential
	connection
}

func planUser(ctx context.Context, env *module.Env, state userStateArgs) (module.Plan, error) {
	a := userArgs{account{state.Name, state.Host}, state.credential, state.connection}
	if err := a.check(); err != nil {
		return module.Plan{}, err
	}
	exists := false
	fits, doubt := ask(ctx, env, a, func(ctx context.Context, s *session, a userArgs) (bool, error) {
		row, err := a.row(ctx, s)
		exists = row != nil
		return exists && a.fits(s, row), err
	})
	deed := a.addition(env)
	if exists {
		verb := "changed"
		if !a.hasPassword() {
			verb = "cleared"
		}
		deed = tool.Deed{
			Pending: fmt.Sprintf("Password for user %s is set to be %s", a.account, verb),
			Done:    fmt.Sprintf("Password for user %s has been %s", a.account, verb),
			Key:     a.User, Change: "Updated", Do: later(env, a, changePassword),
		}
	}
	return deed.Plan(!fits, doubt, fmt.Sprintf("User %s is already present%s", a.account, a.verdict()))
}

func (a userArgs) addition(env *module.Env) tool.Deed {
	manner := ""
	if a.Passwordless {
		manner += " with passwordless login"
	}
	if a.BySocket {
		manner += " using unix_socket"
	}
	return tool.Deed{
		Pending: fmt.Sprintf("User %s is set to be added%s", a.account, manner),
		Done:    fmt.Sprintf("The user %s has been added%s", a.account, manner),
		Key:     a.User, Change: "Present", Do: later(env, a, createUser),
	}
}

// verdict ends the comment on an account that is as it should be.
func (c credential) verdict() string {
	switch {
	case !c.hasPassword() && bool(c.Passwordless):
		return " with passwordless login"
	case !c.hasPassword():
		return ""
	case c.Plugin != nativePlugin:
		return ". Unable to verify password."
	case c.Password == "":
		return " with the desired password hash"
	}
	return " with the desired password"
}

type noUserArgs struct {
	accountName
	connection
}

func planNoUser(ctx context.Context, env *module.Env, state noUserArgs) (module.Plan, error) {
	a := accountArgs{account{state.Name, state.Host}, state.connection}
	row, doubt := ask(ctx, env, a, userInfo)
	what := "User " + a.String()
	return tool.Deed{
		Pending: what + " is set to be removed", Done: what + " has been removed",
		Key: a.User, Change: "Absent", Do: later(env, a, removeUser),
	}.Plan(!value.IsNone(row), doubt, what+" is not present, so it cannot be removed")
}
