package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// ReadAnswer reads the answer to a question that -y would spare, in lower case. To get
// none is an error, or a script that lacks -y would think that it had succeeded.
func (in Invocation) ReadAnswer(ctx context.Context) (string, error) {
	lines := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in.Stdin).ReadString('\n')
		lines <- line
	}()
	select {
	case line := <-lines:
		if line == "" {
			return "", errors.New("There was no answer, so nothing was done. -y asks no questions.")
		}
		return strings.ToLower(strings.TrimSpace(line)), nil
	case <-ctx.Done():
		return "", errors.New("Interrupted, and nothing was done")
	}
}

// Terminal asks a person questions, one at a time. Whoever else prints holds its lock, so as not to print over one.
type Terminal struct {
	sync.Mutex

	input  *os.File
	output io.Writer
}

// NewTerminal returns the terminal and its way to ask, which is nil unless standard input is one.
func NewTerminal(in Invocation) (t *Terminal, ask func(ctx context.Context, question string, secret bool) (string, error)) {
	t = &Terminal{output: OverStatus(in.Stderr)}
	if file, ok := in.Stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		t.input = file
		return t, t.ask
	}
	return t, nil
}

func (t *Terminal) ask(ctx context.Context, question string, secret bool) (string, error) {
	t.Lock()
	defer t.Unlock()
	descriptor := int(t.input.Fd())
	before, err := term.GetState(descriptor)
	if err != nil || ctx.Err() != nil {
		return "", fmt.Errorf("ask a question: %w", cmp.Or(err, ctx.Err()))
	}
	fmt.Fprint(t.output, question)
	var answer []byte
	read := make(chan error, 1)
	go func() {
		var err error
		if secret {
			answer, err = term.ReadPassword(descriptor)
			fmt.Fprintln(os.Stderr)
		} else {
			answer, err = bufio.NewReader(t.input).ReadBytes('\n') // a terminal gives a line at a time
		}
		read <- err
	}()
	select {
	case err := <-read:
		return strings.TrimRight(string(answer), "\r\n"), err
	case <-ctx.Done():
		_ = term.Restore(descriptor, before) // so that typing shows again
		return "", ctx.Err()
	}
}
