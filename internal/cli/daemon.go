package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/logging"
)

// AddDaemonFlags adds the flags that [Flags.Serve] reads.
func (f *Flags) AddDaemonFlags() {
	f.Setting("user", "u", "user", "Run as this `USER`.")
	f.BoolP("daemon", "d", false, "Run in the background.")
	f.Setting("pid-file", "", "pidfile", "Write the process id to this `FILE`.")
	f.Bool("disable-keepalive", false, "Accepted for Salt's sake: no process watches this one.")
}

// Serve runs a daemon as the configured user, unless one is running already with the same cachedir.
func (f *Flags) Serve(ctx context.Context, cfg *config.Config, warnings []string, serve func(context.Context, *config.Config, *slog.Logger) error) (err error) {
	if f.IsOn("daemon") && os.Getenv(detachedMark) == "" {
		return detach(ctx)
	}
	starter := findStarter(ctx)
	defer func() { starter.report(err) }()
	log, err := logging.New(cfg, f.in.Stderr)
	if err != nil {
		return f.in.UsageError(err)
	}
	lock, err := lockCache(cfg, f.lockName())
	if err != nil {
		return err
	}
	defer lock.Close()
	for _, warning := range warnings {
		log.WarnContext(ctx, warning)
	}
	pidfile := cfg.Text("pidfile")
	if err := errors.Join(os.MkdirAll(filepath.Dir(pidfile), 0o755), host.New().WriteText(pidfile, strconv.Itoa(os.Getpid()), host.Attributes{})); err != nil {
		log.WarnContext(ctx, "The pidfile was not written: "+err.Error())
	}
	defer os.Remove(pidfile)
	if err := becomeUser(ctx, cfg); err != nil {
		return fmt.Errorf("run as the user '%s': %w", cfg.Text("user"), err)
	}
	if err := serve(control.OnReady(ctx, func() { starter.report(nil) }), cfg, log); err != nil {
		starter.report(err)
		log.Log(ctx, logging.LevelCritical, err.Error())
		return Exit(ExitFailure)
	}
	return nil
}

// lockName keeps salt-api apart from the master, whose cachedir it shares.
func (f *Flags) lockName() string {
	if f.saltName == "salt-api" {
		return "api.lock"
	}
	return "daemon.lock"
}

func lockCache(cfg *config.Config, name string) (*os.File, error) {
	if err := os.MkdirAll(cfg.CachePath(), 0o755); err != nil {
		return nil, fmt.Errorf("%w; without root, set root_dir to a folder of your own", err)
	}
	lock, err := os.OpenFile(cfg.CachePath(name), os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("An instance is already running, with the cachedir %s", cfg.CachePath()), lock.Close())
	}
	return lock, nil
}
