package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/backoff"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/ssh/remote"
	"github.com/brine-cm/brine/internal/value"
)

// Access is how a profile says to log in.
type Access struct {
	Users        []string      `arg:"ssh_username"`
	Port         int           `arg:"ssh_port"`
	Password     module.Secret `arg:"password"`
	Key          string        `arg:"key_filename"`
	OtherKey     string        `arg:"ssh_keyfile"`
	DriverKey    string        `arg:"private_key"`
	KnownHosts   string        `arg:"known_hosts_file"`
	Options      []string      `arg:"ssh_options"`
	TTY          *bool         `arg:"tty"`
	Sudo         *bool         `arg:"sudo"`
	SudoPassword module.Secret `arg:"sudo_password"`
	Patience     float64       `arg:"ssh_connect_timeout"`
	Refusals     int           `arg:"wait_for_passwd_maxtries" default:"15"`

	Gateway     string   `arg:"ssh_gateway"`
	GatewayPort int      `arg:"ssh_gateway_port"`
	GatewayUser string   `arg:"ssh_gateway_username"`
	GatewayKey  string   `arg:"ssh_gateway_private_key"`
	_           struct{} `arg:"ssh_gateway_password,unsupported"`
	_           struct{} `arg:"ssh_gateway_command,unsupported"`

	Other *value.Dict `arg:"**kwargs"`
}

// ReadAccess reads a machine's settings. A new machine may take a while to let anyone in, and its host key cannot be known.
func ReadAccess(settings *value.Dict, usualUsers []string, isNew bool) (Access, error) {
	a, err := module.BindAs[Access]("the profile", settings)
	if a.Key = cmp.Or(a.Key, a.DriverKey, a.OtherKey); err == nil && a.Key != "" && !strings.HasPrefix(a.Key, "~") {
		_, err = os.Stat(a.Key)
	}
	if len(a.Users) == 0 {
		a.Users = usualUsers
	}
	if len(a.Users) == 0 {
		a.Users = []string{"root"}
	}
	if isNew {
		a.Patience, a.KnownHosts = cmp.Or(a.Patience, 900), cmp.Or(a.KnownHosts, os.DevNull) // its address may have been another's
	} else {
		a.Patience, a.Refusals = cmp.Or(a.Patience, 15), 1
	}
	return a, err
}

func (a Access) login(host, user string) remote.Login {
	const longestAttempt = 30 * time.Second
	login := remote.Login{
		Host: host, Port: a.Port, User: user, Key: a.Key, OnlyKey: true, Password: a.Password, Options: a.Options,
		HostKeys: remote.AcceptNewKeys, KnownHosts: a.KnownHosts, Timeout: max(min(module.Seconds(a.Patience), longestAttempt), time.Second),
		TTY: *cmp.Or(a.TTY, new(a.needsSudo(user))), // sudo may be set to want one
	}
	if a.Gateway == "" {
		return login
	}
	words := []string{"ssh", "-o", "StrictHostKeyChecking=accept-new", "-l", cmp.Or(a.GatewayUser, "root"), "-p", strconv.Itoa(cmp.Or(a.GatewayPort, 22))}
	if a.GatewayKey != "" {
		words = append(words, "-i", a.GatewayKey)
	}
	literal := strings.NewReplacer("%", "%%").Replace
	login.Options = append([]string{"ProxyCommand " + literal(shell.Join(words...)) + " -W '[%h]:%p' -- " + literal(shell.Quote(a.Gateway))}, a.Options...)
	return login
}

func (a Access) needsSudo(user string) bool { return *cmp.Or(a.Sudo, new(user != "root")) }

// Open returns a shell of root's on the machine.
func (a Access) Open(ctx context.Context, host string) (*remote.Shell, error) {
	machine, user, err := a.await(ctx, host)
	if err != nil || !a.needsSudo(user) {
		return machine, err
	}
	return machine, machine.Become("root", cmp.Or(a.SudoPassword, a.Password))
}

// await tries until ssh_connect_timeout. A new machine may also refuse for a while, until its keys are in place.
func (a Access) await(ctx context.Context, host string) (machine *remote.Shell, user string, err error) {
	deadline := time.Now().Add(module.Seconds(a.Patience))
	pause := backoff.Pause{Shortest: 500 * time.Millisecond, Longest: 5 * time.Second}
	for refusals := 0; ; {
		for _, user = range a.Users {
			if machine, err = a.login(host, user).Open(ctx); err == nil {
				return machine, user, nil
			} else if !errors.Is(err, remote.ErrDenied) && !errors.Is(err, remote.ErrNoShell) { // an image may only name its proper account
				break
			}
		}
		if errors.Is(err, remote.ErrDenied) {
			refusals++
		}
		switch {
		case errors.Is(err, remote.ErrHostKey), errors.Is(err, remote.ErrUnusable), refusals >= max(a.Refusals, 1):
			return nil, "", err
		case time.Now().After(deadline):
			return nil, "", fmt.Errorf("timed out waiting for ssh on %s (ssh_connect_timeout is %v seconds): %w", host, a.Patience, err)
		case pause.Wait(ctx) != nil:
			return nil, "", fmt.Errorf("interrupted while waiting for ssh on %s", host)
		}
	}
}
