package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// ReadLine returns the next line of input with its ending, or "" if the input has ended. It fails as soon as ctx ends.
func (in Invocation) ReadLine(ctx context.Context) (string, error) {
	lines := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in.Stdin).ReadString('\n')
		lines <- line
	}()
	select {
	case line := <-lines:
		return line, ctx.Err()
	case <-ctx.Done():
		return "", ctx.Err()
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
