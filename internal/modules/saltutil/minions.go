package saltutil

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// listMinions reads the key folders of a master on the same machine.
func listMinions(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	keys := strings.ReplaceAll(env.Config.Text("pki_dir"), "minion", "master")
	byFolder := value.NewDict()
	for _, folder := range []string{"minions", "minions_pre", "minions_rejected", "minions_denied"} {
		entries, err := env.Host.ReadDir(filepath.Join(keys, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		var names []string
		for _, entry := range entries {
			if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				names = append(names, entry.Name())
			}
		}
		byFolder.Set(folder, value.Of(names))
	}
	return byFolder, nil
}
