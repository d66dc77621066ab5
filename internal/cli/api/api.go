// Package api is the command salt-api.
package api

import (
	"context"
	"path/filepath"

	"github.com/brine-cm/brine/internal/api"
	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/value"
)

const (
	saltName = "salt-api"
	summary  = "Serve the REST API and the dashboard, beside a master (salt-api)."
)

// Command returns the command.
func Command() cli.Command {
	return cli.Command{Name: "api", SaltName: saltName, Summary: summary, Run: run}
}

func run(ctx context.Context, in cli.Invocation) error {
	f := cli.NewFlags(in, "[options]", summary)
	f.AddSaltFlags(saltName)
	f.AddDaemonFlags()
	if done, err := f.Read(); done {
		return err
	}
	cfg, warnings, err := f.LoadMaster()
	if err != nil {
		return err
	}
	for masters, own := range map[string]string{"log_file": "api_logfile", "pidfile": "api_pidfile"} {
		path := cfg.Text(own)
		if filepath.IsAbs(path) {
			path = filepath.Join(cfg.Text("root_dir"), path)
		}
		if !f.Settings().Has(masters) {
			cfg.Opts.Set(masters, value.Str(path))
		}
	}
	return f.Serve(ctx, cfg, warnings, api.Run)
}
