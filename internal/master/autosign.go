package master

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/wire"
)

func (m *master) verdict(id wire.MinionID, grains map[string]string) keys.Status {
	listed := func(setting string) bool {
		return slices.ContainsFunc(m.readList(m.cfg.Text(setting)), func(pattern string) bool { return match.Name(pattern, string(id)) })
	}
	switch {
	case listed("autoreject_file"):
		return keys.Rejected
	case m.cfg.Bool("auto_accept") || listed("autosign_file") || m.hasSigningGrain(grains) || m.takeInvitation(id):
		return keys.Accepted
	}
	return keys.Pending
}

// readList returns the entries of a file, unless others than its owner and group could have written it.
func (m *master) readList(path string) []string {
	if path == "" {
		return nil
	}
	info, statErr := os.Stat(path)
	text, err := os.ReadFile(path)
	if err == nil && statErr == nil && (info.Mode()&0o002 != 0 || (info.Mode()&0o020 != 0 && !m.cfg.Bool("permissive_pki_access"))) {
		err = errors.New("others can write to it")
	}
	if err != nil {
		m.log.Warn(fmt.Sprintf("%s is ignored: %v", path, err))
		return nil
	}
	var entries []string
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			entries = append(entries, line)
		}
	}
	return entries
}

// hasSigningGrain goes by the folder's files, so that no path is built from what a stranger sent.
func (m *master) hasSigningGrain(grains map[string]string) bool {
	dir := m.cfg.Text("autosign_grains_dir")
	entries, _ := os.ReadDir(dir) // none, if it is not set
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		sent, ok := grains[entry.Name()]
		return ok && slices.Contains(m.readList(filepath.Join(dir, entry.Name())), sent)
	})
}

// takeInvitation uses up the file in minions_autosign that has the minion's name.
func (m *master) takeInvitation(id wire.MinionID) bool {
	path := filepath.Join(m.keys.Dir, "minions_autosign", string(id))
	info, err := os.Stat(path)
	if err != nil || os.Remove(path) != nil {
		return false
	}
	lifetime := time.Duration(m.cfg.Int("autosign_timeout")) * time.Minute
	return lifetime <= 0 || time.Since(info.ModTime()) < lifetime
}
