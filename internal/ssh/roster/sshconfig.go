package roster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// sshConfig lists the hosts that ssh's configuration names. ssh itself reads what it says about them.
func sshConfig(_ context.Context, env *module.Env, query Query) (Entries, error) {
	path := env.Config.Text("ssh_config_file")
	entry := value.NewDict()
	if path == "" {
		path = "~/.ssh/config"
	} else {
		entry.Set("ssh_config_file", value.Str(inSSHFolder(path)))
	}
	entries := Entries{}
	err := readHosts(inSSHFolder(path), 0, func(name string) {
		entries[name] = entry.Copy()
		entries[name].Set("host", value.Str(name))
	})
	if err != nil {
		return nil, err
	}
	return entries.matching(env, query)
}

func inSSHFolder(path string) string {
	if path = config.ExpandHome(path); !filepath.IsAbs(path) {
		return filepath.Join(os.Getenv("HOME"), ".ssh", path)
	}
	return path
}

func readHosts(path string, depth int, found func(name string)) error {
	const deepestInclude = 16 // as in ssh
	if depth > deepestInclude {
		return fmt.Errorf("%s: includes are nested more than %d deep", path, deepestInclude)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for line := range strings.Lines(withoutBOM(text)) {
		line, _, _ = strings.Cut(line, "#")
		words, _ := shell.Split(strings.TrimSpace(strings.Replace(line, "=", " ", 1))) // ssh reports a malformed line
		for i := 1; i < len(words); i++ {
			if strings.EqualFold(words[0], "host") && !strings.ContainsAny(words[i], "*?!") {
				found(words[i])
			} else if strings.EqualFold(words[0], "include") {
				included, _ := filepath.Glob(inSSHFolder(words[i]))
				for _, file := range included {
					if err := readHosts(file, depth+1, found); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

func withoutBOM(text []byte) string { return strings.TrimPrefix(string(text), "\ufeff") }
