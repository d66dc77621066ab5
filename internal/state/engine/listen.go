package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// notifyListeners ends a run: it calls mod_watch, once, for each state that listens to one that changed.
func (r *run) notifyListeners(ctx context.Context) {
	var listeners []*node
	triggers := map[*node][]*module.Chunk{}
	connect := func(listening, speaking []*node) {
		for _, speaker := range speaking {
			if speaker.report == nil || speaker.report.Changes.Len() == 0 {
				continue
			}
			for _, listener := range listening {
				if triggers[listener] == nil {
					listeners = append(listeners, listener)
				}
				triggers[listener] = append(triggers[listener], speaker.chunk)
			}
		}
	}
	var missing []reference
	find := func(ref reference) []*node {
		found := r.graph.find(ref)
		if len(found) == 0 && !slices.Contains(missing, ref) {
			missing = append(missing, ref)
		}
		return found
	}
	disabled := r.env.Config.Strings("disabled_requisites")
	for _, n := range r.graph.nodes {
		if n.report == nil {
			continue
		}
		for _, ref := range references(n.chunk.Data.Get("listen")) {
			if !slices.Contains(disabled, "listen") {
				connect([]*node{n}, find(ref))
			}
		}
		for _, ref := range references(n.chunk.Data.Get("listen_in")) {
			// As in Salt, a missing listener matters only when there is something to tell it.
			if n.report.Changes.Len() > 0 && !slices.Contains(disabled, "listen_in") {
				connect(find(ref), []*node{n})
			}
		}
	}
	r.halted = false // what has changed still gets its restart
	for _, listener := range listeners {
		if !r.stopped(ctx) {
			r.start(ctx, &node{chunk: listenerChunk(listener.chunk), aggregated: true}, decision{triggers: triggers[listener]})
		}
	}
	r.parallel.Wait()
	for _, ref := range missing {
		r.reportMissingListen(ctx, ref)
	}
}

func listenerChunk(of *module.Chunk) *module.Chunk {
	chunk := *of
	chunk.ID = "listener_" + of.ID
	chunk.Function = "mod_watch"
	chunk.Data = watchData(of.Data, of)
	chunk.Data.Set("__id__", value.Str(chunk.ID))
	return &chunk
}

func (r *run) reportMissingListen(ctx context.Context, ref reference) {
	comment := fmt.Sprintf("Referenced state %s: %s does not exist", ref.module, ref.name)
	if ref.module == "id" { // Salt lets the run succeed
		r.env.Log.WarnContext(ctx, comment)
		return
	}
	chunk := &module.Chunk{
		ID:       "listen_" + ref.name,
		Module:   "Listen_Error",
		Function: "Listen_Error",
		Data:     value.DictOf("name", "listen_"+ref.module),
	}
	failed := refuse(comment)
	failed.outcome.Name = value.Str("listen_" + ref.module + ":" + ref.name)
	r.start(ctx, &node{chunk: chunk}, failed)
}
