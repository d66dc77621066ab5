// Package store is the master's database: jobs, their returns, and what is known of each minion.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver

	"github.com/brine-cm/brine/internal/config"
)

// The schema's version is the number of these that have been applied. A released one never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open database. It is safe for concurrent use, also by several processes.
type Store struct {
	db     *sql.DB
	writes chan write
	done   chan struct{}
}

// Path returns where a master keeps its database.
func Path(cfg *config.Config) string { return cfg.CachePath("store", "master.db") }

// Open opens a database, which it creates or brings up to date as needed.
func Open(ctx context.Context, path string) (*Store, error) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(filepath.Dir(path)), 0o755), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return nil, err
	}
	// It holds pillar. SQLite gives its other files the mode of this one.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	settings := "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)"
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: settings}).String())
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	const connections = 4
	db.SetMaxOpenConns(connections)
	s := &Store{db, make(chan write), make(chan struct{})}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	go s.commitInGroups(context.WithoutCancel(ctx))
	return s, nil
}

// Close closes the database. No other call may be under way.
func (s *Store) Close() error {
	close(s.writes)
	<-s.done
	return s.db.Close()
}

func (s *Store) migrate(ctx context.Context) error {
	names, _ := fs.Glob(migrations, "migrations/*.sql")
	return s.transact(ctx, func(tx *sql.Tx) error {
		var version int
		if err := tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
			return err
		}
		if version > len(names) {
			return fmt.Errorf("its format is version %d, from a later release; this one knows up to %d", version, len(names))
		}
		for i, name := range names[version:] {
			script, _ := migrations.ReadFile(name)
			if _, err := tx.ExecContext(ctx, fmt.Sprintf("%s\nPRAGMA user_version = %d", script, version+i+1)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	})
}

func (s *Store) transact(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // SQLite may have done so itself
		return err
	}
	return tx.Commit()
}

// write is a change that waits for its commit. It may run again if its group fails.
type write struct {
	do        func(context.Context, *sql.Tx) error
	committed chan error
}

// commit returns once the change is on disk.
func (s *Store) commit(do func(context.Context, *sql.Tx) error) error {
	w := write{do, make(chan error, 1)}
	s.writes <- w
	return <-w.committed
}

func (s *Store) exec(statement string, args ...any) error {
	return s.commit(func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

// commitInGroups gives all waiting changes one fsync, since one each would allow only some 200 a second.
func (s *Store) commitInGroups(ctx context.Context) {
	defer close(s.done)
	for first := range s.writes {
		group := s.gather(first)
		err := s.apply(ctx, group)
		for i, w := range group {
			if err != nil && len(group) > 1 { // so that only the one at fault fails
				w.committed <- s.apply(ctx, group[i:i+1])
			} else {
				w.committed <- err
			}
		}
	}
}

func (s *Store) gather(first write) []write {
	const largestGroup = 512
	group := []write{first}
	for len(group) < largestGroup {
		select {
		case w, open := <-s.writes:
			if !open {
				return group
			}
			group = append(group, w)
		default:
			return group
		}
	}
	return group
}

func (s *Store) apply(ctx context.Context, group []write) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		for _, w := range group {
			if err := w.do(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// collect runs a query, and reads each row into the fields that columns picks from a new T.
func collect[T any](ctx context.Context, db querier, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

func alone[T any](column *T) []any { return []any{column} }
