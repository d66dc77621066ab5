package network

import (
	"context"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func bufferSizes(ctx context.Context, env *module.Env, a interfaceArg) (*value.Dict, error) {
	if err := tool.CheckOperands(a.Name); err != nil || env.Host.Which("ethtool") == "" {
		return nil, err
	}
	out, err := tool.Ask(ctx, env.Host, "ethtool", "-g", a.Name)
	if err != nil {
		return verdict(false, "%v", err), nil
	}
	sizes, suffix := value.DictOf("result", true), "-max"
	for _, line := range tool.Lines(out) {
		key, text, _ := strings.Cut(line, ":")
		if size, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
			sizes.Set(strings.ReplaceAll(strings.ToLower(key), " ", "-")+suffix, value.Int(size))
		} else if strings.HasSuffix(key, "settings") {
			suffix = ""
		}
	}
	return sizes, nil
}

type bufferArgs struct {
	interfaceArg
	Sizes *value.Dict `arg:"**kwargs" doc:"Sizes for rx, tx, rx-mini and rx-jumbo."`
}

func setBufferSizes(ctx context.Context, _ *module.Env, w *host.Writer, a bufferArgs) (*value.Dict, error) {
	if err := tool.CheckOperands(a.Name); err != nil {
		return nil, err
	}
	var settings []string
	for ring, size := range a.Sizes.Named() {
		settings = append(settings, ring, value.Text(size))
	}
	if len(settings) == 0 {
		return verdict(false, "Requires rx=<val> tx==<val> rx-mini=<val> and/or rx-jumbo=<val>"), nil
	}
	if err := w.Do(ctx, host.Cmd(append([]string{"ethtool", "-G", a.Name}, settings...)...)); err != nil {
		return verdict(false, "%v", err), nil
	}
	return verdict(true, "%s", strings.Join(settings, " ")), nil
}
