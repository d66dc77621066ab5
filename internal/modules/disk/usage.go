package disk

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type flagsArg struct {
	Flags string `arg:"args" doc:"Letters of further options for df, from aBhHiklPtTxv."`
}

func (a flagsArg) df(ctx context.Context, env *module.Env, option, keys string) (*value.Dict, error) {
	if strings.Trim(a.Flags, "aBhHiklPtTxv") != "" {
		return nil, fmt.Errorf("Invalid flag among '%s'", a.Flags)
	}
	return df(ctx, env, keys, "-P"+option+a.Flags)
}

// df maps each mount point to its four figures, under the given keys.
func df(ctx context.Context, env *module.Env, keys string, args ...string) (*value.Dict, error) {
	result, err := env.Host.Probe(ctx, host.Cmd(append([]string{"df"}, args...)...))
	mounts := value.NewDict()
	for _, words := range tool.Rows(result.Stdout) {
		// Both the device and the mount point may hold spaces.
		for share := 4; share < len(words)-1; share++ {
			if strings.HasPrefix(words[share+1], "/") && (words[share] == "-" || strings.HasSuffix(words[share], "%")) {
				mount := mounts.Child(strings.Join(words[share+1:], " "))
				mount.Set("filesystem", value.Str(strings.Join(words[:share-3], " ")))
				mount.Update(tool.Record(keys, words[share-3:], tool.Text))
				break
			}
		}
	}
	if err == nil && mounts.Len() == 0 { // One mount that cannot be read does not hide the others.
		err = result.Err()
	}
	return mounts, err
}

const spaceKeys = "1K-blocks used available capacity"

// Space returns the KiB that are used and available on the file system that holds a path.
func Space(ctx context.Context, env *module.Env, path string) (used, available int, err error) {
	mounts, err := df(ctx, env, spaceKeys, "-Pk", "--", path)
	if err != nil {
		return 0, 0, err
	}
	_, only, _ := value.OnlyEntry(mounts)
	figures, _ := only.(*value.Dict)
	used, usedErr := strconv.Atoi(figures.Text("used"))
	available, availableErr := strconv.Atoi(figures.Text("available"))
	if usedErr != nil || availableErr != nil {
		return 0, 0, fmt.Errorf("df tells no size for %s", path)
	}
	return used, available, nil
}

func usage(ctx context.Context, env *module.Env, a flagsArg) (*value.Dict, error) {
	return a.df(ctx, env, "k", spaceKeys)
}

func inodeUsage(ctx context.Context, env *module.Env, a flagsArg) (*value.Dict, error) {
	return a.df(ctx, env, "i", "inodes used free use")
}

type mountArg struct {
	Mount string `arg:"args" doc:"Only this mount point."`
}

func percent(ctx context.Context, env *module.Env, a mountArg) (value.Value, error) {
	mounts, err := usage(ctx, env, flagsArg{})
	shares := value.NewDict()
	for name := range mounts.Named() {
		if share := mounts.Dict(name).Get("capacity"); a.Mount == name {
			return share, err
		} else if a.Mount == "" {
			shares.Set(name, share)
		}
	}
	return shares, err
}
