package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// ErrQueued is wrapped by the error for an item that is in its queue already.
var ErrQueued = errors.New("already exists in this queue")

// Enqueue adds items to the end of a queue: all of them, or none.
func (s *Store) Enqueue(queue string, items []string) error {
	return s.commit(func(ctx context.Context, tx handle) error {
		for _, item := range items {
			added, err := tx.exec(ctx, `INSERT INTO queue_items
				VALUES (?, ?, (SELECT COALESCE(MAX(position), 0) + 1 FROM queue_items WHERE queue = ?)) ON CONFLICT DO NOTHING`, queue, item, queue)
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
	type row struct {
		item     string
		position int64
	}
	var rows []row
	// In one statement, so that two masters never take the same item.
	err = s.commit(func(ctx context.Context, tx handle) (err error) {
		rows, err = collect(ctx, tx, func(r *row) []any { return []any{&r.item, &r.position} },
			`DELETE FROM queue_items WHERE queue = ? AND item IN (`+queueItems+` LIMIT ?) RETURNING item, position`, queue, queue, count)
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.position, b.position) })
	for _, r := range rows {
		items = append(items, r.item)
	}
	return items, nil
}

// Unqueue removes items from wherever they are in a queue.
func (s *Store) Unqueue(queue string, items []string) error {
	return s.commit(func(ctx context.Context, tx handle) (err error) {
		for i := 0; i < len(items) && err == nil; i++ {
			_, err = tx.exec(ctx, `DELETE FROM queue_items WHERE queue = ? AND item = ?`, queue, items[i])
		}
		return err
	})
}

// Queue returns the items of a queue, from the front.
func (s *Store) Queue(ctx context.Context, queue string) ([]string, error) {
	return collect(ctx, s.db, alone[string], queueItems, queue)
}

// Queues returns the names of the queues that have items.
func (s *Store) Queues(ctx context.Context) ([]string, error) {
	return collect(ctx, s.db, alone[string], `SELECT DISTINCT queue FROM queue_items ORDER BY queue`)
}
