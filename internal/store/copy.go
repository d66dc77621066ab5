package store

import (
	"context"
	"fmt"
	"strings"
)

// tables are those that [Store.CopyFrom] copies, with their numbers of columns. A row comes after those that it refers to.
var tables = []struct {
	name    string
	columns int
}{{"jobs", 3}, {"targets", 8}, {"minions", 4}, {"mine", 5}, {"queue_items", 3}, {"banks", 3}, {"minion_keys", 4}, {"runs", 2}}

// CopyFrom adds all that another store has, in one transaction. Rows that are here already
// stay as they are, so it can be repeated. It returns how many rows each table gained.
func (s *Store) CopyFrom(ctx context.Context, source *Store) (map[string]int, error) {
	gained := map[string]int{}
	return gained, s.db.transact(ctx, func(tx handle) error {
		for _, table := range tables {
			insert := "INSERT INTO " + table.name + " VALUES (?" + strings.Repeat(", ?", table.columns-1) + ") ON CONFLICT DO NOTHING"
			columns := func(row *[]any) []any {
				*row = make([]any, table.columns)
				fields := make([]any, table.columns)
				for i := range fields {
					fields[i] = &(*row)[i]
				}
				return fields
			}
			gained[table.name] = 0
			err := each(ctx, source.db, columns, func(row []any) error {
				added, err := tx.exec(ctx, insert, row...)
				if added {
					gained[table.name]++
				}
				return err
			}, "SELECT * FROM "+table.name)
			if err != nil {
				return fmt.Errorf("copy %s: %w", table.name, err)
			}
		}
		return nil
	})
}
