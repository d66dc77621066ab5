// Package driver is the contract between salt-cloud and the places where machines run.
// The suite in test/cloud holds every driver to it.
package driver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Driver is a session with one provider. It is safe for concurrent use.
type Driver interface {
	// List returns every machine. Details are there only if asked for.
	List(ctx context.Context, withDetails bool) ([]Machine, error)
	// Plan checks an order against the provider, and changes nothing.
	Plan(ctx context.Context, order Order) (Blueprint, error)
	// Destroy removes a machine, and returns what Salt does for that.
	Destroy(ctx context.Context, machine Machine) (value.Value, error)
	// Actions are what can be done to a machine, and Functions what else can be asked, by Salt's names.
	Actions() map[string]Action
	Functions() map[string]Function
	Close(ctx context.Context)
}

// Kind is a driver before it has connected.
type Kind struct {
	Open func(ctx context.Context, provider Provider) (Driver, error)
	// Credentials are the keys of a provider that are for its API, and that its machines must not inherit.
	Credentials []string
}

// Provider is an account or a site.
type Provider struct {
	Alias    string
	Settings *value.Dict
	Profiles map[string]*value.Dict // those that use it
	Master   *config.Config         // the settings of the master on this machine
	Log      *slog.Logger
}

// Machine is one that a provider has.
type Machine struct {
	Name string
	ID   string // unlike the name, the provider keeps it unique
	// IsGone is set for one that was destroyed and is still listed. IsTemplate is set for one that is there to be copied.
	IsGone, IsTemplate bool
	// Summary has id, image, size, state, private_ips and public_ips. Details has those and more.
	Summary, Details *value.Dict
}

// Order asks for a machine.
type Order struct {
	Name     string
	Settings *value.Dict // those of the cloud file, the provider, the profile and the caller, merged
	// Announce sends the event salt/cloud/NAME/step.
	Announce func(step, text string, data *value.Dict)
}

// Blueprint is an order that the provider can meet.
type Blueprint struct {
	// Build makes the machine. If it fails after the machine came to exist, it returns that too.
	Build func(ctx context.Context) (Machine, error)
	// Address waits until the machine has an address for ssh. It is nil if the machine will not be running.
	Address func(ctx context.Context, machine Machine) (string, error)
	// Users are the accounts to try, if the order names none.
	Users []string
	// Adopts is set if the machine was there before, so that only its minion is new.
	Adopts bool
}

// Action is something that is done to a machine.
type Action struct {
	Changes bool // so a dry run leaves it out
	Do      func(ctx context.Context, machine Machine, arguments *value.Dict) (value.Value, error)
}

// Function is something that is asked of a provider.
type Function struct {
	Changes bool
	Do      func(ctx context.Context, arguments *value.Dict) (value.Value, error)
}

// Whether an [Action] or a [Function] changes anything.
const (
	Looks   = false
	Changes = true
)

// NewAction declares an action whose arguments are the struct A, with tags as in package module.
func NewAction[A, R any](changes bool, do func(context.Context, Machine, A) (R, error)) Action {
	return Action{changes, func(ctx context.Context, machine Machine, arguments *value.Dict) (value.Value, error) {
		return NewFunction(changes, func(ctx context.Context, bound A) (R, error) { return do(ctx, machine, bound) }).Do(ctx, arguments)
	}}
}

// NewFunction is [NewAction] for a function.
func NewFunction[A, R any](changes bool, do func(context.Context, A) (R, error)) Function {
	return Function{changes, func(ctx context.Context, arguments *value.Dict) (value.Value, error) {
		bound, err := module.BindAs[A]("the call", arguments)
		if err != nil {
			return nil, err
		}
		result, err := do(ctx, bound)
		if err != nil {
			return nil, err
		}
		return value.Of(result), nil
	}}
}

// Constant declares a function whose answer is known.
func Constant(answer value.Value) Function {
	return NewFunction(Looks, func(context.Context, module.NoArgs) (value.Value, error) { return answer, nil })
}

// ErrUnsure is wrapped by the error of a change whose request was sent and got no verdict.
var ErrUnsure = errors.New("the provider may still carry it out")

// Unsure wraps err in [ErrUnsure].
func Unsure(err error) error { return fmt.Errorf("%w; %w", err, ErrUnsure) }

// Await asks until the answer is yes, at first often. setting is the key that gives the limit, in seconds.
func Await(ctx context.Context, what, setting string, seconds float64, isDone func() (bool, error)) error {
	deadline := time.Now().Add(module.Seconds(seconds))
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 3*time.Second) {
		if done, err := isDone(); done || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("timed out waiting for %s (%s is %v seconds)", what, setting, seconds)
		}
		if err := module.Sleep(ctx, min(pause, time.Until(deadline)+time.Millisecond)); err != nil {
			return fmt.Errorf("interrupted while waiting for %s", what)
		}
	}
}
