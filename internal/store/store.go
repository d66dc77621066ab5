// Package store is the master's database: jobs, their returns, and what is known of each
// minion. It is a file of SQLite's or, for masters that share it, PostgreSQL.
package store

import (
	"cmp"
	"context"
	"crypto/cipher"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/version"
)

// The schema's version is the number of these that have been applied. A released one never changes.
// It is also the version of what the columns hold, so a change to that needs a migration too.
//
//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open database. It is safe for concurrent use, also by several processes.
type Store struct {
	db      handle
	writes  chan write
	closing chan struct{}
	closed  chan struct{} // once the last write is committed

	cipher       func() (cipher.AEAD, error) // for what holds secrets
	notesSecrets bool
}

// Path returns where a master keeps its database, unless it has a store_url.
func Path(cfg *config.Config) string { return cfg.CachePath("store", "master.db") }

// Location returns the path or the URL of a master's database.
func Location(cfg *config.Config) string { return cmp.Or(cfg.Text("store_url"), Path(cfg)) }

// IsShared reports whether a master's database is one that others may use too. Then it also holds the keys.
func IsShared(cfg *config.Config) bool { return cfg.Text("store_url") != "" }

const (
	connections    = 4
	connectTimeout = 10 * time.Second
)

// Open opens a database by its [Location], and creates it or brings it up to date as needed.
func Open(ctx context.Context, location string) (*Store, error) {
	open := openSQLite
	if isPostgres(location) {
		open = openPostgres
	} else if !filepath.IsAbs(location) {
		return nil, errors.New("store_url must begin with postgres://")
	}
	db, dialect, err := open(location)
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections) // a new one has to read the schema and prepare its statements
	s := &Store{
		db:     handle{database: &database{DB: db, dialect: dialect}},
		writes: make(chan write), closing: make(chan struct{}), closed: make(chan struct{}),
	}
	if err := s.migrate(ctx); err != nil {
		name, _, _ := strings.Cut(location, "?") // a password may be among the parameters too
		return nil, errors.Join(fmt.Errorf("open %s: %w", module.RedactURLs(name), err), db.Close())
	}
	go s.commitInGroups(context.WithoutCancel(ctx))
	return s, nil
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.db.PingContext(ctx) }

// Close waits for the commit that is under way, and closes the database. Later calls fail.
func (s *Store) Close() error {
	close(s.closing)
	<-s.closed
	return s.db.Close()
}

func (s *Store) migrate(ctx context.Context) error {
	names, _ := fs.Glob(migrations, "migrations/*.sql")
	return s.db.transact(ctx, func(h handle) error {
		if h.beforeMigrating != "" {
			if _, err := h.tx.ExecContext(ctx, h.beforeMigrating); err != nil {
				return err
			}
		}
		var applied int
		if err := h.tx.QueryRowContext(ctx, h.readVersion).Scan(&applied); err != nil {
			return err
		}
		if err := version.CheckFormat("it", applied, len(names)); err != nil {
			return err
		}
		for i, name := range names[applied:] {
			script, _ := migrations.ReadFile(name)
			if _, err := h.tx.ExecContext(ctx, h.translate(string(script))+fmt.Sprintf(h.writeVersion, applied+i+1)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	})
}
