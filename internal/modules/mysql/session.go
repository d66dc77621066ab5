package mysql

import (
	"cmp"
	"context"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

func identifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (s *session) literal(text string) string {
	if s.backslashes {
		text = strings.ReplaceAll(text, `\`, `\\`)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

func (s *session) isMariaDB() bool { return strings.Contains(s.version, "MariaDB") }

func (s *session) exec(ctx context.Context, statement string) error {
	_, err := s.conn.ExecContext(ctx, statement)
	return describe(err)
}

// table is the result of a query.
type table struct {
	columns value.Tuple
	rows    []value.Tuple
}

func (s *session) table(ctx context.Context, query string) (t table, err error) {
	rows, err := s.conn.QueryContext(ctx, query)
	if err != nil {
		return t, describe(err)
	}
	defer rows.Close()
	names, err := rows.Columns()
	t.columns = value.Listify(value.Of(names))
	fields := make([]any, len(names))
	for err == nil && rows.Next() {
		row := make(value.Tuple, len(names))
		for i := range row {
			fields[i] = field{&row[i]}
		}
		err = rows.Scan(fields...)
		t.rows = append(t.rows, row)
	}
	return t, describe(cmp.Or(err, rows.Err(), rows.Close()))
}

// field is where a value of a row is scanned to.
type field struct{ target *value.Value }

// Scan implements [sql.Scanner].
func (f field) Scan(scanned any) error {
	if text, ok := scanned.([]byte); ok {
		scanned = string(text)
	}
	*f.target = value.Of(scanned)
	return nil
}

func (t table) records() []*value.Dict {
	records := make([]*value.Dict, len(t.rows))
	for i, row := range t.rows {
		records[i] = value.NewDictSize(len(row))
		for j, column := range t.columns {
			records[i].Put(column, row[j])
		}
	}
	return records
}

// record returns a query's first row, or nil.
func (s *session) record(ctx context.Context, query string) (*value.Dict, error) {
	t, err := s.table(ctx, query)
	if len(t.rows) == 0 {
		return nil, err
	}
	return t.records()[0], err
}

// column returns a query's first column.
func (s *session) column(ctx context.Context, query string) ([]string, error) {
	t, err := s.table(ctx, query)
	texts := make([]string, len(t.rows))
	for i, row := range t.rows {
		texts[i] = value.Text(row[0])
	}
	return texts, err
}
