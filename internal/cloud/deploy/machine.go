package deploy

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/ssh/install"
	"github.com/brine-cm/brine/internal/ssh/remote"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

//go:embed functions.sh
var functions string

// settings is the minion's configuration file.
func (m *Minion) settings() *value.Dict {
	settings := value.DictOf("master", "salt", "log_level", "info", "hash_type", "sha256")
	if m.Fingerprint != "" {
		settings.Set("master_finger", value.Str(m.Fingerprint))
	}
	settings.Update(m.Written)
	settings.Delete("append_domain") // the id has it
	grains := settings.Dict("grains").Copy()
	grains.Update(m.Grains)
	if m.HasGrain {
		grains.Set("salt-cloud", m.order.Grain)
	}
	settings.Update(value.DictOf("id", m.ID, "grains", grains))
	return settings
}

// place returns where the minion will keep something, such as its pki_dir.
func (m *Minion) place(setting string) string {
	root := path.Join("/", m.Written.Text("root_dir"))
	place := cmp.Or(m.Written.Text(setting), config.MinionDefaults().Text(setting))
	if strings.HasPrefix(place, root+"/") {
		return place
	}
	return path.Join(root, place)
}

func (m *Minion) checkFiles() error {
	for local := range m.Files.Named() {
		if _, err := os.Stat(local); err != nil {
			return fmt.Errorf("file_map: %w", err)
		}
	}
	return nil
}

func put(machine *remote.Shell, to, mode, content string) error {
	if err := machine.Feed(shell.Join("put", to, mode), []byte(content)); err != nil {
		return fmt.Errorf("write %s: %w", to, err)
	}
	return nil
}

func runAll(machine *remote.Shell, setting string, commands []string) error {
	for i, command := range commands {
		if _, err := machine.Check(shell.Join("/bin/sh", "-c", command)); err != nil {
			return fmt.Errorf("command %d of %s failed: %w", i+1, setting, err) // its text may hold a secret
		}
	}
	return nil
}

func (m *Minion) install(machine *remote.Shell, agents *install.Agents, key keys.Pair) error {
	agent, err := agents.For(machine)
	if err == nil {
		_, err = machine.Check(functions + shell.Join("mkdir", "-p", m.ProgramDir))
	}
	if err == nil {
		err = m.copyFiles(machine)
	}
	if err == nil {
		err = runAll(machine, "preflight_cmds", m.Before)
	}
	if err == nil {
		err = agent.Send(machine, path.Join(m.ProgramDir, "brine-agent"))
	}
	if err != nil {
		return err
	}
	return m.configure(machine, key)
}

func (m *Minion) copyFiles(machine *remote.Shell) error {
	for local, to := range m.Files.Named() {
		content, readErr := os.ReadFile(local)
		info, statErr := os.Stat(local)
		if err := cmp.Or(readErr, statErr); err != nil {
			return fmt.Errorf("file_map: %w", err)
		}
		if err := put(machine, value.Text(to), fmt.Sprintf("%o", info.Mode().Perm()), string(content)); err != nil {
			return err
		}
	}
	return nil
}

func (m *Minion) configure(machine *remote.Shell, key keys.Pair) error {
	pki := m.place("pki_dir")
	file := path.Join(m.ConfigDir, "minion")
	masterKey := path.Join(pki, "minion_master.pub")
	if _, err := machine.Check(shell.Join("set_aside", file, path.Join(pki, "minion.pem"), masterKey)); err != nil {
		return err
	}
	// A minion that is to answer this master can know its key from the start.
	if public, err := os.ReadFile(filepath.Join(m.order.Master.Text("pki_dir"), "master.pub")); err == nil && m.Patience > 0 {
		if err := put(machine, masterKey, "644", string(public)); err != nil {
			return err
		}
	}
	if err := put(machine, path.Join(pki, "minion.pem"), "400", key.Private); err != nil {
		return err
	}
	if err := put(machine, path.Join(pki, "minion.pub"), "644", key.Public); err != nil {
		return err
	}
	return put(machine, file, "600", yaml.Dump(m.settings(), yaml.DumpOptions{Layout: yaml.LayoutOf(value.False)}))
}

// unit is the minion's service. Jobs outlive a restart of it.
func (m *Minion) unit() string {
	word := func(text string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$", "\n", `\n`).Replace(text) + `"`
	}
	return fmt.Sprintf("[Unit]\nDescription=Brine's minion\nAfter=network.target\n\n[Service]\nExecStart=%s -c %s\nKillMode=process\nRestart=on-failure\n\n"+
		"[Install]\nWantedBy=multi-user.target\n", word(path.Join(m.ProgramDir, "salt-minion")), word(m.ConfigDir))
}

func (m *Minion) start(ctx context.Context, machine *remote.Shell) error {
	said, err := machine.Check(shell.Join("start_minion", m.ProgramDir, m.ConfigDir, m.place("pidfile"), m.unit()))
	if err != nil {
		return fmt.Errorf("start the minion: %w", err)
	} else if said != "" {
		m.order.Log.WarnContext(ctx, m.order.Name+": "+said)
	}
	if err := m.await(ctx); err != nil {
		lastWords, _ := machine.Check(shell.Join("tail", "-n", "3", m.place("log_file")))
		return fmt.Errorf("%w. Its master is '%s', and its log ends:\n%s", err, m.settings().Text("master"), lastWords)
	}
	return runAll(machine, "inline_script", m.After)
}
