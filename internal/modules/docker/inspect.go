package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func listChanges(ctx context.Context, env *module.Env, a nameArg) (map[string][]string, error) {
	changes, err := engineOf(env).objects(ctx, http.MethodGet, pathOf("containers", a.Name)+"/changes")
	byKind := map[string][]string{}
	for _, change := range changes {
		kind := cmp.Or(map[string]string{"0": "Changed", "1": "Added", "2": "Deleted"}[change.Text("Kind")], "Unknown")
		byKind[kind] = append(byKind[kind], change.Text("Path"))
	}
	return byKind, err
}

func listProcesses(ctx context.Context, env *module.Env, a nameArg) (processes []*value.Dict, err error) {
	table, err := engineOf(env).object(ctx, http.MethodGet, pathOf("containers", a.Name)+"/top", nil)
	titles := strings.Join(value.Strings(table.Get("Titles")), " ")
	for _, row := range value.Listify(table.Get("Processes")) {
		processes = append(processes, tool.Record(titles, value.Strings(row), tool.Text))
	}
	return processes, err
}

type historyArgs struct {
	nameArg
	Quiet bool `arg:"quiet" doc:"List only the commands."`
}

func history(ctx context.Context, env *module.Env, a historyArgs) (steps []value.Value, err error) {
	layers, err := engineOf(env).objects(ctx, http.MethodGet, pathOf("images", a.Name)+"/history")
	for _, layer := range layers {
		command := value.Text(layer.Delete("CreatedBy"))
		if instruction, isBare := strings.CutPrefix(command, "/bin/sh -c #(nop) "); isBare {
			command = strings.TrimSpace(instruction)
		} else if script, isRun := strings.CutPrefix(command, "/bin/sh -c "); isRun {
			command = "RUN " + script
		}
		if a.Quiet {
			steps = append(steps, value.Str(command))
			continue
		}
		size, _ := value.AsInt(layer.Get("Size"))
		layer.Update(value.DictOf("Command", command, "Size_Human", humanSize(int64(size)), "Tags", value.Strings(layer.Get("Tags"))))
		spellCreation(layer)
		steps = append(steps, layer)
	}
	return steps, err
}

// spellCreation replaces the daemon's Created by Salt's two forms of it.
func spellCreation(item *value.Dict) {
	created := item.Delete("Created")
	epoch, _ := value.AsInt(created)
	item.Set("Time_Created_Epoch", created)
	item.Set("Time_Created_Local", value.Str(time.Unix(int64(epoch), 0).Format("2006-01-02 15:04:05 MST")))
}

func humanSize(size int64) string {
	if size < 1024 {
		return fmt.Sprintf("%d bytes", size)
	}
	scaled, unit := float64(size)/1024, 0
	for ; scaled >= 1024; scaled /= 1024 {
		unit++
	}
	return fmt.Sprintf("%.1f %ciB", scaled, "KMGTPE"[unit])
}

type waitArgs struct {
	nameArg
	IgnoreStopped bool `arg:"ignore_already_stopped" doc:"Succeed if it has ended already."`
	FailOnStatus  bool `arg:"fail_on_exit_status" doc:"Fail if its exit status is not 0."`
}

func wait(ctx context.Context, env *module.Env, a waitArgs) (*value.Dict, error) {
	docker := engineOf(env)
	old, err := docker.describe(ctx, "containers", a.Name)
	if errors.Is(err, errNotFound) {
		return value.DictOf("result", a.IgnoreStopped, "comment", "Container '"+a.Name+"' absent"), nil
	} else if err != nil {
		return nil, err
	}
	ended, err := docker.object(ctx, http.MethodPost, pathOf("containers", a.Name)+"/wait", nil)
	status := ended.Get("StatusCode")
	wasStopped := stateOf(old) == "stopped"
	succeeded := (!wasStopped || a.IgnoreStopped) && (!a.FailOnStatus || !value.Truth(status))
	report := value.DictOf("result", succeeded, "state", tool.Change(stateOf(old), "stopped"), "exit_status", status)
	if wasStopped {
		report.Set("comment", value.Str("Container '"+a.Name+"' already stopped"))
	}
	return report, err
}
