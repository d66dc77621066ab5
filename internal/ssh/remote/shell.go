package remote

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/ssh/link"
)

// mark begins the lines that are the shell's word to us, and not a banner or a command's output.
const mark = "@brine "

// loop runs each line that it reads as a script. It is all that the login shell sees, and
// has nothing that csh or fish would read differently: no newline, backslash or "!".
const loop = `/bin/sh -c 'if [ -t 0 ]; then stty raw -echo -iexten; fi; echo; echo ` + mark + `ready $(uname -sm); ` +
	`while IFS= read -r line; do eval "$(printf %b "$line")"; done'`

const keptOutput = 64 << 10

// Shell is /bin/sh on a machine, over one connection. It belongs to one goroutine.
type Shell struct {
	// System and Machine are what uname says, such as Linux and x86_64.
	System, Machine string

	input  io.WriteCloser
	lines  *bufio.Scanner
	output *tail // since the last script began
	stderr *tail
	stop   context.CancelFunc
	wait   func()
}

// Open logs in. The connection ends with ctx, or [Shell.Close].
func (l Login) Open(ctx context.Context) (*Shell, error) {
	return whileBusy(ctx, func() (*Shell, error) { return l.open(ctx) })
}

func (l Login) open(ctx context.Context) (*Shell, error) {
	ctx, stop := context.WithCancel(ctx)
	s := &Shell{output: &tail{limit: keptOutput}, stderr: &tail{limit: keptOutput}, stop: stop}
	if err := s.start(ctx, l); err != nil {
		stop()
		return nil, err
	}
	isInTime := func() bool { return true }
	if l.Ask == nil && l.Timeout > 0 { // a login script may wait for input
		isInTime = time.AfterFunc(2*l.Timeout, stop).Stop
	}
	_, platform, ok := s.await()
	if !isInTime() {
		return nil, fmt.Errorf("The login timed out: it gave no shell within %s. %s", 2*l.Timeout, s.Close())
	} else if !ok {
		said := s.Close()
		return nil, cmp.Or(loginFailure(s.stderr.String()), fmt.Errorf("%w. %s", ErrNoShell, said))
	}
	s.System, s.Machine, _ = strings.Cut(platform, " ")
	return s, nil
}

func (s *Shell) start(ctx context.Context, l Login) error {
	ssh, err := l.newProcess(ctx, loop)
	if err != nil {
		return err
	}
	input, inputErr := ssh.StdinPipe()
	output, outputErr := ssh.StdoutPipe()
	ssh.Stderr = s.stderr
	if err = errors.Join(inputErr, outputErr); err == nil {
		err = ssh.Start()
	}
	if err != nil {
		ssh.answerer.close()
		return err
	}
	context.AfterFunc(ctx, func() { _ = output.Close() }) // a ControlPersist master may hold the other end
	s.input, s.lines = input, link.NewScanner(output)
	s.wait = sync.OnceFunc(func() {
		_ = ssh.Wait() // what it printed says more
		fmt.Fprint(s.stderr, ssh.finish())
	})
	return nil
}

// Close lets the shell end, and returns what it and ssh last printed. It may be called again.
func (s *Shell) Close() string {
	const grace = 10 * time.Second // to clean up
	defer s.stop()
	defer time.AfterFunc(grace, s.stop).Stop()
	_ = s.send("exit") // a terminal passes on no end of input
	_ = s.input.Close()
	s.wait()
	if err := s.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		fmt.Fprintln(s.stderr, "A message was over the limit of 256 MiB.")
	}
	return strings.TrimSpace(strings.ReplaceAll(s.output.String()+s.stderr.String(), "\r", ""))
}

// Stderr returns all that went to standard error. The shell must be closed.
func (s *Shell) Stderr() string { return s.stderr.String() }

func (s *Shell) send(script string) error {
	_, err := io.WriteString(s.input, strings.NewReplacer(`\`, `\\`, "\n", `\n`).Replace(script)+"\n")
	return err
}

// begin starts a script. If the connection is gone, the next read shows that.
func (s *Shell) begin(script string) {
	s.output.text.Reset()
	_ = s.send(script)
}

// await reads up to the next marked line, and returns its first word and the rest.
func (s *Shell) await() (word, rest string, ok bool) {
	for s.lines.Scan() {
		if text, isMarked := strings.CutPrefix(s.lines.Text(), mark); isMarked {
			word, rest, _ = strings.Cut(text, " ")
			return word, rest, true
		}
		fmt.Fprintln(s.output, s.lines.Text())
	}
	return "", "", false
}

const reportStatus = "\nprintf '\\n" + mark + "done %s\\n' $?"

// Run runs a script, which reads no input. Its variables and functions stay for the next.
func (s *Shell) Run(script string) (Output, error) {
	s.begin("{ " + script + "\n} </dev/null" + reportStatus)
	_, text, ok := s.await()
	status, err := strconv.Atoi(text)
	if !ok || err != nil {
		return Output{}, errors.New("The connection ended early. " + s.Close())
	}
	return Output{Stdout: strings.TrimSuffix(s.output.String(), "\n"), Status: status}, nil
}

// Check is [Shell.Run] for a script that must succeed. The error is what it printed.
func (s *Shell) Check(script string) (string, error) {
	output, err := s.Run("{ " + script + "\n} 2>&1")
	text := strings.TrimSpace(output.Stdout)
	if err == nil && output.Status != 0 {
		err = errors.New(cmp.Or(text, fmt.Sprint("a command exited with ", output.Status)))
	}
	return text, err
}

// Feed runs a script with data as its input. If the script fails the shell ends, since data may be left unread.
func (s *Shell) Feed(script string, data []byte) error {
	s.begin(fmt.Sprintf("echo %sinput; head -c %d | { %s\n} 2>&1 || exit%s", mark, len(data), script, reportStatus))
	if _, _, ok := s.await(); ok { // by then, no shell can read ahead into the data
		_, _ = s.input.Write(data)
	}
	if _, _, ok := s.await(); !ok {
		return errors.New(cmp.Or(s.Close(), "the connection ended early"))
	}
	return nil
}

// Become goes on in a shell of another user, through sudo. Variables and functions are left behind.
func (s *Shell) Become(user string, password module.Secret) error {
	s.begin(shell.Join("sudo", "-S", "-H", "-p", "\n"+mark+"password\n", "-u", user, "--") + " " + loop + " 2>&1; exit")
	word, _, _ := s.await()
	if word == "password" && password != "" {
		_, _ = io.WriteString(s.input, string(password)+"\n")
		word, _, _ = s.await()
	}
	if word == "ready" {
		return nil
	}
	if word != "password" {
		return errors.New("sudo failed. " + s.Close())
	}
	s.stop() // or sudo would take the next line for a password
	s.Close()
	if password == "" {
		return errors.New("sudo: a password is required")
	}
	return errors.New("sudo refused the password")
}

// Converse runs a program as the shell's last, and calls handle with each of its messages until
// that returns false or the program ends. handle may keep the sender.
func (s *Shell) Converse(command string, handle func(link.Message, *link.Sender) (more bool)) {
	sender := &link.Sender{Output: s.input}
	for s.begin(command + "; exit"); s.lines.Scan(); {
		if message, ok := link.Parse(s.lines.Bytes()); !ok {
			fmt.Fprintln(s.output, s.lines.Text())
		} else if !handle(message, sender) {
			return
		}
	}
}
