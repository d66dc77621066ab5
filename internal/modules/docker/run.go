package docker

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// demultiplex parts the frames in which the daemon sends output, unless that came from a terminal.
func demultiplex(stream []byte) (stdout, stderr, both string) {
	const header, stderrStream = 8, 2
	var out, complaints, all []byte
	for len(stream) >= header && stream[0] <= stderrStream && stream[1]|stream[2]|stream[3] == 0 {
		end := min(len(stream), header+int(binary.BigEndian.Uint32(stream[4:])))
		if stream[0] == stderrStream {
			complaints = append(complaints, stream[header:end]...)
		} else {
			out = append(out, stream[header:end]...)
		}
		all, stream = append(all, stream[header:end]...), stream[end:]
	}
	return string(out) + string(stream), string(complaints), string(all) + string(stream)
}

type logArgs struct {
	nameArg
	Stdout     bool   `arg:"stdout" default:"true" doc:"Include its standard output."`
	Stderr     bool   `arg:"stderr" default:"true" doc:"Include its standard error."`
	Timestamps bool   `arg:"timestamps" doc:"Begin each line with its time."`
	Tail       string `arg:"tail" default:"all" doc:"Only this many last lines."`
	Since      int    `arg:"since" doc:"Only what is newer than this Unix time."`
	Follow     bool   `arg:"follow" doc:"Wait until it ends."`
}

func logs(ctx context.Context, env *module.Env, a logArgs) (string, error) {
	query := fmt.Sprintf("/logs?stdout=%t&stderr=%t&timestamps=%t&follow=%t&since=%d&tail=%s",
		a.Stdout, a.Stderr, a.Timestamps, a.Follow, a.Since, url.QueryEscape(a.Tail))
	stream, err := engineOf(env).send(ctx, http.MethodGet, pathOf("containers", a.Name)+query, nil)
	_, _, both := demultiplex(stream)
	return both, err
}

type execArgs struct {
	nameArg
	Command string   `arg:"cmd,required" doc:"The command."`
	_       struct{} `arg:"exec_driver,inert"`
	_       struct{} `arg:"stdin,unsupported"`
	Shell   bool     `arg:"python_shell" default:"true" doc:"Let the container's sh read the command."`
	_       struct{} `arg:"output_loglevel,inert"`
	_       struct{} `arg:"use_vt,inert"`
	Ignore  bool     `arg:"ignore_retcode" doc:"Do not fail the job if the command fails."`
	_       struct{} `arg:"keep_env,unsupported"`
}

// execute declares a function that returns one part of a command's report: "all" of it, or "" for both streams.
func execute(part string) func(context.Context, *module.Env, *host.Writer, execArgs) (value.Value, error) {
	return func(ctx context.Context, env *module.Env, _ *host.Writer, a execArgs) (reported value.Value, err error) {
		docker, words := engineOf(env), []string{"sh", "-c", a.Command}
		if !a.Shell {
			if words, err = shell.Split(a.Command); err != nil {
				return nil, err
			}
		}
		created, err := docker.object(ctx, http.MethodPost, pathOf("containers", a.Name)+"/exec", value.DictOf("Cmd", words, "AttachStdout", true, "AttachStderr", true))
		if err != nil {
			return nil, err
		}
		stream, startErr := docker.send(ctx, http.MethodPost, pathOf("exec", created.Text("Id"))+"/start", value.NewDict())
		ended, err := docker.object(ctx, http.MethodGet, pathOf("exec", created.Text("Id"))+"/json", nil)
		if value.Truth(ended.Get("ExitCode")) && !a.Ignore {
			env.Job.SetRetcode(1)
		}
		stdout, stderr, both := demultiplex(stream)
		report := value.DictOf("pid", ended.Get("Pid"), "retcode", ended.Get("ExitCode"),
			"stdout", strings.TrimRight(stdout, " \r\n"), "stderr", strings.TrimRight(stderr, " \r\n"))
		err = cmp.Or(startErr, err)
		switch part {
		case "":
			return value.Str(strings.TrimRight(both, " \r\n")), err
		case "all":
			return report, err
		}
		return report.Get(part), err
	}
}

// prepare checks a container's arguments, and pulls its image if that is missing.
func (e *engine) prepare(ctx context.Context, a *specArgs) (*spec, error) {
	wanted, err := a.spec()
	if err != nil {
		return nil, err
	}
	image, err := e.find(ctx, "images", a.Image)
	if image == nil && err == nil {
		_, err = e.pull(ctx, a.Image)
	}
	return wanted, err
}

type createArgs struct {
	specArgs
	Name  string `arg:"name" doc:"The container's name."`
	Start bool   `arg:"start" doc:"Start it too."`
}

func create(ctx context.Context, env *module.Env, _ *host.Writer, a createArgs) (*value.Dict, error) {
	docker, began := engineOf(env), time.Now()
	wanted, err := docker.prepare(ctx, &a.specArgs)
	if err != nil {
		return nil, err
	}
	created, err := docker.create(ctx, a.Name, wanted)
	if err != nil {
		return nil, err
	}
	created.Set("Time_Elapsed", value.Float(time.Since(began).Seconds()))
	if a.Start {
		created.Set("Started", value.True)
		err = docker.tell(ctx, created.Text("Id"), "start")
	}
	return created, err
}

type runOptions struct {
	Background bool `arg:"bg" doc:"Do not wait for it to end."`
	Replace    bool `arg:"replace" doc:"Remove a stopped container of that name first."`
}

type runArgs struct {
	specArgs
	Name string `arg:"name" doc:"The container's name."`
	runOptions
	Force bool `arg:"force" doc:"With replace, remove a running one too."`
}

func runContainer(ctx context.Context, env *module.Env, _ *host.Writer, a runArgs) (*value.Dict, error) {
	report := value.NewDict()
	return report, a.run(ctx, engineOf(env), report)
}

// run adds to report as it goes, so that a failure still tells what was done.
func (a *runArgs) run(ctx context.Context, docker *engine, report *value.Dict) (err error) {
	// The daemon would remove the container before its output is read.
	began, removeAfter := time.Now(), a.AutoRemove && !a.Background
	spec := a.specArgs
	spec.AutoRemove = a.AutoRemove && a.Background
	wanted, err := docker.prepare(ctx, &spec)
	if err == nil && a.Name != "" {
		err = a.makeRoom(ctx, docker, report)
	}
	if err != nil {
		return err
	}
	created, err := docker.create(ctx, a.Name, wanted)
	if err != nil {
		return err
	}
	report.Update(created)
	id := created.Text("Id")
	if removeAfter {
		defer func() { err = errors.Join(err, docker.discard(ctx, id, "")) }()
	}
	defer func() { report.Set("Time_Elapsed", value.Float(time.Since(began).Seconds())) }()
	if err := docker.tell(ctx, id, "start"); err != nil || a.Background {
		return err
	}
	ended, err := docker.object(ctx, http.MethodPost, pathOf("containers", id)+"/wait", nil)
	if err != nil {
		return err
	}
	output, err := logs(ctx, docker.env, logArgs{nameArg: nameArg{id}, Stdout: true, Stderr: true, Tail: "all"})
	report.Update(value.DictOf("Logs", output, "ExitCode", ended.Get("StatusCode")))
	return err
}

func (a *runArgs) makeRoom(ctx context.Context, docker *engine, report *value.Dict) error {
	old, err := docker.find(ctx, "containers", a.Name)
	switch {
	case old == nil:
		return err
	case stateOf(old) != "stopped" && (!a.Replace || !a.Force):
		return fmt.Errorf("Container '%s' exists and is running. Run with replace=True and force=True to force removal of the existing container.", a.Name)
	case !a.Replace:
		return fmt.Errorf("Container '%s' exists. Run with replace=True to remove the existing container", a.Name)
	}
	if err = docker.discard(ctx, old.Text("Id"), "?force="+strconv.FormatBool(a.Force)); err == nil {
		report.Set("Replaces", value.NewList(old.Get("Id")))
	}
	return err
}

type failArg struct {
	FailHard bool `arg:"failhard" default:"true" doc:"Fail if the container's exit status is not 0."`
}

type runStateArgs struct {
	runArgs
	failArg
}

func planRun(_ context.Context, env *module.Env, a runStateArgs) (module.Plan, error) {
	plan := module.Plan{Pending: "Container would be run", Comment: "Container was run in the background"}
	if a.Background {
		plan.Pending += " in the background"
	}
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		if err := a.run(ctx, engineOf(env), out.Changes); err != nil {
			return fmt.Errorf("Encountered error running container: %w", err)
		}
		if status := out.Changes.Get("ExitCode"); status != nil {
			out.Comment = "Container ran and exited with a return code of " + value.Text(status)
			if a.FailHard && value.Truth(status) {
				return errors.New(out.Comment)
			}
		}
		return nil
	})
	_, err := a.spec()
	return plan, err
}
