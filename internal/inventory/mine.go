package inventory

import (
	"cmp"
	"context"
	"slices"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Mine returns what the target's minions have published under the names.
// With a reader, it leaves out what allow_tgt hides from that minion.
func (i Inventory) Mine(ctx context.Context, target Target, names []string, reader *match.Subject) (found []store.Published, err error) {
	selected, err := i.Select(ctx, target)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		entries, err := i.Store.MineByName(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if _, isSelected := slices.BinarySearch(selected, entry.Minion); isSelected && MayRead(reader, entry.MineEntry) {
				found = append(found, entry)
			}
		}
	}
	return found, nil
}

// MineAnswer puts entries together.
func MineAnswer(entries []store.Published) wire.MineAnswer {
	found, secrets := value.NewDict(), []string(nil)
	for _, entry := range entries {
		published, _ := entry.Value.Unpack() // what is malformed shows as None
		found.Child(entry.Name).Set(string(entry.Minion), value.OrNone(published))
		secrets = append(secrets, entry.Secrets.Texts()...)
	}
	return wire.MineAnswer{Found: wire.Pack(found), Secrets: wire.Secrets(nil).With(secrets...)}
}

// MayRead reports whether allow_tgt lets a minion see an entry. A nil reader is the operator.
func MayRead(reader *match.Subject, entry wire.MineEntry) bool {
	if reader == nil || len(entry.Readers) == 0 {
		return true
	}
	expression, err := entry.Readers.Unpack()
	if err != nil {
		return false
	}
	allowed, err := reader.Matches(cmp.Or(entry.ReadersType, "glob"), expression)
	return allowed && err == nil
}
