// Package vmware is the driver for vSphere.
package vmware

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/session"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/brine-cm/brine/internal/backoff"
	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/tlsclient"
	"github.com/brine-cm/brine/internal/value"
)

// Kind returns the driver.
func Kind() driver.Kind { return driver.Kind{Open: open, Credentials: []string{"user", "password"}} }

type account struct {
	Host           string        `arg:"url,required"`
	User           string        `arg:"user,required"`
	Password       module.Secret `arg:"password,required"`
	Protocol       string        `arg:"protocol" default:"https"`
	Port           int           `arg:"port" default:"443"`
	Verify         module.Switch `arg:"verify_ssl" default:"true"`
	CABundle       string        `arg:"ca_bundle"`
	RequestTimeout float64       `arg:"request_timeout" default:"120"`
	TaskTimeout    float64       `arg:"task_timeout" default:"7200"`
	Other          *value.Dict   `arg:"**kwargs"`
}

// vcenter is a session.
type vcenter struct {
	client      *vim25.Client
	log         *slog.Logger
	taskTimeout float64
}

func open(ctx context.Context, provider driver.Provider) (driver.Driver, error) {
	a, err := module.BindAs[account]("the provider", provider.Settings)
	if err != nil {
		return nil, err
	}
	security, err := tlsclient.Config(tlsclient.Options{CABundle: a.CABundle, SkipVerify: !bool(a.Verify)})
	if err != nil {
		return nil, err
	}
	address := net.JoinHostPort(strings.Trim(a.Host, "[]"), strconv.Itoa(a.Port))
	connection := soap.NewClient(&url.URL{Scheme: a.Protocol, Host: address, Path: vim25.Path}, false)
	connection.Transport = throttled{&http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: security}}
	connection.Timeout = module.Seconds(a.RequestTimeout)
	client, err := vim25.NewClient(ctx, connection)
	if err == nil {
		err = session.NewManager(client).Login(ctx, url.UserPassword(a.User, string(a.Password)))
	}
	if late, ok := errors.AsType[net.Error](err); ok && late.Timeout() {
		return nil, fmt.Errorf("vCenter at %s timed out (request_timeout is %v seconds)", address, a.RequestTimeout)
	} else if err != nil {
		return nil, fmt.Errorf("log in to vCenter at %s as %s: %w", address, a.User, err)
	}
	return &vcenter{client, provider.Log, a.TaskTimeout}, nil
}

// Close logs out, since vCenter allows only so many sessions.
func (v *vcenter) Close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = session.NewManager(v.client).Logout(ctx) // the session also ends by itself
}

// throttled repeats a request that vCenter turned away unread because it is busy.
type throttled struct{ http.RoundTripper }

func (t throttled) RoundTrip(request *http.Request) (*http.Response, error) {
	const attempts = 6
	pause := backoff.Pause{Shortest: 200 * time.Millisecond, Longest: 5 * time.Second}
	body, err := readBody(request)
	for made := 1; err == nil; made++ {
		var response *http.Response
		if response, err = t.RoundTripper.RoundTrip(withBody(request, body)); err != nil {
			break
		}
		isBusy := response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusServiceUnavailable
		if !isBusy || made == attempts {
			return response, nil
		}
		err = errors.Join(response.Body.Close(), pause.Wait(request.Context()))
	}
	return nil, err
}

func readBody(request *http.Request) ([]byte, error) {
	if request.Body == nil {
		return nil, nil
	}
	defer request.Body.Close()
	return io.ReadAll(request.Body)
}

func withBody(request *http.Request, body []byte) *http.Request {
	again := request.Clone(request.Context())
	again.Body = io.NopCloser(bytes.NewReader(body))
	again.ContentLength = int64(len(body))
	return again
}

// finish waits for a task that a method has just returned. It polls, so that no request outlasts request_timeout.
func (v *vcenter) finish(ctx context.Context, task *object.Task, err error) (result types.AnyType, _ error) {
	if lost, isLost := errors.AsType[net.Error](err); isLost && lost.Timeout() {
		return nil, driver.Unsure(errors.New("vCenter timed out (see request_timeout)"))
	} else if isLost {
		return nil, driver.Unsure(err)
	} else if err != nil {
		return nil, err
	}
	var state mo.Task
	err = driver.Await(ctx, "the task "+task.Reference().Value, "task_timeout", v.taskTimeout, func() (bool, error) {
		err := task.Properties(ctx, task.Reference(), []string{"info"}, &state)
		return state.Info.State == types.TaskInfoStateSuccess || state.Info.State == types.TaskInfoStateError, err
	})
	if err != nil {
		return nil, driver.Unsure(err)
	} else if failure := state.Info.Error; failure != nil {
		return nil, errors.New(cmp.Or(failure.LocalizedMessage, typeName(failure.Fault)))
	}
	return state.Info.Result, nil
}

// perform starts a task and waits for it.
func (v *vcenter) perform(ctx context.Context, start func(context.Context) (*object.Task, error)) error {
	task, err := start(ctx)
	_, err = v.finish(ctx, task, err)
	return err
}

func typeName(x any) string { return strings.TrimPrefix(fmt.Sprintf("%T", x), "*types.") }
