// Package inventory answers questions about a master's minions from what it keeps
// of them: which of them a target selects, and what they have published in the mine.
package inventory

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Inventory is a master's accepted minions.
type Inventory struct {
	Config *config.Config
	Store  *store.Store
}

// Keys returns the master's keys: those in a shared store, or else those in pki_dir.
func (i Inventory) Keys(ctx context.Context) keys.Ring {
	ring := keys.Ring{Shelf: keys.Folder(i.Config.Text("pki_dir")), Dir: i.Config.Text("pki_dir")}
	if store.IsShared(i.Config) {
		ring.Shelf = i.Store.Keys(ctx)
	}
	return ring
}

// WithKeys calls use with a master's keys, for a caller that has no store open.
func WithKeys(ctx context.Context, cfg *config.Config, use func(keys.Ring) error) (err error) {
	i := Inventory{Config: cfg}
	if store.IsShared(cfg) {
		if i.Store, err = store.OpenFor(ctx, cfg); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, i.Store.Close()) }()
	}
	return use(i.Keys(ctx))
}

// Target selects minions.
type Target struct {
	Kind       string
	Expression value.Value
	Delimiter  string          // between the keys of a grain or pillar target
	Only       []wire.MinionID // if not nil, no others are selected
	// WithFacts asks for the grains and pillar of each, even if the target does not need them.
	WithFacts bool
	// FromMinion compares pillar exactly, or a minion could read another's secrets with a glob, a letter at a time.
	FromMinion bool
}

// Each calls visit with the minions that a target selects, in the order of their ids.
func (i Inventory) Each(ctx context.Context, target Target, visit func(match.Subject) error) error {
	candidates, err := i.Keys(ctx).List(keys.Accepted)
	if err != nil {
		return err
	}
	if target.Only != nil {
		only := slices.Sorted(slices.Values(target.Only))
		candidates = slices.DeleteFunc(candidates, func(id wire.MinionID) bool {
			_, isListed := slices.BinarySearch(only, id)
			return !isListed
		})
	}
	byName := slices.Contains([]string{"glob", "list", "pcre"}, target.Kind)
	if byName {
		if candidates, err = target.selectByName(candidates); err != nil {
			return err
		}
	}
	ranges := match.RangesOf(ctx, i.Config)
	consider := func(id wire.MinionID, facts store.Facts) error {
		subject := i.subject(id, facts)
		subject.Ranges = ranges
		if !byName {
			asTargeted := subject
			asTargeted.Delimiter, asTargeted.ExactPillar = target.Delimiter, target.FromMinion // which must not change how a grant reads
			if matches, err := asTargeted.Matches(target.Kind, target.Expression); !matches || err != nil {
				return err
			}
		}
		return visit(subject)
	}
	if byName && !target.WithFacts {
		return withoutFacts(candidates, consider)
	}
	return i.withFacts(ctx, candidates, consider)
}

// Select returns the ids that [Inventory.Each] would visit.
func (i Inventory) Select(ctx context.Context, target Target) (selected []wire.MinionID, err error) {
	err = i.Each(ctx, target, func(minion match.Subject) error {
		selected = append(selected, wire.MinionID(minion.ID))
		return nil
	})
	return selected, err
}

// Subject returns what is known of one minion.
func (i Inventory) Subject(ctx context.Context, id wire.MinionID) (match.Subject, error) {
	facts, err := i.Store.Facts(ctx, id)
	return i.subject(id, facts), err
}

func (i Inventory) subject(id wire.MinionID, facts store.Facts) match.Subject {
	return match.Subject{ID: string(id), Grains: facts.Grains.Dict(), Pillar: facts.Pillar.Dict(), Nodegroups: i.Config.Dict("nodegroups")}
}

// ListedNames returns the names in the expression of a list target.
func ListedNames(expression value.Value) (names []string) {
	for name := range strings.SplitSeq(strings.Join(value.Strings(expression), ","), ",") {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

func (t Target) selectByName(candidates []wire.MinionID) (selected []wire.MinionID, err error) {
	listed := slices.Sorted(slices.Values(ListedNames(t.Expression)))
	for _, id := range candidates {
		var matches bool
		if t.Kind == "list" { // which may be as long as the fleet
			_, matches = slices.BinarySearch(listed, string(id))
		} else if matches, err = (match.Subject{ID: string(id)}).Matches(t.Kind, t.Expression); err != nil {
			return nil, err
		}
		if matches {
			selected = append(selected, id)
		}
	}
	return selected, nil
}

func withoutFacts(ids []wire.MinionID, visit func(wire.MinionID, store.Facts) error) error {
	for _, id := range ids {
		if err := visit(id, store.Facts{}); err != nil {
			return err
		}
	}
	return nil
}

// withFacts looks up a few minions one by one, and walks the store beside many.
func (i Inventory) withFacts(ctx context.Context, ids []wire.MinionID, visit func(wire.MinionID, store.Facts) error) error {
	const few = 100
	if len(ids) <= few {
		return withoutFacts(ids, func(id wire.MinionID, _ store.Facts) error {
			facts, err := i.Store.Facts(ctx, id)
			if err != nil {
				return err
			}
			return visit(id, facts)
		})
	}
	err := i.Store.EachFacts(ctx, func(id wire.MinionID, facts store.Facts) error {
		at, isWanted := slices.BinarySearch(ids, id)
		unknown := ids[:at]
		ids = ids[at:]
		if isWanted {
			ids = ids[1:]
		}
		if err := withoutFacts(unknown, visit); err != nil || !isWanted {
			return err
		}
		return visit(id, facts)
	})
	if err != nil {
		return err
	}
	return withoutFacts(ids, visit)
}
