// Package link is how the agent on a target and the controller of salt-ssh talk
// over a connection's standard input and output.
//
// The agent asks and the controller answers, with the methods of package wire.
// Each message is one line of JSON behind a prefix, so that whatever else a login
// prints can be told apart, and a terminal can carry it.
package link

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/wire"
)

// AgentCommand is the argument that makes the agent the far end.
const AgentCommand = "ssh-target"

// The methods that only this link has. A job begins with Start, and ends with [wire.Deliver].
const (
	Start wire.Method[wire.Empty, Order]   = "start"
	Log   wire.Method[LogLine, wire.Empty] = "log"
)

// Order is all that the agent needs to run a job.
type Order struct {
	Version string   `json:"version"` // the controller's
	Job     wire.Job `json:"job"`
	// Settings take the place of a minion's configuration file, and MasterSettings of [wire.Settings].
	Settings       wire.Data `json:"settings"`
	MasterSettings wire.Data `json:"master_settings"`
	PluginSaltenvs []string  `json:"plugin_saltenvs"` // those that have Python plug-ins
	LogLevel       string    `json:"log_level"`
}

// PluginKinds returns the kinds of plug-ins that a target gets, each after those that it may use.
func PluginKinds() []python.Kind {
	return []python.Kind{python.Utils, python.Modules, python.States, python.SDB, python.Grains}
}

// LogLine is a record of the agent's log, which is kept on the controller.
type LogLine struct {
	Level string `json:"level"`
	Text  string `json:"text"`
}

// Message is a request, or the answer that has the same ID.
type Message struct {
	ID     int             `json:"id"`
	Method string          `json:"method,omitempty"`
	Body   json.RawMessage `json:"body,omitempty"`
	Error  string          `json:"error,omitempty"`
}

const prefix = "@brine message "

// NewScanner reads lines as long as a message may be.
func NewScanner(input io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, bus.MaxMessage)
	return lines
}

// Parse reads a line, which may be something other than a message.
func Parse(line []byte) (message Message, ok bool) {
	text, ok := bytes.CutPrefix(line, []byte(prefix))
	return message, ok && json.Unmarshal(text, &message) == nil
}

// Sender writes messages. It is safe for concurrent use.
type Sender struct {
	Output io.Writer

	mu sync.Mutex
}

// Send writes one message.
func (s *Sender) Send(message Message) error {
	var line bytes.Buffer
	line.WriteString(prefix)
	if err := json.NewEncoder(&line).Encode(message); err != nil {
		return err
	}
	if line.Len() >= bus.MaxMessage {
		return fmt.Errorf("the message has %d bytes, and the limit is %d", line.Len(), bus.MaxMessage)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := line.WriteTo(s.Output)
	return err
}

// ErrLost means that the controller is gone.
var ErrLost = errors.New("the connection to salt-ssh was lost")

// Client is the agent's [bus.Requester]. It is safe for concurrent use.
type Client struct {
	sender Sender
	lost   chan struct{}

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan Message
}

// NewClient returns a client that reads answers until input ends, and then calls onLost.
func NewClient(input io.Reader, output io.Writer, onLost func()) *Client {
	c := &Client{sender: Sender{Output: output}, lost: make(chan struct{}), waiting: map[int]chan Message{}}
	go func() {
		defer onLost()
		defer close(c.lost)
		for lines := NewScanner(input); lines.Scan(); {
			if answer, ok := Parse(lines.Bytes()); ok {
				c.hand(answer)
			}
		}
	}()
	return c
}

func (c *Client) hand(answer Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if waiter := c.waiting[answer.ID]; waiter != nil {
		delete(c.waiting, answer.ID)
		waiter <- answer
	}
}

// Request implements [bus.Requester].
func (c *Client) Request(ctx context.Context, method string, body []byte) ([]byte, error) {
	answered := make(chan Message, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = answered
	c.mu.Unlock()
	if err := c.sender.Send(Message{ID: id, Method: method, Body: body}); err != nil {
		return nil, err
	}
	select {
	case answer := <-answered:
		if answer.Error != "" {
			return nil, &bus.RemoteError{Text: answer.Error}
		}
		return answer.Body, nil
	case <-c.lost:
		return nil, ErrLost
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
