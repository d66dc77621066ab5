package master

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/master/cluster"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/wire"
)

// watchers are the commands that follow jobs. Telling them never waits, and they
// read large returns from the store, so a slow one holds up nothing and takes little memory.
type watchers struct {
	mu    sync.Mutex
	byJob map[wire.JobID][]*watcher

	unmasked sync.Map // the cluster.JobNews of each recent delivery that the store has masked
}

type delivery struct {
	job    wire.JobID
	minion wire.MinionID
}

type watcher struct {
	wake chan struct{}
	news map[wire.MinionID]cluster.JobNews
}

func (ws *watchers) add(job wire.JobID) (w *watcher, remove func()) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if ws.byJob == nil {
		ws.byJob = map[wire.JobID][]*watcher{}
	}
	w = &watcher{make(chan struct{}, 1), map[wire.MinionID]cluster.JobNews{}}
	ws.byJob[job] = append(ws.byJob[job], w)
	return w, func() {
		ws.mu.Lock()
		defer ws.mu.Unlock()
		if ws.byJob[job] = slices.DeleteFunc(ws.byJob[job], func(other *watcher) bool { return other == w }); len(ws.byJob[job]) == 0 {
			delete(ws.byJob, job)
		}
	}
}

// tell passes news to the commands that follow its job, on every master.
func (m *master) tell(news cluster.JobNews) {
	<-m.busIsSet
	m.watchers.tell(news)
	m.cluster.Tell(news)
}

func (ws *watchers) tell(news cluster.JobNews) {
	if key := (delivery{news.Job, news.Minion}); news.Unmasked != nil {
		ws.unmasked.Store(key, news) // the command may not be watching yet
		time.AfterFunc(time.Minute, func() { ws.unmasked.Delete(key) })
		return
	}
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.byJob[news.Job] {
		if earlier, ok := w.news[news.Minion]; !ok || earlier.Progress != nil { // progress must not hide a return
			w.news[news.Minion] = news
		}
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
}

func (ws *watchers) takeNews(w *watcher) map[wire.MinionID]cluster.JobNews {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	news := w.news
	w.news = map[wire.MinionID]cluster.JobNews{}
	return news
}

// following is one command's view of a job.
type following struct {
	*master
	job      wire.JobID
	patience time.Duration
	send     func(control.Update) error
	reported map[wire.MinionID]bool
	awaited  map[wire.MinionID]time.Time // when each was last known to be connected
}

// watch sends each minion's return, or the reason why there is none.
func (m *master) watch(ctx context.Context, user acl.User, request control.Request, send func(control.Update) error) error {
	id := request.Job.ID
	job, err := m.store.Job(ctx, id)
	if err != nil {
		return err
	}
	if job == nil || !user.MaySee(*job) {
		return fmt.Errorf("%w: %s has no job %s", control.ErrDenied, user.Name, id)
	}
	w, remove := m.watchers.add(id)
	defer remove()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	sendOrFail := func(u control.Update) error {
		if err := send(u); err != nil {
			fail(err)
		}
		return context.Cause(ctx)
	}
	f := following{m, id, request.Patience, sendOrFail, map[wire.MinionID]bool{}, map[wire.MinionID]time.Time{}}
	if err := f.survey(ctx); err != nil {
		return err
	}
	return f.follow(ctx, w)
}

// follow rides out a restart of the database: a survey finds what was missed.
func (f following) follow(ctx context.Context, w *watcher) error {
	const longestOutage = 5 * time.Minute
	for surveys, lastGood := time.Tick(time.Second), time.Now(); len(f.awaited) > 0; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-w.wake:
			_ = f.relay(ctx, f.watchers.takeNews(w))
		case <-surveys:
			if err := f.survey(ctx); err == nil {
				lastGood = time.Now()
			} else if time.Since(lastGood) > longestOutage {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

func (f following) relay(ctx context.Context, all map[wire.MinionID]cluster.JobNews) (err error) {
	for minion, news := range all {
		switch _, isAwaited := f.awaited[minion]; {
		case minion == "":
			err = f.survey(ctx)
		case !isAwaited:
		case news.Progress != nil:
			err = f.send(control.Update{Minion: minion, Progress: news.Progress})
		case news.Return != nil:
			err = f.report(minion, *news.Return)
		default:
			err = f.reportIfSettled(ctx, minion)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// survey looks at every minion, and gives up on those that have been away for too long.
func (f following) survey(ctx context.Context) error {
	targets, err := f.store.Targets(ctx, f.job)
	for i := 0; i < len(targets) && err == nil; i++ {
		target := targets[i]
		if f.reported[target.Minion] {
			continue
		}
		isConnected := f.isConnected(target.Minion) || (target.Stage == store.Claimed && f.stock.isWatching(f.job) && f.stock.mayReach(target.Minion))
		if _, known := f.awaited[target.Minion]; !known || isConnected {
			f.awaited[target.Minion] = time.Now()
		}
		deadline := time.UnixMilli(target.Deadline)
		switch {
		case target.IsSettled() && target.Value != nil:
			err = f.report(target.Minion, target.Return)
		case target.IsSettled():
			err = f.reportIfSettled(ctx, target.Minion)
		case isConnected:
		case target.Stage == store.Offered && time.Until(deadline) > f.patience:
			reason := cmp.Or(target.Missing, wire.NotConnected) + "; the job is queued until " + deadline.UTC().Format(time.RFC3339)
			err = f.report(target.Minion, wire.Return{Missing: reason})
		case target.Stage == store.Claimed && time.Since(f.awaited[target.Minion]) > f.patience:
			err = f.report(target.Minion, wire.Return{Missing: "Still running when its link was lost; for its return, run: salt-run jobs.lookup_jid " + string(f.job)})
		}
	}
	return err
}

func (f following) reportIfSettled(ctx context.Context, minion wire.MinionID) error {
	target, err := f.store.Target(ctx, f.job, minion)
	if err != nil || !target.IsSettled() {
		return err
	}
	return f.report(minion, target.Return)
}

func (f following) report(minion wire.MinionID, result wire.Return) error {
	if whole, ok := f.watchers.unmasked.Load(delivery{f.job, minion}); ok && result.Missing == "" {
		news, _ := whole.(cluster.JobNews)
		result.Value, result.Secrets = news.Unmasked, news.Secrets
	}
	f.reported[minion] = true
	delete(f.awaited, minion)
	return f.send(control.Update{Minion: minion, Return: &result})
}
