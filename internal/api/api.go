// Package api serves Salt's rest_cherrypy API and the dashboard. It is a client of the master's
// socket: the master checks each password and token, and authorises each job.
package api

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
)

type server struct {
	cfg      *config.Config // the master's
	settings *config.Config // rest_cherrypy
	log      *slog.Logger
	access   *slog.Logger
	master   control.Client
	store    *store.Store
	counts   counts
}

// Run serves until ctx ends.
func Run(ctx context.Context, cfg *config.Config, log *slog.Logger) (err error) {
	s, err := newServer(ctx, cfg, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.store.Close()) }()
	secure, err := s.tlsConfig()
	if err != nil {
		return fmt.Errorf("read ssl_crt and ssl_key of rest_cherrypy: %w", err)
	}
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", net.JoinHostPort(s.settings.Text("host"), strconv.Itoa(s.settings.Int("port"))))
	if err != nil {
		return err
	}
	log.InfoContext(ctx, "The API is listening on "+listener.Addr().String())
	control.AnnounceReady(ctx)
	return s.serve(ctx, listener, secure)
}

func newServer(ctx context.Context, cfg *config.Config, log *slog.Logger) (*server, error) {
	settings, unknown, err := readSettings(cfg)
	if err != nil {
		return nil, err
	}
	for _, name := range unknown {
		log.WarnContext(ctx, "Brine does not support '"+name+"' in rest_cherrypy, so it has no effect")
	}
	if len(cfg.Strings("netapi_enable_clients")) == 0 {
		log.WarnContext(ctx, "netapi_enable_clients is empty, so the API can run nothing")
	}
	s := &server{cfg: cfg, settings: settings, log: log, access: slog.New(slog.DiscardHandler), master: control.ClientOf(cfg)}
	s.counts.started = time.Now()
	for name, logger := range map[string]**slog.Logger{"log_access_file": &s.access, "log_error_file": &s.log} {
		if path := settings.Text(name); path != "" {
			if *logger, err = logging.New(cfg.With(value.DictOf("log_file", path, "log_level", "quiet", "log_level_logfile", "info")), os.Stderr); err != nil {
				return nil, err
			}
		}
	}
	s.store, err = store.OpenFor(ctx, cfg)
	return s, err
}

func (s *server) tlsConfig() (*tls.Config, error) {
	if s.settings.Bool("disable_ssl") {
		return nil, nil
	}
	chain, chainErr := os.ReadFile(s.settings.Text("ssl_crt"))
	key, keyErr := os.ReadFile(s.settings.Text("ssl_key"))
	if path := s.settings.Text("ssl_chain"); path != "" {
		issuers, err := os.ReadFile(path)
		chain = append(append(chain, '\n'), issuers...)
		chainErr = errors.Join(chainErr, err)
	}
	if err := errors.Join(chainErr, keyErr); err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(chain, key)
	return &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}, err
}

func (s *server) serve(ctx context.Context, listener net.Listener, secure *tls.Config) error {
	const grace = 5 * time.Second
	web := &http.Server{
		Handler: s.handler(), TLSConfig: secure, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelInfo),
		ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: openBodyLimit,
		BaseContext: func(net.Listener) context.Context { return ctx }, // so that streams end with it
	}
	failed := make(chan error, 1)
	go func() {
		if secure != nil {
			failed <- web.ServeTLS(listener, "", "")
		} else {
			failed <- web.Serve(listener)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	_ = web.Shutdown(ending) // Close ends what is left
	return web.Close()
}
