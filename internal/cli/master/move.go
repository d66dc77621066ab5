package master

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/store"
)

const moveSummary = "Copy a master's jobs, caches and keys into the database that its store_url names."

// MoveStoreCommand returns the command that takes a master from SQLite to PostgreSQL.
func MoveStoreCommand() cli.Command {
	return cli.Command{Name: "move-store", Summary: moveSummary, Run: func(ctx context.Context, in cli.Invocation) error {
		f := cli.NewFlags(in, "[options]", moveSummary)
		f.AddSaltFlags("move-store")
		if done, err := f.Read(); done {
			return err
		}
		cfg, _, err := f.LoadMaster()
		if err != nil {
			return err
		}
		gained, err := moveStore(ctx, cfg)
		if err != nil {
			return err
		}
		for _, table := range slices.Sorted(maps.Keys(gained)) {
			fmt.Fprintf(in.Stdout, "%s: %d\n", table, gained[table])
		}
		return nil
	}}
}

// moveStore leaves the files as they are, so that taking store_url out again goes back.
func moveStore(ctx context.Context, cfg *config.Config) (gained map[string]int, err error) {
	if !store.IsShared(cfg) {
		return nil, errors.New("set store_url in the master's configuration first")
	}
	if _, err := control.ClientOf(cfg).Resolve(ctx, control.Request{}); !errors.Is(err, control.ErrUnreachable) {
		return nil, errors.New("stop the master first, or what it stores from now on would be left behind")
	}
	target, err := store.OpenFor(ctx, cfg)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	gained = map[string]int{}
	if _, err := os.Stat(store.Path(cfg)); !errors.Is(err, fs.ErrNotExist) { // a master that was Salt's has only keys
		source, err := store.Open(ctx, store.Path(cfg))
		if err != nil {
			return nil, err
		}
		gained, err = target.CopyFrom(ctx, source)
		if err = errors.Join(err, source.Close()); err != nil {
			return nil, err
		}
	}
	gained["minion_keys"], err = copyKeys(keys.Folder(cfg.Text("pki_dir")), target.Keys(ctx))
	return gained, err
}

// copyKeys leaves alone any id that the database has a key for, since that may have been decided on since.
func copyKeys(from, to keys.Shelf) (count int, err error) {
	known, knownErr := keys.Ring{Shelf: to}.Find("*", keys.Statuses()...)
	found, err := keys.Ring{Shelf: from}.Find("*", keys.Statuses()...)
	isKnown := map[string]bool{}
	for _, key := range known {
		isKnown[string(key.ID)] = true
	}
	if err = errors.Join(err, knownErr); err != nil {
		return 0, err
	}
	for _, key := range slices.DeleteFunc(found, func(key keys.Filed) bool { return isKnown[string(key.ID)] }) {
		text, err := from.Read(key.ID, key.Status)
		if err == nil {
			err = to.Write(key.ID, key.Status, text)
		}
		if err != nil {
			return count, err
		}
		count++
	}
	return count, nil
}
