// Package cloud is salt-cloud: it makes and destroys machines through the drivers, and gives them minions.
// Each machine has an outcome of its own, and any that is not a success fails the whole.
package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/cloud/cloudcall"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/ssh/install"
	"github.com/brine-cm/brine/internal/value"
)

// Cloud carries out requests.
type Cloud struct {
	Config  *Config
	Log     *slog.Logger
	Drivers map[string]driver.Kind
	// Forced are settings that win over every provider's and profile's. It may be nil.
	Forced *value.Dict
	// Confirm, if set, is asked before machines are destroyed, acted on or made from a map.
	Confirm func(what string) error
}

// ErrNoneToDestroy means that every provider answered, and none has any of the machines.
var ErrNoneToDestroy = errors.New("No machines were found to be destroyed")

// operation is one request under way.
type operation struct {
	*Cloud
	cloudcall.Request
	agents func() *install.Agents

	mu       sync.Mutex // guards env and sessions
	env      *module.Env
	sessions map[string]func() (driver.Driver, error)
}

// Perform carries out a request. With an error, nothing was changed; what fails later is among the report's problems.
func (c *Cloud) Perform(ctx context.Context, request cloudcall.Request) (cloudcall.Report, error) {
	o := &operation{Cloud: c, Request: request, sessions: map[string]func() (driver.Driver, error){}}
	o.DryRun = o.DryRun || c.Config.Main.Bool("test")
	o.agents = sync.OnceValue(func() *install.Agents { return install.NewAgents(c.Config.Main) })
	perform := map[cloudcall.Operation]func(context.Context) (*tally, error){
		cloudcall.Create: o.createNamed, cloudcall.RunMap: o.runMap, cloudcall.Destroy: o.destroyNamed, cloudcall.Act: o.act, cloudcall.Call: o.call,
		cloudcall.Query: o.query, cloudcall.List: o.list, cloudcall.Find: o.find, cloudcall.ListProviders: o.listProviders, cloudcall.ListProfiles: o.listProfiles,
	}[request.Operation]
	if perform == nil {
		return cloudcall.Report{}, fmt.Errorf("salt-cloud has no operation '%s'", request.Operation)
	}
	for _, setting := range []string{"filter_events", "update_cachedir", "diff_cache_events", "delete_sshkeys"} {
		if c.Config.Main.Bool(setting) {
			c.Log.WarnContext(ctx, fmt.Sprintf("The setting '%s' has no effect: Brine does not support it", setting))
		}
	}
	var err error
	if o.env, err = node.NewEnv(ctx, c.Config.Main, c.Log, node.Options{SkipGrains: true}); err != nil {
		return cloudcall.Report{}, err
	}
	defer o.close(ctx)
	result, err := perform(ctx)
	if err != nil {
		return cloudcall.Report{}, err
	}
	return result.report(), nil
}

func (o *operation) close(ctx context.Context) {
	for _, open := range o.sessions {
		if session, err := open(); err == nil {
			session.Close(ctx)
		}
	}
	python.Stop(o.env.Job)
}

// resolved returns settings in which each sdb:// URL is replaced by what it names.
func (o *operation) resolved(ctx context.Context, layers ...*value.Dict) (*value.Dict, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	settings := merged(append(layers, o.Forced)...)
	_, err := node.ResolveSDB(ctx, o.env, settings)
	secret.Note(value.Of(secret.Credentials(settings))) // a provider or a command on a machine may repeat them
	return settings, err
}

// site is a provider, in another location than its own if that is not "".
type site struct {
	*provider
	location string
}

// connect opens one session for each site.
func (o *operation) connect(ctx context.Context, s site) (driver.Driver, error) {
	key := s.String() + "@" + s.location
	o.mu.Lock()
	if o.sessions[key] == nil {
		o.sessions[key] = sync.OnceValues(func() (driver.Driver, error) { return o.open(ctx, s) })
	}
	open := o.sessions[key]
	o.mu.Unlock()
	return open()
}

func (o *operation) open(ctx context.Context, s site) (driver.Driver, error) {
	kind, isKnown := o.Drivers[s.driver]
	if !isKnown {
		return nil, fmt.Errorf("Brine does not support the driver '%s'. It has %s.", s.driver, strings.Join(slices.Sorted(maps.Keys(o.Drivers)), ", "))
	}
	place := value.NewDict()
	if s.location != "" {
		place.Set("location", value.Str(s.location))
	}
	settings, err := o.resolved(ctx, o.inherited(kind), s.settings, place)
	if err != nil {
		return nil, err
	}
	return kind.Open(ctx, driver.Provider{
		Alias:    s.alias,
		Settings: settings,
		Profiles: o.Config.profilesOf(s.provider),
		Master:   o.Config.Master,
		Log:      o.Log,
	})
}

// inherited is what a provider takes from the cloud file, where "user" and "id" mean other things.
func (o *operation) inherited(kind driver.Kind) *value.Dict {
	return without(o.Config.defaults, kind.Credentials)
}

func without(settings *value.Dict, keys []string) *value.Dict {
	rest := settings.Copy()
	for _, key := range keys {
		rest.Delete(key)
	}
	return rest
}

// announce sends the event salt/cloud/NAME/step, if a master is there to hear it.
func (o *operation) announce(ctx context.Context, name, step, text string, data *value.Dict) {
	whole := value.DictOf("event", text)
	whole.Update(data)
	shown, _ := cloudcall.Redacted(whole).(*value.Dict)
	o.Log.InfoContext(ctx, name+": "+text)
	err := control.ClientOf(o.Config.Master).Fire(context.WithoutCancel(ctx), "salt/cloud/"+name+"/"+step, shown)
	if err != nil && !errors.Is(err, control.ErrUnreachable) {
		o.Log.WarnContext(ctx, "The master did not take an event: "+err.Error())
	}
}

// confirm asks, unless nobody is to be asked or nothing will change.
func (o *operation) confirm(what string) error {
	if o.Confirm == nil || o.DryRun {
		return nil
	}
	return o.Confirm(what)
}

// forEach calls do for 0 to count-1: in turn or, with the setting parallel, pool_size at a time.
func (o *operation) forEach(count int, do func(i int)) {
	atOnce := 1
	if o.Config.Main.Bool("parallel") {
		atOnce = max(cmp.Or(o.Config.Main.Int("pool_size"), count), 1)
	}
	var work sync.WaitGroup
	slots := make(chan struct{}, atOnce)
	for i := range count {
		slots <- struct{}{}
		work.Go(func() {
			defer func() { <-slots }()
			do(i)
		})
	}
	work.Wait()
}
