package ssh

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
)

type wantedKindArg struct {
	Kind string `arg:"enc" doc:"The type of key, such as ssh-ed25519."`
}

type scanOptions struct {
	Hash    bool `arg:"hash_known_hosts" default:"true" doc:"Hash the host's name."`
	Timeout int  `arg:"timeout" default:"5" doc:"Seconds to wait for the host."`
	hashTypeArg
}

type scanArgs struct {
	hostArg
	wantedKindArg
	portArg
	scanOptions
}

func (a scanArgs) scan(ctx context.Context, env *module.Env) (keys []knownKey, said string, err error) {
	command := host.Cmd("ssh-keyscan", "-T", strconv.Itoa(a.Timeout), "-p", strconv.Itoa(cmp.Or(a.Port, usualPort)))
	if a.Kind != "" {
		command.Args = append(command.Args, "-t", a.Kind)
	}
	if a.Hash {
		command.Args = append(command.Args, "-H")
	}
	command.Args = append(command.Args, "--", a.Host)
	result, err := env.Host.Probe(ctx, command)
	keys, describeErr := a.describe(tool.Lines(result.Stdout), "")
	return keys, strings.TrimSpace(result.Stderr), cmp.Or(err, describeErr)
}

func receiveEntries(ctx context.Context, env *module.Env, a scanArgs) (any, error) {
	keys, _, err := a.scan(ctx, env)
	return keysOrNone(keys), err
}
