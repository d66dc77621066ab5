package postgres

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type cluster struct {
	Version string `arg:"version,required" doc:"PostgreSQL's major version."`
	Name    string `arg:"name" default:"main" doc:"The cluster."`
}

func (c cluster) key() string { return c.Version + "/" + c.Name }

func clusters(ctx context.Context, h *host.Reader) (*value.Dict, error) {
	text, err := h.Output(ctx, host.Cmd("pg_lsclusters", "--no-header"))
	all := value.NewDict()
	for _, line := range tool.Lines(text) {
		if f := strings.Fields(line); len(f) >= 7 {
			port, _ := strconv.Atoi(f[2])
			all.Set(cluster{f[0], f[1]}.key(), value.DictOf("port", port, "status", f[3], "user", f[4], "datadir", f[5], "log", f[6]))
		}
	}
	return all, err
}

type listClustersArgs struct {
	Verbose bool `arg:"verbose" doc:"Describe each one."`
}

func listClusters(ctx context.Context, env *module.Env, a listClustersArgs) (value.Value, error) {
	all, err := clusters(ctx, env.Host)
	if a.Verbose {
		return all, err
	}
	return value.NewList(all.Keys()...), err
}

func clusterExists(ctx context.Context, env *module.Env, c cluster) (bool, error) {
	all, err := clusters(ctx, env.Host)
	return all.Has(c.key()), err
}

// manage runs pg_createcluster or pg_dropcluster.
func (c cluster) manage(ctx context.Context, w *host.Writer, line tool.Line, after ...string) (tool.Report, error) {
	if err := tool.CheckOperands(c.Version, c.Name); err != nil {
		return tool.Report{}, err
	}
	line.Add(c.Version, c.Name)
	result, err := w.Run(ctx, host.Command{Args: append(line, after...), Dir: "/", KeepLocale: true})
	return tool.ReportOf(result), cmp.Or(err, result.Err())
}

type createClusterArgs struct {
	cluster
	Port        string `arg:"port" doc:"Its port."`
	Locale      string `arg:"locale" doc:"Its locale."`
	Encoding    string `arg:"encoding" doc:"Its encoding."`
	DataDir     string `arg:"datadir" doc:"Its data folder."`
	GroupAccess bool   `arg:"allow_group_access" doc:"Let the owner's group read the files."`
	Checksums   bool   `arg:"data_checksums" doc:"Keep checksums of data pages."`
	SegmentSize string `arg:"wal_segsize" doc:"The size of a WAL segment, in megabytes."`
}

func createCluster(ctx context.Context, _ *module.Env, w *host.Writer, a createClusterArgs) (tool.Report, error) {
	line, forInitdb := tool.Line{"pg_createcluster"}, tool.Line{"--"}
	line.Option("--port", a.Port)
	line.Option("--locale", a.Locale)
	line.Option("--encoding", a.Encoding)
	line.Option("--datadir", a.DataDir)
	forInitdb.Flag("--allow-group-access", a.GroupAccess)
	forInitdb.Flag("--data-checksums", a.Checksums)
	forInitdb.Option("--wal-segsize", a.SegmentSize)
	return a.manage(ctx, w, line, forInitdb...)
}

type removeClusterArgs struct {
	cluster
	Stop bool `arg:"stop" doc:"Stop it if it runs."`
}

func removeCluster(ctx context.Context, _ *module.Env, w *host.Writer, a removeClusterArgs) (*value.Dict, error) {
	line := tool.Line{"pg_dropcluster"}
	line.Flag("--stop", a.Stop)
	r, err := a.manage(ctx, w, line)
	return value.DictOf("pid", r.PID, "retcode", r.Code, "stdout", r.Stdout, "stderr", r.Stderr, "changes", "Successfully removed cluster "+a.key()), err
}

func planCluster(ctx context.Context, env *module.Env, a createClusterArgs) (module.Plan, error) {
	all, doubt := clusters(ctx, env.Host)
	current := all.Dict(a.key())
	if current != nil && (differs(a.Port, current.Text("port")) || differs(strings.TrimSuffix(a.DataDir, "/"), current.Text("datadir"))) {
		return module.Plan{}, fmt.Errorf("Cluster %s has wrong parameters which couldn't be changed on fly. Its port is %s and its datadir %s.",
			a.key(), current.Text("port"), current.Text("datadir"))
	}
	return tool.Deed{
		Pending: fmt.Sprintf("Cluster %s is set to be created", a.key()), Done: fmt.Sprintf("The cluster %s has been created", a.key()),
		Key: a.key(), Change: "Present",
		Do: tool.Calls(env, createCluster, a),
	}.Plan(current == nil, doubt, fmt.Sprintf("Cluster %s is already present", a.key()))
}

func planNoCluster(ctx context.Context, env *module.Env, c cluster) (module.Plan, error) {
	found, doubt := clusterExists(ctx, env, c)
	what := "Cluster " + c.key()
	return tool.Deed{
		Pending: what + " is set to be removed", Done: what + " has been removed", Key: c.Name, Change: "Absent",
		Do: tool.Calls(env, removeCluster, removeClusterArgs{c, true}),
	}.Plan(found, doubt, what+" is not present, so it cannot be removed")
}
