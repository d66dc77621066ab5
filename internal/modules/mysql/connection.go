package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// connection says how to connect. What is empty comes from the mysql.* settings, and then from the option file.
type connection struct {
	ServerHost   string         `arg:"connection_host" doc:"The server's host. localhost means its socket, if that exists."`
	ServerPort   string         `arg:"connection_port" doc:"The server's port."`
	Socket       string         `arg:"connection_unix_socket" doc:"The server's socket."`
	Login        string         `arg:"connection_user" doc:"The user to connect as."`
	LoginPass    *module.Secret `arg:"connection_pass" doc:"The password to connect with."`
	InitialDB    string         `arg:"connection_db" doc:"The database to connect to."`
	Charset      string         `arg:"connection_charset" doc:"The connection's character set."`
	DefaultFile  string         `arg:"connection_default_file" doc:"An option file, used in place of the mysql.* settings."`
	DefaultGroup string         `arg:"connection_default_group" doc:"The group of that file to read after [client]."`
	Flags        []string       `arg:"client_flags" doc:"multi_statements, multi_results or found_rows."`
	_            struct{}       `arg:"connection_conv,unsupported"`
	module.Lenient
}

const connectTimeout = 30 * time.Second

var usualSockets = [...]string{"/run/mysqld/mysqld.sock", "/var/lib/mysql/mysql.sock", "/var/run/mysql/mysql.sock", "/tmp/mysql.sock"}

// parseOptionFile returns the settings in some groups of a my.cnf.
func parseOptionFile(text string, groups ...string) map[string]string {
	settings, wanted := map[string]string{}, false
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSpace(line)
		if group, isHeading := strings.CutPrefix(line, "["); isHeading {
			group, _, _ = strings.Cut(group, "]")
			wanted = slices.Contains(groups, group)
		} else if key, text, ok := strings.Cut(line, "="); ok && wanted {
			settings[strings.TrimSpace(key)] = optionValue(strings.TrimSpace(text))
		}
	}
	return settings
}

func optionValue(text string) string {
	if text != "" && (text[0] == '"' || text[0] == '\'') {
		if end := strings.LastIndexByte(text, text[0]); end > 0 {
			return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`).Replace(text[1:end])
		}
	}
	text, _, _ = strings.Cut(text, "#")
	return strings.TrimSpace(text)
}

func (c connection) config(ctx context.Context, env *module.Env) (*driver.Config, error) {
	setting := func(name string) string {
		if c.DefaultFile != "" {
			return ""
		}
		return value.Text(env.Option("mysql." + name))
	}
	var file map[string]string
	if path := cmp.Or(c.DefaultFile, setting("default_file")); path != "" {
		text, err := env.Host.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("read MySQL's option file: %w", err)
		}
		file = parseOptionFile(string(text), "client", cmp.Or(c.DefaultGroup, setting("default_group")))
	}
	config := driver.NewConfig()
	config.User = cmp.Or(c.Login, setting("user"), file["user"], env.Host.UserName(ctx, os.Geteuid()))
	config.Passwd = cmp.Or(setting("pass"), file["password"])
	if c.LoginPass != nil { // An empty one means that there is none.
		config.Passwd = string(*c.LoginPass)
	}
	config.DBName = cmp.Or(c.InitialDB, setting("db"), file["database"])
	config.Timeout, config.Logger = connectTimeout, &driver.NopLogger{}
	config.Net, config.Addr = address(env.Host, cmp.Or(c.ServerHost, setting("host"), file["host"], "localhost"),
		cmp.Or(c.ServerPort, setting("port"), file["port"], "3306"), cmp.Or(c.Socket, setting("unix_socket"), file["socket"]))
	for _, flag := range c.Flags {
		switch flag {
		case "multi_statements", "multi_results":
			config.MultiStatements = true
		case "found_rows":
			config.ClientFoundRows = true
		default:
			return nil, fmt.Errorf("Brine does not support the client flag '%s'", flag)
		}
	}
	return config, config.Apply(driver.Charset(cmp.Or(c.Charset, setting("charset"), "utf8mb4"), ""))
}

func address(h *host.Reader, server, port, socket string) (network, address string) {
	if i := slices.IndexFunc(usualSockets[:], h.Exists); socket == "" && port == "3306" && i >= 0 {
		socket = usualSockets[i]
	}
	if server == "localhost" && socket != "" {
		return "unix", socket
	}
	return "tcp", net.JoinHostPort(server, port)
}

// session is one connection to a server.
type session struct {
	conn        *sql.Conn
	version     string
	backslashes bool // whether they escape, in a literal
}

// connector is a struct of arguments that says how to connect.
type connector interface {
	connect(ctx context.Context, env *module.Env) (s *session, disconnect func(), err error)
}

func (c connection) connect(ctx context.Context, env *module.Env) (*session, func(), error) {
	config, err := c.config(ctx, env)
	if err != nil {
		return nil, nil, err
	}
	dialer, err := driver.NewConnector(config)
	if err != nil {
		return nil, nil, err
	}
	pool := sql.OpenDB(dialer)
	s := &session{}
	mode := ""
	disconnect := func() {
		if s.conn != nil {
			s.conn.Close()
		}
		pool.Close()
	}
	if s.conn, err = pool.Conn(ctx); err == nil {
		err = s.conn.QueryRowContext(ctx, "SELECT VERSION(), @@sql_mode").Scan(&s.version, &mode)
	}
	if err != nil {
		disconnect()
		return nil, nil, describe(err)
	}
	s.backslashes = !strings.Contains(mode, "NO_BACKSLASH_ESCAPES")
	return s, disconnect, nil
}

// serverError is a refusal by the server, in Salt's words.
type serverError struct {
	number  uint16
	message string
}

func (e *serverError) Error() string { return fmt.Sprintf("MySQL Error %d: %s", e.number, e.message) }

func describe(err error) error {
	if refusal, ok := errors.AsType[*driver.MySQLError](err); ok {
		return &serverError{refusal.Number, refusal.Message}
	} else if err != nil {
		return fmt.Errorf("MySQL Error: %w", err)
	}
	return nil
}

// The numbers of the server's errors that have a meaning here.
const (
	syntaxError  = 1064
	accessDenied = 1045
	socketDenied = 1698
)

func isRefusal(err error, numbers ...uint16) bool {
	refusal, ok := errors.AsType[*serverError](err)
	return ok && slices.Contains(numbers, refusal.number)
}

// work is what a function does with a session.
type work[A connector, R any] func(context.Context, *session, A) (R, error)

// ask connects as a says, and does the work.
func ask[A connector, R any](ctx context.Context, env *module.Env, a A, do work[A, R]) (result R, err error) {
	s, disconnect, err := a.connect(ctx, env)
	if err != nil {
		return result, err
	}
	defer disconnect()
	return do(ctx, s, a)
}

func query[A connector, R any](name, doc string, do work[A, R]) *module.Function {
	return module.Query(name, doc, func(ctx context.Context, env *module.Env, a A) (R, error) { return ask(ctx, env, a, do) })
}

func action[A connector, R any](name, doc string, do work[A, R]) *module.Function {
	return module.Action(name, doc, func(ctx context.Context, env *module.Env, _ *host.Writer, a A) (R, error) {
		return ask(ctx, env, a, do)
	})
}

// later is the action of a state's step.
func later[A connector](env *module.Env, a A, do work[A, bool]) func(context.Context, *host.Writer) error {
	return func(ctx context.Context, _ *host.Writer) error {
		_, err := ask(ctx, env, a, do)
		return err
	}
}
