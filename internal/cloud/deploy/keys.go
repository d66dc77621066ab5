package deploy

import (
	"context"
	"errors"
	"io/fs"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/wire"
)

// acceptKey replaces any accepted key of the id. undo puts back what was there, also after an interruption.
func acceptKey(ctx context.Context, master *config.Config, id wire.MinionID, key keys.Pair) (undo func() error, err error) {
	ctx = context.WithoutCancel(ctx)
	var former string
	replace := func(public string) error {
		return inventory.WithKeys(ctx, master, func(shelf keys.Ring) error {
			former, _ = shelf.Read(id, keys.Accepted) // usually there is none
			// Removing first has the master forget the former minion's grains and jobs.
			if _, err := removeKey(ctx, master, shelf, id); err != nil || public == "" {
				return err
			}
			if err := shelf.Write(id, keys.Accepted, public); err != nil {
				return err
			}
			control.ClientOf(master).AnnounceKeys(ctx, []wire.Event{control.KeyEvent("accept", id)})
			return nil
		})
	}
	if err := keys.Folder(master.Text("pki_dir")).Prepare(); err != nil {
		return nil, err
	}
	return func() error { return replace(former) }, replace(key.Public)
}

// RemoveKey removes the keys of an id, and reports whether there was one. A rejected one stays.
func RemoveKey(ctx context.Context, master *config.Config, id wire.MinionID) (wasThere bool, err error) {
	ctx = context.WithoutCancel(ctx) // the machine is gone
	err = inventory.WithKeys(ctx, master, func(shelf keys.Ring) (err error) {
		wasThere, err = removeKey(ctx, master, shelf, id)
		return err
	})
	return wasThere, err
}

func removeKey(ctx context.Context, master *config.Config, shelf keys.Shelf, id wire.MinionID) (wasThere bool, err error) {
	for _, status := range []keys.Status{keys.Accepted, keys.Pending, keys.Denied} {
		if err := shelf.Delete(id, status); err == nil {
			wasThere = true
		} else if !errors.Is(err, fs.ErrNotExist) {
			return wasThere, err
		}
	}
	if wasThere {
		control.ClientOf(master).AnnounceKeys(ctx, []wire.Event{control.KeyEvent("delete", id)})
	}
	return wasThere, nil
}
