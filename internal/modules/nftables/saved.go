package nftables

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
)

type fileArg struct {
	Path string `arg:"filename,alias=conf_file" doc:"The file of saved rules. By default /etc/nftables, or salt-all-in-one.nft if that is a folder."`
}

func (a fileArg) path(env *module.Env) string {
	if a.Path = cmp.Or(a.Path, "/etc/nftables"); env.Host.IsDir(a.Path) {
		return a.Path + "/salt-all-in-one.nft"
	}
	return a.Path
}

func savedRules(_ context.Context, env *module.Env, a fileArg) ([]string, error) {
	file, err := sysfile.Read(env.Host, a.path(env))
	for i, line := range file.Lines {
		file.Lines[i] = strings.TrimSpace(line)
	}
	return slices.DeleteFunc(file.Lines, func(line string) bool { return line == "" || line[0] == '#' }), err
}

type saveArgs struct {
	fileArg
	_ struct{} `arg:"family,inert"`
}

func save(ctx context.Context, env *module.Env, w *host.Writer, a saveArgs) (string, error) {
	out, err := env.Host.Output(ctx, host.Cmd("nft", "list", "ruleset"))
	if err != nil {
		return "", err
	}
	text := "#! nft -f\n\n" + out
	return text, w.WriteText(a.path(env), text, host.Attributes{})
}
