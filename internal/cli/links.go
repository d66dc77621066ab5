package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Salt's programs. The agent serves the first two, and brine all of them.
var (
	saltNames  = []string{"salt-call", "salt-minion", "salt", "salt-master", "salt-key", "salt-run", "salt-cp", "salt-ssh", "salt-cloud", "salt-api"}
	agentNames = saltNames[:2]
)

const agentBinary = "brine-agent"

// Links is the command that gives the binaries Salt's names.
func Links() Command {
	return Command{Name: "links", Summary: "Link Salt's command names to Brine, in a folder.", Run: runLinks}
}

func runLinks(_ context.Context, in Invocation) error {
	flags := NewFlags(in, "[--force] DIR", "Make salt-call and Salt's other commands in DIR, as links to Brine.")
	force := flags.Bool("force", false, "Replace programs that are not links to Brine, such as Salt's own.")
	if done, err := flags.Read(); done {
		return err
	}
	if flags.NArg() != 1 {
		return in.UsageError(errors.New("name one folder"))
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir := flags.Arg(0)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, name := range saltNames {
		if path := filepath.Join(dir, name); !*force && isForeign(path) {
			return fmt.Errorf("%s is not a link to Brine, so nothing was changed; --force replaces it", path)
		}
	}
	for _, name := range saltNames {
		if err := replaceLink(filepath.Join(dir, name), binaryFor(name, self)); err != nil {
			return err
		}
	}
	return nil
}

func isForeign(path string) bool {
	target, err := os.Readlink(path)
	return !errors.Is(err, fs.ErrNotExist) && !strings.HasPrefix(filepath.Base(target), "brine")
}

// binaryFor prefers the smaller agent, where it lies beside this program.
func binaryFor(name, self string) string {
	agent := filepath.Join(filepath.Dir(self), agentBinary)
	if _, err := os.Stat(agent); err == nil && slices.Contains(agentNames, name) {
		return agent
	}
	return self
}

func replaceLink(path, target string) error {
	here, hereErr := os.Stat(filepath.Dir(path))
	there, thereErr := os.Stat(filepath.Dir(target))
	if hereErr == nil && thereErr == nil && os.SameFile(here, there) {
		target = filepath.Base(target) // so that the folder can move
	}
	draft := fmt.Sprintf("%s.%d.new", path, os.Getpid())
	if err := os.Symlink(target, draft); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return nil
}
