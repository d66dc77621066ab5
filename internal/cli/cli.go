// Package cli turns a command line into a command, and holds what commands
// share. Each command is a package below it, so that a binary links only its own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/version"
)

// Exit statuses, which are Salt's.
const (
	ExitOK          = 0
	ExitFailure     = 1
	ExitUsage       = 64
	ExitUnavailable = 69
	ExitNoFunction  = 255
)

// Command is one thing that a binary does.
type Command struct {
	Name     string // after "brine"
	SaltName string // the name of Salt's program that does the same, if any
	Summary  string // "" for a command that only Brine itself runs
	Run      func(context.Context, Invocation) error
}

// Invocation is one use of a command.
type Invocation struct {
	Program        string // as the user typed it, for messages
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	commands []Command    // all of the binary's
	describe func(*Flags) // if set, it gets the flags in place of a reading of them
}

// ExitError ends a command with a status of its own. Err is printed unless it is nil.
type ExitError struct {
	Status int
	Err    error
}

func (e *ExitError) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("exit status %d", e.Status)
	}
	return e.Err.Error()
}

func (e *ExitError) Unwrap() error { return e.Err }

// Exit returns an error that ends a command in silence, or nil for status 0.
func Exit(status int) error {
	if status == ExitOK {
		return nil
	}
	return &ExitError{Status: status}
}

// UsageError returns the error for a command line that makes no sense.
func (in Invocation) UsageError(problem error) error {
	return &ExitError{ExitUsage, fmt.Errorf("%s: error: %w\nSee '%[1]s --help'.", in.Program, problem)}
}

// Main runs the command that the program's name or first argument picks, and exits.
func Main(commands ...Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	in := Invocation{Program: filepath.Base(os.Args[0]), Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(Run(ctx, commands, in))
}

// Run is [Main] without the process. It returns the exit status.
func Run(ctx context.Context, commands []Command, in Invocation) int {
	in.commands = commands
	err := dispatch(ctx, commands, in)
	if err == nil {
		return ExitOK
	}
	exit, ok := errors.AsType[*ExitError](err)
	if !ok {
		exit = &ExitError{ExitFailure, err}
	}
	if exit.Err != nil {
		fmt.Fprintln(in.Stderr, secret.Mask(err.Error()))
	}
	return exit.Status
}

func dispatch(ctx context.Context, commands []Command, in Invocation) (err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("%s met a bug in Brine, please report it: %v", in.Program, problem)
		}
	}()
	if i := slices.IndexFunc(commands, func(c Command) bool { return c.SaltName == in.Program }); i >= 0 {
		return commands[i].Run(ctx, in)
	}
	if slices.Contains(saltNames, in.Program) {
		return &ExitError{ExitUnavailable, fmt.Errorf("Brine %s does not support %s", version.Brine, in.Program)}
	}
	if len(in.Args) == 0 {
		printCommands(in.Stderr, in.Program, commands)
		return Exit(ExitUsage)
	}
	switch name := in.Args[0]; name {
	case "-h", "--help", "help":
		printCommands(in.Stdout, in.Program, commands)
		return nil
	case "--version", "version":
		_, err := fmt.Fprintf(in.Stdout, "%s %s (Salt %s)\n", in.Program, version.Brine, version.Salt)
		return err
	default:
		i := slices.IndexFunc(commands, func(c Command) bool { return c.Name == name })
		if i < 0 {
			return in.UsageError(fmt.Errorf("no such command: %s", name))
		}
		in.Program, in.Args = in.Program+" "+name, in.Args[1:]
		return commands[i].Run(ctx, in)
	}
}

func printCommands(out io.Writer, program string, commands []Command) {
	fmt.Fprintf(out, "Usage: %s COMMAND [ARGUMENT...]\n\nCommands:\n", program)
	for _, c := range commands {
		if c.Summary != "" {
			fmt.Fprintf(out, "  %-11s %s\n", c.Name, c.Summary)
		}
	}
}
