package api

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// overview is what a socket with format_events is sent in place of events: the recent jobs, and the minions.
type overview struct {
	mu                      sync.Mutex
	jobs, minions           *value.Dict // by id
	jobsDiffer, fleetDiffer bool        // from what was last sent
}

func newOverview() *overview { return &overview{jobs: value.NewDict(), minions: value.NewDict()} }

func (o *overview) hear(event wire.Event) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch parts, data := strings.SplitN(event.Tag, "/", 5), event.Data.Dict(); {
	case len(parts) == 4 && parts[1] == "job" && parts[3] == "new":
		o.addJob(parts[2], data)
	case len(parts) == 5 && parts[1] == "job" && parts[3] == "ret":
		o.addReturn(parts[2], parts[4], data)
	case event.Tag == "salt/key":
		o.fleetDiffer = true
		if data.Text("act") == "delete" {
			o.minions.Delete(data.Text("id"))
		} else if data.Text("act") == "accept" {
			o.minions.Child(data.Text("id"))
		}
	case event.Tag == "salt/presence/present":
		present := value.NewDict()
		for _, id := range value.Strings(data.Get("present")) {
			present.Set(id, o.minions.Dict(id).Copy())
		}
		o.minions, o.fleetDiffer = present, o.fleetDiffer || !value.Equal(present, o.minions)
	}
	return nil
}

// job makes room for a new one by forgetting the oldest, since each message has them all.
func (o *overview) job(id string) *value.Dict {
	const mostJobs = 100
	if !o.jobs.Has(id) && o.jobs.Len() >= mostJobs {
		o.jobs.Delete(value.Text(o.jobs.Keys()[0]))
	}
	o.jobsDiffer = true
	return o.jobs.Child(id)
}

func (o *overview) addJob(id string, data *value.Dict) {
	job := o.job(id)
	job.Update(value.DictOf("jid", id, "start_time", data.Text("_stamp"), "minions", value.NewDict(), "state", "running"))
	for _, key := range []string{"fun", "tgt", "tgt_type"} {
		job.Set(key, value.OrNone(data.Get(key)))
	}
	for _, minion := range value.Strings(data.Get("minions")) {
		job.Child("minions").Set(minion, value.DictOf("success", false))
	}
}

func (o *overview) addReturn(id, minion string, data *value.Dict) {
	job := o.job(id)
	for _, key := range []string{"return", "retcode", "success"} {
		job.Child("minions").Child(minion).Set(key, value.OrNone(data.Get(key)))
	}
	if data.Text("fun") == "grains.items" {
		o.minions.Child(minion).Set("grains", value.OrNone(data.Get("return")))
		o.fleetDiffer = true
	}
}

// news returns a message for each part that has changed.
func (o *overview) news() (messages []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.jobsDiffer {
		for id := range o.jobs.Named() {
			if job := o.jobs.Dict(id); !slices.ContainsFunc(job.Dict("minions").Values(), isAwaited) {
				job.Set("state", value.Str("complete"))
			}
		}
		messages = append(messages, asJSON(value.DictOf("jobs", o.jobs)))
	}
	if o.fleetDiffer {
		list := value.NewList()
		for id := range o.minions.Named() {
			entry := o.minions.Dict(id).Copy()
			entry.Set("id", value.Str(id))
			list.Append(entry)
		}
		messages = append(messages, asJSON(value.DictOf("minions", list)))
	}
	o.jobsDiffer, o.fleetDiffer = false, false
	return messages
}

func isAwaited(minion value.Value) bool {
	outcome, _ := minion.(*value.Dict)
	return !outcome.Has("return")
}

// tell sends the news until ctx ends. It gathers them for a moment, or a job would cost the square of its minions.
func (o *overview) tell(ctx context.Context, send func(string) error) {
	for module.Sleep(ctx, 200*time.Millisecond) == nil {
		for _, message := range o.news() {
			if send(message) != nil {
				return
			}
		}
	}
}
