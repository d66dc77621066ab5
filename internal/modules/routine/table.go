// Package routine has the functions and states that change what a minion does by
// itself: its schedule and its beacons.
package routine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
	"github.com/brine-cm/brine/internal/yaml"
)

// table is the setting "schedule" or "beacons": as the minion has it or, if none
// runs, as the next one will read it.
type table struct {
	env         *module.Env
	name        string
	file        string // where it is saved
	own, pillar *value.Dict
	isLive      bool
}

func openTable(ctx context.Context, env *module.Env, name, fileName string, offline bool) (*table, error) {
	cfg := env.Config
	t := &table{env: env, name: name, file: filepath.Join(cfg.Dir(), filepath.Dir(cfg.Text("default_include")), fileName)}
	if !offline {
		if err := t.ask(ctx, control.TableEdit{}); !errors.Is(err, control.ErrUnreachable) {
			return t, err
		}
	}
	// From the files, since an earlier state of this job may have changed them.
	settings, err := config.ReadFiles(cfg.Text("conf_file"), cfg.Text("default_include"))
	t.own = settings.Dict(name).Copy()
	t.pillar = env.Pillar.Dict(name).Copy()
	return t, err
}

func (t *table) ask(ctx context.Context, edit control.TableEdit) error {
	edit.Table = t.name
	answer, err := control.ClientOf(t.env.Config).Ask(ctx, control.Request{Action: control.Edit, Edit: edit})
	if err == nil {
		t.own = answer.Table.Own.Dict().Copy()
		t.pillar = answer.Table.Pillar.Dict().Copy()
		t.isLive = true
	}
	return err
}

// all returns a copy of the entries in force.
func (t *table) all() *value.Dict {
	all := t.pillar.Copy()
	all.Update(t.own)
	return value.DeepCopy(all)
}

// set replaces an entry, or removes it for nil. A change to one from pillar lasts until that is refreshed.
func (t *table) set(ctx context.Context, w *host.Writer, entry string, written value.Value, persist bool) error {
	edit := control.TableEdit{Entry: entry, Pillar: t.pillar.Has(entry) && !t.own.Has(entry)}
	if written != nil {
		edit.Value = wire.Pack(written)
	}
	switch {
	case t.isLive:
		if err := t.ask(ctx, edit); err != nil {
			return err
		}
	case !persist || edit.Pillar:
		return fmt.Errorf("the minion is not running, so the change to %s would not last", entry)
	case written == nil:
		t.own.Delete(entry)
	default:
		t.own.Set(entry, written)
	}
	if !persist || edit.Pillar {
		return nil
	}
	return t.save(w)
}

// save writes the minion's own entries. They may hold a password.
func (t *table) save(w *host.Writer) error {
	if err := w.MkdirAll(filepath.Dir(t.file), host.Attributes{}); err != nil {
		return err
	}
	return w.WriteText(t.file, t.dump(t.own), host.Attributes{Mode: new(host.Mode(0o600))})
}

func (t *table) dump(entries *value.Dict) string {
	return yaml.Dump(value.DictOf(t.name, entries), yaml.DumpOptions{})
}
