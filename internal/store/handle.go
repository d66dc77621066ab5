package store

import (
	"context"
	"database/sql"
	"sync"
)

// database prepares each statement once, which more than halves SQLite's work.
type database struct {
	*sql.DB
	dialect
	prepared sync.Map // a statement's text to its *sql.Stmt
}

// handle runs statements, within a transaction if it has one.
type handle struct {
	*database
	tx    *sql.Tx
	bound map[string]*sql.Stmt // to tx
}

func (h handle) prepare(ctx context.Context, text string) (*sql.Stmt, error) {
	if statement := h.bound[text]; statement != nil {
		return statement, nil
	}
	kept, _ := h.prepared.Load(text)
	statement, isKept := kept.(*sql.Stmt)
	if !isKept {
		var err error
		if statement, err = h.PrepareContext(ctx, h.translate(text)); err != nil {
			return nil, err
		}
		h.prepared.Store(text, statement) // one that this replaces is closed with the database
	}
	if h.tx != nil {
		statement = h.tx.StmtContext(ctx, statement)
		h.bound[text] = statement
	}
	return statement, nil
}

// exec reports whether the statement changed any row.
func (h handle) exec(ctx context.Context, text string, args ...any) (changed bool, err error) {
	statement, err := h.prepare(ctx, text)
	if err != nil {
		return false, err
	}
	result, err := statement.ExecContext(ctx, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

func (h handle) transact(ctx context.Context, do func(handle) error) (err error) {
	if h.tx, err = h.BeginTx(ctx, nil); err != nil {
		return err
	}
	h.bound = map[string]*sql.Stmt{}
	if err := do(h); err != nil {
		_ = h.tx.Rollback() // the database may have done so itself
		return err
	}
	return h.tx.Commit()
}

// each runs a query, and gives visit each row, read into the fields that columns picks from a new T.
func each[T any](ctx context.Context, h handle, columns func(*T) []any, visit func(T) error, query string, args ...any) error {
	statement, err := h.prepare(ctx, query)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

// collect is [each] into a list.
func collect[T any](ctx context.Context, h handle, columns func(*T) []any, query string, args ...any) (all []T, err error) {
	keep := func(row T) error {
		all = append(all, row)
		return nil
	}
	if err := each(ctx, h, columns, keep, query, args...); err != nil {
		return nil, err
	}
	return all, nil
}

func alone[T any](column *T) []any { return []any{column} }
