package fileserver

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/fileserver/gitrepo"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/value"
)

// gitfs serves the branches and tags of one remote as environments.
type gitfs struct {
	*gitrepo.Remote
	cfg     *config.Config
	log     *slog.Logger
	roots   *Roots    // whose rules for links and ignored files apply here too
	started time.Time // an older copy is fetched again
}

// envOptions returns what the remote's saltenv option, or else gitfs_saltenv, says about each environment.
func (g gitfs) envOptions() map[string]*value.Dict {
	options := map[string]*value.Dict{}
	for _, source := range []value.Value{g.cfg.Get("gitfs_saltenv"), g.Own().Get("saltenv")} {
		for saltenv, listed := range gitrepo.Flatten(source).Named() {
			options[saltenv] = options[saltenv].Copy()
			options[saltenv].Update(gitrepo.Flatten(listed))
		}
	}
	return options
}

func (g gitfs) isExposed(saltenv string) bool {
	lists := func(option string) bool {
		return slices.ContainsFunc(value.Strings(g.Option(option)), func(pattern string) bool { return match.Name(pattern, saltenv) })
	}
	return !lists("saltenv_blacklist") && (!value.Truth(g.Option("saltenv_whitelist")) || lists("saltenv_whitelist"))
}

func (g gitfs) serves(refType string) bool {
	return slices.Contains(value.Strings(g.Option("ref_types")), refType)
}

// commits maps the served refs to their commits. A branch wins over a tag.
func (g gitfs) commits(ctx context.Context) (map[string]string, error) {
	refs, err := g.Refs(ctx, g.log, g.started)
	commits := map[string]string{}
	if g.serves("tag") {
		maps.Copy(commits, refs.Tags)
	}
	if g.serves("branch") {
		maps.Copy(commits, refs.Branches)
	}
	return commits, err
}

func (g gitfs) Envs(ctx context.Context) ([]string, error) {
	commits, err := g.commits(ctx)
	names := append(slices.Sorted(maps.Keys(g.envOptions())), "base")
	if !value.Truth(g.Option("disable_saltenv_mapping")) {
		delete(commits, g.Text("base"))
		names = append(names, slices.Sorted(maps.Keys(commits))...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !g.isExposed(name) }), err
}

func (g gitfs) open(ctx context.Context, saltenv string) (*Roots, error) {
	folder, err := g.folder(ctx, saltenv)
	if folder == "" {
		return g.roots.Confined(saltenv), err
	}
	return g.roots.Confined(saltenv, folder), err
}

// folder returns an environment's files, or "" if the remote has none for it.
func (g gitfs) folder(ctx context.Context, saltenv string) (string, error) {
	commits, err := g.commits(ctx)
	if err != nil || !g.isExposed(saltenv) {
		return "", err
	}
	options := g.envOptions()[saltenv]
	ref := cmp.Or(g.Text("all_saltenvs"), options.Text("ref"))
	if saltenv == "base" {
		ref = cmp.Or(g.Text("all_saltenvs"), g.Own().Text("base"), ref, g.Text("base"))
	} else if ref == "" && !value.Truth(g.Option("disable_saltenv_mapping")) {
		ref = saltenv
	}
	commit := commits[ref]
	if commit == "" && g.serves("sha") {
		commit = g.Commit(ctx, ref)
	}
	if commit = cmp.Or(commit, commits[g.Text("fallback")]); commit == "" {
		return "", nil
	}
	return g.Export(ctx, commit, cmp.Or(options.Text("root"), g.Text("root")), cmp.Or(options.Text("mountpoint"), g.Text("mountpoint")))
}
