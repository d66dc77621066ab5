package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// ErrQueued is wrapped by the error for an item that is in its queue already.
var ErrQueued = errors.New("already exists in this queue")

// Enqueue adds items to the end of a queue: all of them, or none.
func (s *Store) Enqueue(queue string, items []string) error {
	return s.commit(func(ctx context.Context, tx *sql.Tx) error {
		for _, item := range items {
			added, err := changed(tx.ExecContext(ctx, `INSERT INTO queue_items
				VALUES (?, ?, (SELECT COALESCE(MAX(position), 0) + 1 FROM queue_items WHERE queue = ?)) ON CONFLICT DO NOTHING`, queue, item, queue))
			if err == nil && !added {
				err = fmt.Errorf("the item '%s' %w", item, ErrQueued)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

const queueItems = `SELECT item FROM queue_items WHERE queue = ? ORDER BY position`

// Dequeue removes and returns up to count items from the front of a queue.
func (s *Store) Dequeue(queue string, count int) (items []string, err error) {
	err = s.commit(func(ctx context.Context, tx *sql.Tx) (err error) {
		if items, err = collect(ctx, tx, alone[string], queueItems+` LIMIT ?`, queue, count); err != nil {
			return err
		}
		return unqueue(ctx, tx, queue, items)
	})
	return items, err
}

// Unqueue removes items from wherever they are in a queue.
func (s *Store) Unqueue(queue string, items []string) error {
	return s.commit(func(ctx context.Context, tx *sql.Tx) error { return unqueue(ctx, tx, queue, items) })
}

func unqueue(ctx context.Context, tx *sql.Tx, queue string, items []string) error {
	for _, item := range items {
		if _, err := tx.ExecContext(ctx, `DELETE FROM queue_items WHERE queue = ? AND item = ?`, queue, item); err != nil {
			return err
		}
	}
	return nil
}

// Queue returns the items of a queue, from the front.
func (s *Store) Queue(ctx context.Context, queue string) ([]string, error) {
	return collect(ctx, s.db, alone[string], queueItems, queue)
}

// Queues returns the names of the queues that have items.
func (s *Store) Queues(ctx context.Context) ([]string, error) {
	return collect(ctx, s.db, alone[string], `SELECT DISTINCT queue FROM queue_items ORDER BY queue`)
}
