package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// How long a fetch may take. A later one is short, since a request may be waiting for it.
const (
	firstFetchTime = 15 * time.Minute
	laterFetchTime = 30 * time.Second
)

// refsFile lists the refs as of the last fetch. Its time is that of the last attempt.
const refsFile = "refs.txt"

func (r *Remote) path(parts ...string) string {
	return r.cfg.CachePath(append([]string{r.prefix, r.folder}, parts...)...)
}

func (r *Remote) git(args ...string) host.Command {
	return host.Cmd(append([]string{"git", "--git-dir", r.path("mirror.git")}, args...)...)
}

// Refs maps names to commits.
type Refs struct{ Branches, Tags map[string]string }

type noFetchKey struct{}

// WithoutFetching returns a context in which [Remote.Refs] makes do with the copy that there is, and so never waits for a remote.
func WithoutFetching(ctx context.Context) context.Context {
	return context.WithValue(ctx, noFetchKey{}, true)
}

// Refs returns the remote's branches and tags. It fetches first if the copy is older
// than update_interval or than since. If that fails, an older copy serves, with an error in the log.
func (r *Remote) Refs(ctx context.Context, log *slog.Logger, since time.Time) (Refs, error) {
	interval, _ := value.ToInt(r.Option("update_interval"))
	switch info, err := os.Stat(r.path(refsFile)); {
	case ctx.Value(noFetchKey{}) != nil:
	case err != nil:
		if err := r.Update(ctx); err != nil {
			return Refs{}, err
		}
	case info.ModTime().Before(since) || time.Since(info.ModTime()) > time.Duration(interval)*time.Second:
		limited, cancel := context.WithTimeout(ctx, laterFetchTime)
		defer cancel()
		// First, so that other requests do not wait for the same fetch.
		if err := errors.Join(os.Chtimes(r.path(refsFile), time.Now(), time.Now()), r.Update(limited)); err != nil {
			log.ErrorContext(ctx, "An older copy is in use: "+err.Error())
		}
	}
	text, err := os.ReadFile(r.path(refsFile))
	refs := Refs{Branches: map[string]string{}, Tags: map[string]string{}}
	for line := range strings.Lines(string(text)) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
			refs.Branches[branch] = commit
		} else if tag, ok := strings.CutPrefix(name, "refs/tags/"); ok {
			refs.Tags[tag] = commit
		}
	}
	return refs, err
}

// Update fetches the remote now.
func (r *Remote) Update(ctx context.Context) error {
	if err := r.update(ctx); err != nil {
		return fmt.Errorf("fetch the %s remote %s: %s", r.prefix, r, strings.ReplaceAll(err.Error(), r.URL, r.String()))
	}
	return nil
}

func (r *Remote) update(ctx context.Context) error {
	unlock, err := r.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	fetch := r.git(append([]string{"fetch", "--quiet", "--prune", "--no-tags", "--", "origin"}, r.refspecs()...)...)
	if fetch.Env, err = r.prepareFetch(); err != nil {
		return err
	}
	fetch.Timeout = firstFetchTime
	machine := host.New()
	for _, command := range []host.Command{r.git("init", "--quiet", "--bare"), fetch} {
		if err := machine.Do(ctx, command); err != nil {
			return err
		}
	}
	refs, err := machine.Output(ctx, r.git("for-each-ref", "--format=%(objectname) %(refname)"))
	if err != nil {
		return err
	}
	return errors.Join(machine.WriteText(r.path(refsFile), refs, host.Attributes{}), r.pruneExports(refs))
}

func (r *Remote) lock(ctx context.Context) (unlock func(), err error) {
	if err := errors.Join(os.MkdirAll(r.cfg.CachePath(), 0o755), os.MkdirAll(r.path(), 0o700)); err != nil {
		return nil, err
	}
	dir, err := os.Open(r.path())
	for err == nil {
		if err = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return func() { _ = dir.Close() }, nil
		} else if errors.Is(err, syscall.EWOULDBLOCK) {
			err = module.Sleep(ctx, 20*time.Millisecond)
		}
	}
	return nil, errors.Join(err, dir.Close())
}

// pruneExports removes the folders of commits that no ref has named for a while. A job may still be reading a newer one.
func (r *Remote) pruneExports(refs string) error {
	const grace = time.Hour
	entries, err := os.ReadDir(r.path(exportsFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		path := filepath.Join(r.path(exportsFolder), entry.Name())
		commit, _, _ := strings.Cut(entry.Name(), "-")
		if info, infoErr := entry.Info(); strings.Contains(refs, commit) {
			err = errors.Join(err, os.Chtimes(path, time.Now(), time.Now()))
		} else if infoErr == nil && time.Since(info.ModTime()) > grace {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}

// Commit returns the full id of a commit that is given by its hash, or "" if the copy has none such.
func (r *Remote) Commit(ctx context.Context, hash string) string {
	const shortestHash = 7
	if len(hash) < shortestHash || strings.Trim(hash, "0123456789abcdef") != "" {
		return ""
	}
	commit, _ := host.New().Output(ctx, r.git("rev-parse", "--quiet", "--verify", hash+"^{commit}"))
	return strings.TrimSpace(commit)
}
