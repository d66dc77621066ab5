package postgres

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
)

type dataFolder struct {
	Name string `arg:"name,required" doc:"The data folder."`
}

func (d dataFolder) exists(h *host.Reader) bool { return h.IsFile(filepath.Join(d.Name, "PG_VERSION")) }

func dataFolderExists(_ context.Context, env *module.Env, d dataFolder) (bool, error) {
	return d.exists(env.Host), nil
}

type initArgs struct {
	dataFolder
	Auth      string        `arg:"auth" default:"password" doc:"How local users authenticate."`
	User      string        `arg:"user" doc:"The superuser's name. The default is runas."`
	Password  module.Secret `arg:"password" doc:"The superuser's password."`
	Encoding  string        `arg:"encoding" default:"UTF8" doc:"The default encoding."`
	Locale    string        `arg:"locale" doc:"The default locale."`
	WALDir    string        `arg:"waldir" doc:"A folder for the write-ahead log."`
	Checksums bool          `arg:"checksums" doc:"Keep checksums of data pages."`
	RunAs     string        `arg:"runas" default:"postgres" doc:"The system user who runs initdb."`
}

func (a initArgs) run(ctx context.Context, env *module.Env, w *host.Writer) error {
	line := tool.Line{program(env, "initdb")}
	if line[0] == "" {
		return errors.New("initdb executable not found. Set postgres.bins_dir to its folder.")
	}
	line.Option("--pgdata", a.Name)
	line.Option("--username", cmp.Or(a.User, a.RunAs))
	line.Option("--auth", a.Auth)
	line.Option("--encoding", a.Encoding)
	line.Option("--locale", a.Locale)
	line.Option("--waldir", a.WALDir)
	line.Flag("--data-checksums", a.Checksums)
	if a.Password != "" {
		path, remove, err := tool.Lend(ctx, env.Host, a.RunAs, string(a.Password))
		if err != nil {
			return err
		}
		defer remove()
		line.Option("--pwfile", path)
	}
	return w.Do(ctx, command(env, a.RunAs, line...))
}

func initDataFolder(ctx context.Context, env *module.Env, w *host.Writer, a initArgs) (bool, error) {
	if a.exists(env.Host) {
		return false, nil
	}
	return true, a.run(ctx, env, w)
}

func planDataFolder(_ context.Context, env *module.Env, a initArgs) (module.Plan, error) {
	what := "Postgres data directory " + a.Name
	return tool.Deed{
		Pending: what + " is set to be initialized", Done: what + " has been initialized", Key: a.Name, Change: "Present",
		Do: func(ctx context.Context, w *host.Writer) error { return a.run(ctx, env, w) },
	}.Plan(!a.exists(env.Host), nil, what+" is already present")
}
