package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
)

// site is a temporary folder with a master's and a minion's settings, and the daemons that run from it.
type site struct {
	bin, dir, address string
	cfg               *config.Config
	daemons           map[string]*exec.Cmd
}

func newSite(bin string) (*site, error) {
	probe, err := (&net.ListenConfig{}).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &site{address: probe.Addr().String(), daemons: map[string]*exec.Cmd{}}
	_, port, _ := net.SplitHostPort(s.address)
	s.bin, _ = filepath.Abs(bin)
	if s.dir, err = os.MkdirTemp("", "fleetload"); errors.Join(err, probe.Close()) != nil {
		return nil, err
	}
	err = errors.Join(
		s.write("master", fmt.Sprintf("{root_dir: %s/m, interface: 127.0.0.1, ret_port: %s, auto_accept: true, pillar_roots: {base: [%[1]s/pillar]}}", s.dir, port)),
		s.write("minion", fmt.Sprintf("{root_dir: %s/n, id: real, master: '%s'}", s.dir, s.address)),
	)
	if err == nil {
		s.cfg, _, err = config.LoadMaster(s.dir, nil)
	}
	return s, err
}

func (s *site) write(name, text string) error {
	path := filepath.Join(s.dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

func (s *site) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(s.bin, name), append([]string{"-c", s.dir}, args...)...)
	command.Stderr = os.Stderr
	return command
}

func (s *site) start(ctx context.Context, name string) error {
	daemon := s.command(ctx, name, "-l", "error")
	err := daemon.Start()
	if err == nil {
		s.daemons[name] = daemon
	}
	return err
}

// kill ends a daemon with no warning.
func (s *site) kill(name string) {
	_, _ = s.daemons[name].Process.Kill(), s.daemons[name].Wait() // both report the kill
	delete(s.daemons, name)
}

func (s *site) close() error {
	for name := range s.daemons {
		s.kill(name)
	}
	return os.RemoveAll(s.dir)
}

func (s *site) master() control.Client { return control.ClientOf(s.cfg) }

// memory returns a figure of a daemon's, such as VmRSS, in MiB.
func (s *site) memory(name, figure string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.daemons[name].Process.Pid)) // only Linux has it
	var kib float64
	if found := regexp.MustCompile(figure + `:\s*(\d+)`).FindSubmatch(status); found != nil {
		kib, _ = strconv.ParseFloat(string(found[1]), 64)
	}
	return kib / 1024
}

// cpuTime returns what a process has used, and what its children have, ended or not. Only Linux tells.
func cpuTime(pid int) (own, children time.Duration) {
	const parent, userTime, endedUserTime = 1, 11, 13 // places after the name; system time follows user time
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path) // it may have ended
		number, _, _ := strings.Cut(string(stat), " ")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		spent := func(place int) time.Duration {
			user, _ := strconv.Atoi(fields[place])
			system, _ := strconv.Atoi(fields[place+1])
			return time.Duration(user+system) * 10 * time.Millisecond
		}
		switch {
		case len(fields) <= endedUserTime+1:
		case number == strconv.Itoa(pid):
			own, children = spent(userTime), children+spent(endedUserTime)
		case fields[parent] == strconv.Itoa(pid):
			children += spent(userTime)
		}
	}
	return own, children
}

// await returns how long it took until isDone.
func await(ctx context.Context, what string, isDone func() bool) (time.Duration, error) {
	began := time.Now()
	for !isDone() {
		if err := module.Sleep(ctx, 100*time.Millisecond); err != nil {
			return 0, fmt.Errorf("wait for %s: %w", what, err)
		}
	}
	return time.Since(began).Round(100 * time.Millisecond), nil
}
