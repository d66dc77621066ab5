package store

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver
)

// dialect is what differs between the databases. Statements are written for SQLite, in the SQL that both have.
type dialect struct {
	translate func(statement string) string
	// beforeMigrating keeps other processes out for the transaction, and makes a place for the schema's version.
	beforeMigrating string
	readVersion     string
	writeVersion    string // a format for the number
}

func openSQLite(path string) (*sql.DB, dialect, error) {
	d := dialect{
		translate:    func(statement string) string { return statement },
		readVersion:  "PRAGMA user_version",
		writeVersion: "PRAGMA user_version = %d",
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(filepath.Dir(path)), 0o755), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return nil, d, err
	}
	// It holds pillar. SQLite gives its other files the mode of this one.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, d, err
	}
	settings := "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)"
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: settings}).String())
	return db, d, errors.Join(err, file.Close())
}

func isPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

func openPostgres(address string) (*sql.DB, dialect, error) {
	d := dialect{
		translate: toPostgres,
		beforeMigrating: `SELECT pg_advisory_xact_lock(hashtext('brine schema'));
			CREATE TABLE IF NOT EXISTS schema_versions (version INTEGER PRIMARY KEY)`,
		readVersion:  "SELECT COALESCE(MAX(version), 0) FROM schema_versions",
		writeVersion: "INSERT INTO schema_versions VALUES (%d)",
	}
	settings, err := pgx.ParseConfig(address)
	if err != nil { // whose text could quote the password
		return nil, d, errors.New("it is not a URL such as postgres://USER:PASSWORD@HOST/DATABASE?sslmode=verify-full")
	}
	settings.ConnectTimeout = cmp.Or(settings.ConnectTimeout, connectTimeout)
	return stdlib.OpenDB(*settings), d, nil
}

// toPostgres numbers the placeholders, and makes text sort by its bytes, as it does in SQLite and in Go.
func toPostgres(statement string) string {
	var translated strings.Builder
	for i, part := range strings.Split(strings.NewReplacer(" BLOB", " BYTEA", " TEXT", ` TEXT COLLATE "C"`).Replace(statement), "?") {
		if i > 0 {
			fmt.Fprintf(&translated, "$%d", i)
		}
		translated.WriteString(part)
	}
	return translated.String()
}
