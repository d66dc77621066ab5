package pillar

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/brine-cm/brine/internal/fileserver"
	"github.com/brine-cm/brine/internal/fileserver/gitrepo"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// checkout is a pillar tree from git.
type checkout struct{ saltenv, folder string }

// fromGit compiles each remote as a pillar tree with a top file of its own.
func (c *compiler) fromGit(ctx context.Context, settings value.Value) (*value.Dict, error) {
	cfg := c.env.Config
	remotes, err := gitrepo.Parse(cfg, "git_pillar", settings)
	if err != nil {
		return nil, err
	}
	roots, err := fileserver.NewRoots(cfg, "pillar_roots")
	if err != nil {
		return nil, err
	}
	checkouts, err := c.checkOut(ctx, remotes)
	if err != nil {
		return nil, err
	}
	pillar := value.NewDict()
	for _, own := range checkouts {
		if _, err := os.Stat(filepath.Join(own.folder, cfg.Text("state_top"))); err != nil {
			continue // it is only there to be included
		}
		folders := []string{own.folder}
		for _, other := range checkouts {
			if other != own && other.saltenv == own.saltenv && cfg.Bool("git_pillar_includes") {
				folders = append(folders, other.folder)
			}
		}
		tree, env := *c, *c.env
		env.Config = cfg.With(value.DictOf("pillar_roots", value.DictOf(own.saltenv, folders)))
		env.Upstream = otherFiles{roots.Confined(own.saltenv, folders...), midCompile{c.env.Upstream, c.env.Pillar}}
		tree.readFrom(&env)
		pillar = tree.addFiles(ctx, pillar)
		c.failures = tree.failures
	}
	return pillar, nil
}

// otherFiles is an upstream whose files are replaced.
type otherFiles struct {
	module.Files
	midCompile
}

func (c *compiler) checkOut(ctx context.Context, remotes []*gitrepo.Remote) (checkouts []checkout, err error) {
	var since time.Time
	if c.env.Config.Text("__role") != "master" { // nothing else keeps the copy fresh
		since = time.Now()
	}
	for _, remote := range remotes {
		base := remote.Text("base")
		branch := cmp.Or(remote.Branch, remote.Text("branch"))
		saltenv := remote.Text("env")
		switch branch {
		case dynamicEnv:
			branch, saltenv = c.activeEnv(), cmp.Or(saltenv, c.activeEnv())
			if branch == "base" {
				branch = base
			}
		case base:
			saltenv = cmp.Or(saltenv, "base")
		}
		if saltenv = cmp.Or(saltenv, branch); c.request.Pillarenv != "" && saltenv != c.request.Pillarenv {
			continue
		}
		refs, err := remote.Refs(ctx, c.env.Log, since)
		if err != nil {
			return nil, err
		}
		branch = cmp.Or(remote.Text("all_saltenvs"), branch)
		commit := cmp.Or(refs.Branches[branch], refs.Tags[branch], refs.Branches[remote.Text("fallback")])
		if commit == "" && remote.Branch == dynamicEnv {
			continue
		} else if commit == "" {
			return nil, fmt.Errorf("%s has no branch or tag '%s'", remote, branch)
		}
		folder, err := remote.Export(ctx, commit, remote.Text("root"), remote.Text("mountpoint"))
		if err != nil {
			return nil, err
		}
		checkouts = append(checkouts, checkout{saltenv, folder})
	}
	return checkouts, nil
}
