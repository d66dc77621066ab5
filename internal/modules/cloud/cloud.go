// Package cloud has the functions and states that make and destroy machines. The work is salt-cloud's,
// which the agent leaves to the brine binary: only that has the providers' libraries.
package cloud

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/cloud/cloudcall"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Module returns the cloud functions and states.
func Module() module.Module {
	functions := append(Functions(performAsJob),
		module.Query("cloud.get_instance", "Return the details of a machine, or None.", getInstance),
		module.Query("cloud.has_instance", "Tell whether a provider has a machine.", hasInstance),
	)
	return module.Module{Functions: append(functions, volumeFunctions()...), States: append(states(), volumeStates()...), Available: func(env *module.Env) error {
		if findBrine(env) == "" {
			return errors.New("it needs the program brine, beside the agent or on the PATH")
		}
		return nil
	}}
}

func findBrine(env *module.Env) string {
	if self, err := os.Executable(); err == nil && env.Host.Exists(filepath.Join(filepath.Dir(self), "brine")) {
		return filepath.Join(filepath.Dir(self), "brine")
	}
	return env.Host.Which("brine")
}

func perform(ctx context.Context, env *module.Env, run tool.Runner, request cloudcall.Request) (report cloudcall.Report, err error) {
	request.ConfigDir = env.Config.Dir()
	request.Pillar = wire.Pack(env.Pillar.Dict("cloud").Copy())
	input, err := json.Marshal(request)
	if err != nil {
		return report, err
	}
	result, err := run(ctx, host.Command{Args: []string{findBrine(env), cloudcall.Command}, Stdin: bytes.NewReader(input)})
	if err != nil {
		return report, err
	}
	said := strings.TrimSpace(result.Stderr)
	if result.Code != 0 {
		return report, errors.New(cmp.Or(said, result.Err().Error()))
	} else if said != "" {
		env.Log.WarnContext(ctx, said)
	}
	err = json.Unmarshal([]byte(result.Stdout), &report)
	return report, err
}

func performAsJob(ctx context.Context, env *module.Env, w *host.Writer, request cloudcall.Request) (value.Value, error) {
	run := env.Host.Probe
	if w != nil {
		run = w.Run
	}
	report, err := perform(ctx, env, run, request)
	if err != nil {
		return nil, err
	}
	for _, problem := range report.Problems {
		env.Log.ErrorContext(ctx, problem)
		env.Job.SetRetcode(1)
	}
	return report.Value.Unpack()
}

type instanceArgs struct {
	Name     string `arg:"name,required" doc:"The machine."`
	Provider string `arg:"provider" doc:"Look only there."`
}

func getInstance(ctx context.Context, env *module.Env, a instanceArgs) (value.Value, error) {
	return performAsJob(ctx, env, nil, cloudcall.Request{Operation: cloudcall.Find, Names: []string{a.Name}, Provider: a.Provider})
}

func hasInstance(ctx context.Context, env *module.Env, a instanceArgs) (bool, error) {
	details, err := getInstance(ctx, env, a)
	return !value.IsNone(details), err
}
