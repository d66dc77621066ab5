package revisions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/value"
)

// Repositories are the git work trees that hold states and pillar.
type Repositories struct {
	States string
	Pillar string // "" unless the pillar roots are in one of their own
	// servesRoots is set if the settings name folders in States. If not, its layout says where the states are.
	servesRoots bool
}

func git(ctx context.Context, repository string, environment []string, args ...string) (string, error) {
	command := host.Cmd(append([]string{"git", "-C", repository}, args...)...)
	command.Env = environment
	output, err := host.New().Output(ctx, command)
	return strings.TrimSpace(output), err
}

// workTree returns the top of the work tree that holds a folder, or "".
func workTree(ctx context.Context, folder string) string {
	top, _ := git(ctx, folder, nil, "rev-parse", "--show-toplevel")
	return top
}

// Locate finds the repositories. Unless one is named, that of the states is the
// working folder's or else, if that is in none, the one of the first file root that is.
func Locate(ctx context.Context, cfg *config.Config, named string) (r Repositories, err error) {
	r.States, err = git(ctx, cmp.Or(named, "."), nil, "rev-parse", "--show-toplevel")
	if err != nil && named != "" {
		return r, err
	}
	for _, root := range cfg.Roots("file_roots") {
		top := workTree(ctx, root)
		r.States = cmp.Or(r.States, top)
		r.servesRoots = r.servesRoots || (top != "" && top == r.States)
	}
	if r.States == "" {
		return r, errors.Join(errors.New("neither the working folder nor a file root is in a git repository; name one with --repo"), err)
	}
	for _, root := range cfg.Roots("pillar_roots") {
		if top := workTree(ctx, root); top != r.States {
			r.Pillar = cmp.Or(r.Pillar, top)
		}
	}
	return r, nil
}

// Commit resolves a revision.
func Commit(ctx context.Context, repository, revision string) (string, error) {
	commit, err := git(ctx, repository, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%s has no revision '%s'", repository, revision)
	}
	return commit, nil
}

// Checkout is the states and pillar of one revision, in a scratch folder.
type Checkout struct {
	Config  *config.Config
	scratch string
	// home turns the paths of scratch files into those of the work trees.
	home *strings.Replacer
}

// Close removes the files.
func (c *Checkout) Close() error { return os.RemoveAll(c.scratch) }

// Checkout copies a revision of the states, and one of a separate pillar unless that is "". It leaves the repositories as they are.
func (r Repositories) Checkout(ctx context.Context, cfg *config.Config, states, pillar string) (_ *Checkout, err error) {
	c := &Checkout{Config: cfg}
	if c.scratch, err = os.MkdirTemp("", "brine-diff-"); err != nil {
		return nil, err
	}
	statesCopy := filepath.Join(c.scratch, "states")
	pillarCopy := filepath.Join(c.scratch, "pillar")
	c.home = strings.NewReplacer(statesCopy, r.States, pillarCopy, r.Pillar)
	if err = c.copy(ctx, r.States, states, statesCopy); err == nil && pillar != "" {
		err = c.copy(ctx, r.Pillar, pillar, pillarCopy)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	if !r.servesRoots {
		c.Config = inspect.WithFolders(c.Config, []string{statesCopy})
	}
	return c, nil
}

// copy writes a revision's files to a folder, and makes the roots that are in the repository lead there.
func (c *Checkout) copy(ctx context.Context, repository, revision, folder string) error {
	ownIndex := []string{"GIT_INDEX_FILE=" + folder + ".index"}
	commit, err := Commit(ctx, repository, revision)
	if err == nil {
		_, err = git(ctx, repository, ownIndex, "read-tree", commit)
	}
	if err == nil {
		_, err = git(ctx, repository, ownIndex, "checkout-index", "--all", "--prefix="+folder+"/")
	}
	for _, setting := range []string{"file_roots", "pillar_roots"} {
		moved := value.NewDict()
		for saltenv, listed := range c.Config.Dict(setting).Named() {
			roots := slices.Clone(value.Strings(listed))
			for i, root := range roots {
				roots[i] = moveRoot(ctx, root, repository, folder)
			}
			moved.Set(saltenv, value.Of(roots))
		}
		c.Config = c.Config.With(value.DictOf(setting, moved))
	}
	return err
}

// moveRoot leaves alone a root that is outside the repository, or in another within it, as a submodule is.
func moveRoot(ctx context.Context, root, repository, folder string) string {
	resolved, _ := filepath.EvalSymlinks(root) // it may be only in another revision
	inside, err := filepath.Rel(repository, cmp.Or(resolved, root))
	if err != nil || !filepath.IsLocal(inside) || (resolved != "" && workTree(ctx, root) != repository) {
		return root
	}
	return filepath.Join(folder, inside)
}
