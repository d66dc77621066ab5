package uplink

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Upstream is the [module.Upstream] of one job, served by a master. It asks about
// a file once, so the job sees one version of it, and the next job any change.
type Upstream struct {
	master  bus.Requester
	objects string // the folder of cached files

	mu    sync.Mutex
	files map[wire.Path]wire.FileEntry
	whole map[wire.Path]bool // the folders of which files has every file
}

// NewUpstream returns the upstream of a new job.
func NewUpstream(master bus.Requester, cfg *config.Config) *Upstream {
	return &Upstream{master: master, objects: objectFolder(cfg), files: map[wire.Path]wire.FileEntry{}, whole: map[wire.Path]bool{}}
}

// MasterOf returns the master that serves env, or nil if it has none.
func MasterOf(env *module.Env) bus.Requester {
	if upstream, ok := env.Upstream.(*Upstream); ok {
		return upstream.master
	}
	return nil
}

// Pillar implements [module.Upstream].
func (u *Upstream) Pillar(ctx context.Context, request module.PillarRequest) (*value.Dict, error) {
	if request.External.Len() > 0 {
		return nil, errors.New("a minion cannot give its master a source of pillar")
	}
	return DecodePillar(bus.Call(ctx, u.master, wire.Pillar, EncodePillarRequest(request)))
}

// Tops asks for what master_tops gives this minion.
func (u *Upstream) Tops(ctx context.Context, grains *value.Dict) (*value.Dict, error) {
	found, err := bus.Call(ctx, u.master, wire.Tops, wire.Pack(grains.Copy()))
	return found.Dict(), err
}

// EncodePillarRequest packs a request.
func EncodePillarRequest(request module.PillarRequest) wire.PillarRequest {
	packed := wire.PillarRequest{Grains: wire.Pack(request.Grains.Copy()), Saltenv: request.Saltenv, Pillarenv: request.Pillarenv}
	if request.Override != nil {
		packed.Override = wire.Pack(request.Override)
	}
	return packed
}

// DecodePillar unpacks an answer. A pillar that comes with an error is only for showing.
func DecodePillar(response wire.PillarResponse, err error) (*value.Dict, error) {
	if err != nil {
		return nil, err
	}
	response.Secrets.Note()
	data, err := response.Pillar.Unpack()
	failures := []error{err}
	for _, text := range response.Errors {
		failures = append(failures, errors.New(text))
	}
	pillar, _ := data.(*value.Dict)
	return pillar.Copy(), errors.Join(failures...)
}

// FireEvent implements [module.Upstream].
func (u *Upstream) FireEvent(ctx context.Context, tag string, data *value.Dict) error {
	_, err := bus.Call(ctx, u.master, wire.Fire, wire.Event{Tag: secret.Mask(tag), Data: wire.Pack(secret.MaskDict(data))})
	return err
}

// WithMasterSettings returns cfg with those settings that are the master's to choose, such as state_top.
func WithMasterSettings(cfg *config.Config, settings wire.Data) *config.Config {
	chosen := settings.Dict().Copy()
	for _, key := range []string{"failhard", "state_events", "state_aggregate"} { // either side may turn these on
		if cfg.Bool(key) {
			chosen.Delete(key)
		}
	}
	return cfg.With(chosen)
}

// EncodePillar packs the result of a compilation, and says which of its values are secret.
func EncodePillar(request module.PillarRequest, pillar *value.Dict, err error) wire.PillarResponse {
	response := wire.PillarResponse{Pillar: wire.Pack(pillar.Copy())}
	// Nothing is said of what the minion sent itself, or it could try out guesses.
	sent := secret.Within(value.Tuple{request.Grains.Copy(), request.Override.Copy()})
	response.Secrets = response.Secrets.With(slices.DeleteFunc(secret.Within(pillar.Copy()), func(text string) bool { return slices.Contains(sent, text) })...)
	if err != nil {
		for _, message := range diag.Messages(err) {
			response.Errors = append(response.Errors, secret.Mask(message))
		}
	}
	return response
}
