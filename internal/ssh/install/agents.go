// Package install puts the agent on a machine.
package install

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/ssh/remote"
)

const agentName = "brine-agent"

// Agent is a build of the agent for one system and CPU.
type Agent struct {
	sha256     string
	size       int64
	compressed func() ([]byte, error)
}

// Agents finds builds of the agent, and reads each once. It is safe for concurrent use.
type Agents struct {
	dir    string
	loaded sync.Map // a platform to its func() (*Agent, error)
}

const ownPlatform = runtime.GOOS + "/" + runtime.GOARCH

// packagedAgents is where a package has the agents of other platforms, seen from the folder of its programs.
const packagedAgents = "../lib/brine/agents"

// NewAgents returns the agents of ssh_agents_dir, those of Brine's package, and this machine's own.
func NewAgents(cfg *config.Config) *Agents {
	a := &Agents{dir: cmp.Or(cfg.Text("ssh_agents_dir"), filepath.Join(cfg.Dir(), "agents"))}
	go a.load(ownPlatform) //nolint:errcheck // it is hashed while ssh connects, and the error is kept
	return a
}

// For returns the agent that suits a machine.
func (a *Agents) For(machine *remote.Shell) (*Agent, error) {
	cpus := map[string]string{
		"x86_64":      "amd64",
		"aarch64":     "arm64",
		"i386":        "386",
		"i686":        "386",
		"armv6l":      "arm",
		"armv7l":      "arm",
		"loongarch64": "loong64",
	}
	system := strings.ToLower(machine.System)
	cpu := cmp.Or(cpus[machine.Machine], machine.Machine)
	if name := system + cpu; system == "" || cpu == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return nil, fmt.Errorf("Brine has no agent for a target whose uname is %.40q on %.40q", machine.System, machine.Machine)
	}
	return a.load(system + "/" + cpu)
}

func (a *Agents) load(platform string) (*Agent, error) {
	entry, _ := a.loaded.LoadOrStore(platform, sync.OnceValues(func() (*Agent, error) {
		path, err := a.find(platform)
		if err != nil {
			return nil, err
		}
		return readAgent(path)
	}))
	once, _ := entry.(func() (*Agent, error))
	return once()
}

func (a *Agents) find(platform string) (string, error) {
	wanted := filepath.Join(a.dir, platform, agentName)
	paths := []string{wanted}
	if self, err := os.Executable(); err == nil && platform == ownPlatform {
		paths = []string{filepath.Join(filepath.Dir(self), agentName), wanted, self} // brine can do all that the agent can
	} else if err == nil {
		paths = append(paths, filepath.Join(filepath.Dir(self), packagedAgents, platform, agentName))
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	system, cpu, _ := strings.Cut(platform, "/")
	return "", fmt.Errorf("The target is %s, and the agent for it is missing. In Brine's source, run:\n"+
		"CGO_ENABLED=0 GOOS=%s GOARCH=%s go build -o %s ./cmd/%s\nThe setting ssh_agents_dir names the folder.", platform, system, cpu, wanted, agentName)
}

func readAgent(path string) (*Agent, error) {
	hash := sha256.New()
	size, err := copyFile(hash, path)
	return &Agent{sha256: hex.EncodeToString(hash.Sum(nil)), size: size, compressed: sync.OnceValues(func() ([]byte, error) {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed) // every system can unpack it
		_, err := copyFile(packer, path)
		err = errors.Join(err, packer.Close())
		return packed.Bytes(), err
	})}, err
}

func copyFile(to io.Writer, path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return io.Copy(to, file)
}
