package postgres

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// server says how a function connects. What is empty comes from the postgres.* settings.
type server struct {
	User     string        `arg:"user" doc:"The role to connect as."`
	Host     string        `arg:"host" doc:"The server's host, or its socket's folder."`
	Port     string        `arg:"port" doc:"The server's port."`
	Database string        `arg:"maintenance_db" doc:"The database to connect to."`
	Password module.Secret `arg:"password" doc:"The password to connect with."`
	RunAs    string        `arg:"runas" doc:"The system user who runs psql. For a local socket the default is postgres."`
}

// login is a server in the names that states use, less the database.
type login struct {
	RunAs    string        `arg:"user" doc:"The system user who runs psql. For a local socket the default is postgres."`
	User     string        `arg:"db_user" doc:"The role to connect as."`
	Password module.Secret `arg:"db_password" doc:"The password to connect with."`
	Host     string        `arg:"db_host" doc:"The server's host, or its socket's folder."`
	Port     string        `arg:"db_port" doc:"The server's port."`
}

func (l login) to(database string) server {
	return server{l.User, l.Host, l.Port, database, l.Password, l.RunAs}
}

// subject is what most states take: a name, and how to connect.
type subject struct {
	Name string `arg:"name,required" doc:"Its name in PostgreSQL."`
	login
	Database string `arg:"maintenance_db" doc:"The database to connect to."`
	module.Lenient
}

func (s subject) server() server { return s.to(s.Database) }

func (s subject) named() named { return named{s.Name, s.server()} }

func identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// literal quotes text so that it means the same whatever standard_conforming_strings is.
func literal(text string) string {
	return "E'" + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), "'", "''") + "'"
}

// clause returns a keyword and its quoted operand, or nothing for an empty one.
func clause(keyword string, quote func(string) string, operand string) string {
	if operand == "" {
		return ""
	}
	return " " + keyword + " " + quote(operand)
}

func setting(env *module.Env, name string) string { return value.Text(env.Option("postgres." + name)) }

func program(env *module.Env, name string) string {
	if path := env.Host.Which(name); path != "" || setting(env, "bins_dir") == "" {
		return path
	}
	return env.Host.Which(filepath.Join(setting(env, "bins_dir"), name))
}

func command(env *module.Env, user string, args ...string) host.Command {
	seconds, _ := value.ToFloat(env.Option("postgres.timeout")) // Unset means none.
	return host.Command{
		Args: args, User: user, Dir: "/", Timeout: module.Seconds(seconds),
		CleanEnv: true, Env: []string{"PATH=" + env.Host.Getenv("PATH"), "PGCLIENTENCODING=UTF8"},
	}
}

func (s server) psql(env *module.Env, args ...string) host.Command {
	line := tool.Line{program(env, "psql"), "--quiet", "--no-psqlrc", "--no-password", "--set=ON_ERROR_STOP=1"}
	address := cmp.Or(s.Host, setting(env, "host"))
	if s.RunAs == "" && (address == "" || strings.HasPrefix(address, "/")) && env.Host.IsRoot() {
		s.RunAs = "postgres"
	}
	line.Option("--username", cmp.Or(s.User, setting(env, "user")))
	line.Option("--host", address)
	line.Option("--port", cmp.Or(s.Port, setting(env, "port")))
	c := command(env, s.RunAs, append(line, args...)...)
	// --dbname would read a name that holds "=" as a connection string.
	c.Env = append(c.Env, "PGDATABASE="+cmp.Or(s.Database, setting(env, "maintenance_db"), "postgres"), "PGDATESTYLE=ISO,MDY")
	if password := cmp.Or(string(s.Password), setting(env, "pass")); password != "" {
		c.Env = append(c.Env, "PGPASSWORD="+password)
	}
	return c
}

// exec runs statements one by one, until one fails.
func (s server) exec(ctx context.Context, env *module.Env, w *host.Writer, statements ...string) error {
	script := strings.Join(statements, ";\n") + ";\n"
	if strings.ContainsRune(script, 0) {
		return errors.New("PostgreSQL takes no text that holds a NUL")
	}
	c := s.psql(env)
	if strings.Contains(script, " PASSWORD ") {
		c.Args = append(c.Args, "--set=VERBOSITY=terse") // An error would quote the statement.
	}
	c.Stdin = strings.NewReader(script)
	return w.Do(ctx, c)
}

func copyOut(query string) string { return "COPY (" + query + "\n) TO STDOUT WITH CSV HEADER" }

// query returns the rows of a query that changes nothing, with every field as text.
func (s server) query(ctx context.Context, env *module.Env, query string) ([]*value.Dict, error) {
	text, err := env.Host.Output(ctx, s.psql(env, "--command="+copyOut(query)))
	if err != nil {
		return nil, err
	}
	return parseRows(text)
}

func parseRows(text string) ([]*value.Dict, error) {
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("read the output of psql: %w", err)
	}
	rows := []*value.Dict{}
	for _, record := range records[min(1, len(records)):] {
		row := value.NewDictSize(len(record))
		for i, column := range records[0] {
			row.Set(column, value.Str(record[i]))
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// scalar returns the one value of an expression.
func (s server) scalar(ctx context.Context, env *module.Env, expression string) (string, error) {
	rows, err := s.query(ctx, env, "SELECT "+expression+" AS result")
	if len(rows) == 0 {
		return "", err
	}
	return rows[0].Text("result"), nil
}

func version(ctx context.Context, env *module.Env, s server) (string, error) {
	return s.scalar(ctx, env, "current_setting('server_version')")
}

type queryArgs struct {
	Query string `arg:"query,required" doc:"A query that returns rows."`
	server
	Write bool `arg:"write" doc:"Run it in a transaction that may write, whatever the default is."`
}

func psqlQuery(ctx context.Context, env *module.Env, w *host.Writer, a queryArgs) ([]*value.Dict, error) {
	sql := copyOut(strings.TrimRight(a.Query, "; \t\r\n"))
	if a.Write {
		sql = "START TRANSACTION READ WRITE; " + sql + "; COMMIT"
	}
	text, err := tool.Runner(w.Run).Output(ctx, a.psql(env, "--command="+sql))
	if err != nil {
		return nil, err
	}
	return parseRows(text)
}
