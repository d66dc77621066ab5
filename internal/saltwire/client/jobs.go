package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/saltwire"
	"github.com/brine-cm/brine/internal/saltwire/zmtp"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Listen subscribes to the master's jobs, and calls notify for each whose target selects this minion.
// report hears of those that are refused. The number that it returns means nothing to a stock master.
func (c *Conn) Listen(notify func(wire.Notice), report func(error)) (uint64, error) {
	machine, _, _ := net.SplitHostPort(c.address)
	socket, err := c.open(c.ctx, net.JoinHostPort(machine, strconv.Itoa(cmp.Or(c.PublishPort, c.current().publishPort))), "SUB")
	if err != nil {
		return 0, fmt.Errorf("subscribe to the Salt master's jobs: %w", err)
	}
	context.AfterFunc(c.ctx, func() { _ = socket.Close() })
	if err := socket.Send([]byte{1}); err != nil { // to every topic
		return 0, err
	}
	go func() {
		defer c.Close()
		for last := c.lastSerial(); ; {
			frames, err := nextMessage(socket)
			if err != nil && !errors.Is(err, zmtp.ErrTooLarge) {
				return
			}
			if err == nil && len(frames) > 0 {
				err = c.consider(frames[len(frames)-1], &last, notify)
			}
			if err != nil {
				report(fmt.Errorf("A job from the Salt master was refused: %w", err))
			}
		}
	}()
	return 0, nil
}

func nextMessage(socket *zmtp.Conn) ([][]byte, error) {
	const longestSilence = 30 * 24 * time.Hour // TCP's keepalive finds a master that is gone
	if err := socket.Await(longestSilence); err != nil {
		return nil, err
	}
	return socket.Receive(saltwire.MostAfterSignIn)
}

// serial is the number of a job among those that were sealed with one shared key. It only rises.
type serial struct {
	key    string // the key's fingerprint
	number int
}

func (c *Conn) lastSerial() (last serial) {
	text, _ := os.ReadFile(c.SerialFile) // there is none at first
	_, _ = fmt.Sscan(string(text), &last.key, &last.number)
	return last
}

func (c *Conn) consider(frame []byte, last *serial, notify func(wire.Notice)) error {
	load, key, err := c.openJob(frame)
	if err != nil {
		return err
	}
	number, _ := value.AsInt(load.Get("serial"))
	if key.Fingerprint() == last.key && number <= last.number {
		return fmt.Errorf("its serial number %d is not new, so it may be a replay", number)
	}
	*last = serial{key.Fingerprint(), number}
	job := saltwire.ReadJob(load)
	job.User = cmp.Or(load.Text("user"), "UNKNOWN")
	c.mu.Lock()
	self := match.Subject{ID: string(c.ID), Grains: c.facts.Grains.Dict(), Pillar: c.pillar.Dict(), Delimiter: load.Text("delimiter")}
	c.mu.Unlock()
	if isMeant, err := self.Matches(job.TargetType, load.Get("tgt")); !isMeant {
		return err
	}
	if job.ID, err = wire.ParseJobID(load.Text("jid")); err != nil {
		return err
	}
	if job.IsPing() && job.Returners.Names == "" {
		notify(wire.Notice{ID: job.ID, Inline: &job})
		return nil
	}
	err = errors.Join(os.MkdirAll(filepath.Dir(c.SerialFile), 0o700), host.New().WriteText(c.SerialFile, fmt.Sprintln(last.key, last.number), host.Attributes{}))
	if err != nil {
		return err
	}
	c.mu.Lock()
	c.offered[job.ID] = job
	c.mu.Unlock()
	notify(wire.Notice{ID: job.ID})
	return nil
}

// openJob signs in again if the master has changed its shared key, of which it tells nobody.
func (c *Conn) openJob(frame []byte) (*value.Dict, saltwire.Key, error) {
	envelope, err := saltwire.ReadEnvelope(frame)
	if err != nil {
		return nil, "", err
	}
	s := c.current()
	if envelope.Has("sig") || c.RequireSigned {
		if err := saltwire.AlgorithmsOf(envelope).Verify(s.master, envelope.Get("load"), envelope.Get("sig")); err != nil {
			return nil, "", err
		}
	}
	content, err := s.shared.Open("", envelope.Get("load"))
	if errors.Is(err, saltwire.ErrBadSeal) {
		ctx, cancel := context.WithTimeout(c.ctx, zmtp.Patience)
		defer cancel()
		if s, err = c.signIn(ctx, s); err != nil {
			c.Close()
			return nil, "", err
		}
		content, err = s.shared.Open("", envelope.Get("load"))
	}
	load, _ := content.(*value.Dict)
	return load, s.shared, err
}

func (c *Conn) claim(_ context.Context, id wire.JobID) (response wire.ClaimResponse, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if job, ok := c.offered[id]; ok {
		response.Job = &job
		delete(c.offered, id)
	}
	return response, nil
}

func (c *Conn) deliver(ctx context.Context, delivery wire.Delivery) (wire.Empty, error) {
	load := delivery.Return.Describe(delivery.Job, c.ID)
	if delivery.Job.User == "" { // the minion began it, so the master is to give it an id
		load.Update(value.DictOf("jid", "req", "arg", load.Get("fun_args"), "tgt", c.ID, "tgt_type", "glob"))
	}
	_, err := c.ask(ctx, "_return", pairs(load)...)
	return wire.Empty{}, err
}

func pairs(d *value.Dict) (fields []any) {
	for key, item := range d.Named() {
		fields = append(fields, key, item)
	}
	return fields
}
