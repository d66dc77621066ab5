package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func (e *examination) hasMaster() bool { return e.role == Minion && uplink.HasMaster(e.cfg) }

func (e *examination) checkLink(ctx context.Context) {
	if e.role == Master {
		e.checkFleet(ctx)
	}
	if !e.hasMaster() {
		return
	}
	masters := uplink.New(e.cfg, nil).Masters()
	if len(masters) == 0 {
		e.report(Failed, "The setting 'master' names no master.", e.correct("master"))
	}
	for _, address := range masters {
		e.checkMaster(ctx, address)
	}
	if conn, err := (&net.Dialer{}).DialContext(ctx, "unix", control.SocketPath(e.cfg)); errors.Is(err, fs.ErrPermission) {
		e.report(Skipped, "This user may not ask whether the minion runs.", "")
	} else if err != nil {
		e.report(Warning, "Brine's minion is not running, so it takes no jobs.", e.start())
	} else {
		_ = conn.Close() // nothing was sent
		e.checkSettingsAreInUse()
	}
}

func (e *examination) start() string {
	return fmt.Sprintf("Start it: `systemctl enable --now salt-%s`, or `salt-%[1]s -d`. If it stops, see %s.", e.role, e.cfg.Text("log_file"))
}

func (e *examination) checkMaster(ctx context.Context, address string) {
	ctx, cancel := context.WithTimeout(ctx, e.patience)
	defer cancel()
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
	if _, isLookup := errors.AsType[*net.DNSError](err); isLookup {
		e.report(Failed, fmt.Sprintf("The master %s has no address: %v.", address, err), "Set 'master' to its name or address. To run without one, set 'file_client: local'.")
		return
	} else if err != nil {
		mend := "Start salt-master there, and open that port in any firewall between."
		if strings.HasSuffix(address, ":4505") {
			mend = "4505 is usually a master's publish_port. Name its ret_port, 4506, or no port."
		}
		e.report(Failed, fmt.Sprintf("The master %s cannot be reached: %v.", address, err), mend)
		return
	}
	_ = conn.Close() // nothing was sent
	if e.hasFailed(Keys) || !exists(e.keyPath(".pem")) || !exists(e.masterKeyPath()) {
		e.report(Skipped, fmt.Sprintf("The port of %s is open. To sign in, the minion needs its key and the master's.", address), "")
		return
	}
	e.signIn(ctx, address)
}

func (e *examination) signIn(ctx context.Context, address string) {
	link := uplink.New(e.cfg.With(value.DictOf("master", address)), value.NewDict())
	defer link.Close()
	conn, err := link.Connect(ctx)
	switch {
	case errors.Is(err, bus.ErrNotAccepted):
		e.report(Failed, fmt.Sprintf("The master %s has not accepted the key of '%s'.", address, e.cfg.ID()),
			"There, see `salt-key -F`, compare the fingerprint, and run: "+shell.Join("salt-key", "-a", e.cfg.ID())+
				"\nIf the key is among the denied, another machine has this id, as when this one is its clone.")
	case errors.Is(err, keys.ErrWrongMaster):
		e.report(Failed, err.Error(), "Compare with `salt-key -f master.pub` on the master. If that differs, another machine answers at its address.")
	case err != nil:
		e.report(Failed, fmt.Sprintf("Signing in to %s failed: %v.", address, err), "Check that this is the master's ret_port, and read the master's log.")
	default:
		e.report(OK, fmt.Sprintf("The master %s accepts '%s'.", address, e.cfg.ID()), "")
		asked := time.Now()
		if theirs, err := bus.Call(ctx, conn, wire.Clock, wire.Empty{}); err == nil { // Salt's master does not tell
			e.masterLeads[address] = theirs.Sub(asked.Add(time.Since(asked) / 2))
		}
	}
}

// checkFleet asks the master on this machine which minions are connected.
func (e *examination) checkFleet(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, e.patience)
	defer cancel()
	job := wire.NewJob(wire.NewCall("test.ping", module.Positional()))
	job.Target, job.TargetType = wire.Pack(value.Str("*")), "glob"
	fleet, err := control.ClientOf(e.cfg).Resolve(ctx, control.Request{Job: job})
	if err == nil {
		e.checkSettingsAreInUse()
	}
	switch {
	case errors.Is(err, control.ErrDenied):
		e.report(Skipped, "The master runs, but does not tell this user about its minions.", "")
	case errors.Is(err, fs.ErrPermission):
		e.report(Skipped, "This user may not ask whether the master runs.", "")
	case err != nil:
		e.report(Failed, fmt.Sprintf("Brine's master does not answer: %v.", err), e.start())
	case len(fleet.Minions) == 0:
		e.report(OK, "The master runs, and has accepted no minion yet.", "")
	case len(fleet.Down) > 0:
		e.report(Warning, fmt.Sprintf("%d of %d minions are not connected: %s.", len(fleet.Down), len(fleet.Minions), someOf(fleet.Down)),
			"Run `brine-agent doctor` on them. For a machine that is gone, run `salt-key -d ID`.")
	default:
		e.report(OK, fmt.Sprintf("The master runs, and every minion is connected (%d).", len(fleet.Minions)), "")
	}
}

// checkSettingsAreInUse finds a file that was changed after the daemon, which writes its pidfile as it starts, had read it.
func (e *examination) checkSettingsAreInUse() {
	started, err := os.Stat(e.cfg.Text("pidfile"))
	if err != nil {
		return
	}
	included, _ := filepath.Glob(filepath.Join(e.cfg.Dir(), e.cfg.Text("default_include"))) // a malformed pattern matches nothing
	for _, path := range append(included, e.cfg.Text("conf_file")) {
		if name := filepath.Base(path); name == "_schedule.conf" || name == "beacons.conf" { // the minion saves these as it runs
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.ModTime().After(started.ModTime()) {
			e.report(Warning, fmt.Sprintf("%s was changed after the %s started.", path, e.role), fmt.Sprintf("Restart the %s, which reads its settings only then.", e.role))
			return
		}
	}
}

// someOf names the first few minions.
func someOf(ids []wire.MinionID) string {
	const most = 5
	var names []string
	for _, id := range ids[:min(most, len(ids))] {
		names = append(names, string(id))
	}
	if len(ids) > most {
		names = append(names, fmt.Sprintf("and %d more", len(ids)-most))
	}
	return strings.Join(names, ", ")
}
