package docker

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/url"
	"strings"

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
