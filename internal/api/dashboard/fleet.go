package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/drift"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

const pageSize = 100

// standing is what is known of every minion without reading its grains.
type standing struct {
	connected map[wire.MinionID]string
	seen      map[wire.MinionID]time.Time
	latest    map[wire.MinionID]drift.Latest
}

func (v View) standing(ctx context.Context) (standing, error) {
	// Asked as the API itself; the caller leaves out the minions that the user may not see.
	everyone, err := control.ClientOf(v.Config).Resolve(control.WithBearer(ctx, nil), control.NewRequest(v.Config, "glob", value.Str("*")))
	seen, seenErr := v.Store.Seen(ctx)
	latest, latestErr := drift.AllLatest(ctx, v.Store)
	return standing{everyone.Addresses, seen, latest}, errors.Join(err, seenErr, latestErr)
}

// conditions returns which of connected, unseen, failing and drifting hold for a minion.
func (s standing) conditions(id wire.MinionID) (held []string) {
	if s.latest[id].Failed {
		held = append(held, "failing")
	}
	if s.latest[id].HasPending {
		held = append(held, "drifting")
	}
	if _, isConnected := s.connected[id]; isConnected {
		return append(held, "connected")
	}
	return append(held, "unseen")
}

func (v View) describe(minion match.Subject, s standing) *value.Dict {
	id := wire.MinionID(minion.ID)
	about := value.DictOf("id", id, "conditions", s.conditions(id), "seen", instant(s.seen[id]))
	if latest, hasRun := s.latest[id]; hasRun {
		about.Set("highstate", value.DictOf("jid", latest.Job, "time", instant(latest.Job.Time()), "dry", latest.IsDry))
	}
	if v.User.MayCall("grains.items", minion) {
		about.Update(value.DictOf("address", s.connected[id], "os", strings.TrimSpace(minion.Grains.Text("os")+" "+minion.Grains.Text("osrelease"))))
	}
	return about
}

// search returns the minions that the user may ping, of those that an expression selects.
// It cannot be used to guess at grains or pillar that the user may not read.
func (v View) search(ctx context.Context, expression string) (found []wire.MinionID, err error) {
	isGlob := !strings.ContainsAny(expression, " @")
	target := inventory.Target{Kind: "glob", Expression: value.Str("*"), WithFacts: !isGlob || v.User.IsLimitedByTarget()}
	if isGlob {
		target.Expression = value.Str(cmp.Or(expression, "*"))
	}
	err = v.Each(ctx, target, func(minion match.Subject) error {
		if !v.User.MayCall("test.ping", minion) {
			return nil
		}
		if !isGlob {
			switch matches, err := v.readable(minion).Matches("compound", value.Str(expression)); {
			case err != nil:
				return fmt.Errorf("%w: %w", ErrQuery, err)
			case !matches:
				return nil
			}
		}
		found = append(found, wire.MinionID(minion.ID))
		return nil
	})
	return found, err
}

func (v View) readable(minion match.Subject) match.Subject {
	shown := minion
	if !v.User.MayCall("grains.items", minion) {
		shown.Grains = nil
	}
	if !v.User.MayCall("pillar.items", minion) {
		shown.Pillar = nil
	}
	return shown
}

// Fleet counts the minions that an expression selects, by condition, and lists a page of those
// in the condition show, or of all. Those that need attention come first.
func (v View) Fleet(ctx context.Context, expression, show string, page int) (*value.Dict, error) {
	ids, err := v.search(ctx, strings.TrimSpace(expression))
	if err != nil {
		return nil, err
	}
	s, err := v.standing(ctx)
	if err != nil {
		return nil, err
	}
	counts, byUrgency := map[string]int{}, map[string][]wire.MinionID{}
	for _, id := range ids {
		held := s.conditions(id)
		for _, condition := range held {
			counts[condition]++
		}
		if show == "" || slices.Contains(held, show) {
			byUrgency[held[0]] = append(byUrgency[held[0]], id)
		}
	}
	listed := slices.Concat(byUrgency["failing"], byUrgency["drifting"], byUrgency["unseen"], byUrgency["connected"])
	pages := max(1, (len(listed)+pageSize-1)/pageSize)
	rows := value.NewList()
	page = min(max(page, 1), pages)
	for _, id := range listed[(page-1)*pageSize : min(page*pageSize, len(listed))] {
		minion, err := v.Subject(ctx, id)
		if err != nil {
			return nil, err
		}
		rows.Append(v.describe(minion, s))
	}
	return value.DictOf("total", len(ids), "counts", counts, "page", page, "pages", pages, "minions", rows), nil
}

// Minion describes one minion, with its grains and its drift if the user may read those.
func (v View) Minion(ctx context.Context, id wire.MinionID) (*value.Dict, error) {
	only := inventory.Target{Kind: "glob", Expression: value.Str("*"), Only: []wire.MinionID{id}}
	differences, err := drift.Fleet(ctx, v.Inventory, only)
	if err != nil {
		return nil, err
	}
	minion, err := v.Subject(ctx, id)
	if err != nil || len(differences) == 0 || !v.User.MayCall("test.ping", minion) {
		return nil, cmp.Or(err, fmt.Errorf("%w: there is no minion %s that %s may see", control.ErrDenied, id, v.User.Name))
	}
	s, err := v.standing(ctx)
	about := v.describe(minion, s)
	if v.User.MayCall("grains.items", minion) {
		about.Set("grains", value.Of(minion.Grains))
	}
	if v.User.MaySeeAllJobs() {
		states := value.NewList()
		for _, state := range differences[0].States {
			states.Append(value.DictOf("id", state.ID, "function", state.Function, "since", instant(state.Since)))
		}
		about.Set("drift", states)
	}
	return about, err
}
