package mysql

import (
	"cmp"
	"context"

	"github.com/brine-cm/brine/internal/value"
)

func version(_ context.Context, s *session, _ connection) (string, error) { return s.version, nil }

func status(ctx context.Context, s *session, _ connection) (*value.Dict, error) {
	t, err := s.table(ctx, "SHOW STATUS")
	variables := value.NewDictSize(len(t.rows))
	for _, row := range t.rows {
		variables.Put(row[0], row[1])
	}
	return variables, err
}

func listing(query string) work[connection, []*value.Dict] {
	return func(ctx context.Context, s *session, _ connection) ([]*value.Dict, error) {
		t, err := s.table(ctx, query)
		return t.records(), err
	}
}

func firstRow(query string) work[connection, value.Value] {
	return func(ctx context.Context, s *session, _ connection) (value.Value, error) {
		row, err := s.record(ctx, query)
		if row == nil {
			return value.NewList(), err
		}
		return row, err
	}
}

func replicaLag(ctx context.Context, s *session, _ connection) (value.Value, error) {
	switch row, err := s.record(ctx, "SHOW SLAVE STATUS"); {
	case row == nil:
		return value.Int(-1), err
	case row.Text("Slave_IO_Running") != "Yes":
		return value.Int(-2), err
	default:
		return row.Get("Seconds_Behind_Master"), err
	}
}

func freeReplica(ctx context.Context, s *session, _ connection) (string, error) {
	for _, statement := range []string{"STOP SLAVE", "RESET MASTER", "RESET SLAVE ALL"} {
		if err := s.exec(ctx, statement); err != nil {
			return "", err
		}
	}
	return "promoted", nil
}

func listPlugins(ctx context.Context, s *session, c connection) ([]*value.Dict, error) {
	return listing("SELECT plugin_name AS name, plugin_status AS status FROM information_schema.plugins")(ctx, s, c)
}

func pluginStatus(ctx context.Context, s *session, a named) (string, error) {
	row, err := s.record(ctx, "SELECT plugin_status AS status FROM information_schema.plugins WHERE plugin_name = "+s.literal(a.Name))
	return row.Text("status"), err
}

type addPluginArgs struct {
	Name    string `arg:"name,required" doc:"The plugin."`
	Library string `arg:"soname" doc:"Its library. The default is its name and .so."`
	connection
}

func addPlugin(ctx context.Context, s *session, a addPluginArgs) (bool, error) {
	if status, err := pluginStatus(ctx, s, named{Name: a.Name}); err != nil || status != "" {
		return true, err
	}
	return true, s.exec(ctx, "INSTALL PLUGIN "+identifier(a.Name)+" SONAME "+s.literal(cmp.Or(a.Library, a.Name+".so")))
}

func removePlugin(ctx context.Context, s *session, a named) (bool, error) {
	if status, err := pluginStatus(ctx, s, a); status == "" {
		return true, err
	}
	return true, s.exec(ctx, "UNINSTALL PLUGIN "+identifier(a.Name))
}
