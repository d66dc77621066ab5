// Package python runs a tree's own Python, and installed Salt extensions: plug-ins of each [Kind], and the py renderer.
//
// A job that needs any starts one host process, the package in runtime/, in the
// machine's Python. Each side may call the other while it answers a call.
package python

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

//go:embed runtime/*.py runtime/*/*.py runtime/*/*/*.py runtime/*/*/*/*.py
var runtimeFiles embed.FS

// session is a job's dealings with Python.
type session struct {
	process *process // nil until it is needed, and after it has failed
	depth   int      // of the calls under way
	indexes map[Kind]*index
	jinja   []JinjaFunction // nil until they are looked for
}

// Stop ends the job's host, if it has one, and forgets what it has loaded.
func Stop(job *module.Job) {
	s := module.Shared[session](job)
	if s.process != nil {
		_ = s.process.stop() // it reports its own kill
	}
	*s = session{depth: s.depth}
}

// Reload lets plug-ins see the libraries that have been installed since they were loaded.
// It does nothing while Python is in a call.
func Reload(job *module.Job) {
	if s := module.Shared[session](job); s.process != nil && s.depth == 0 {
		Stop(job)
	}
}

// HasRefusals reports whether a plug-in that the job asked for failed or declined to load.
func HasRefusals(job *module.Job) bool {
	for _, kind := range module.Shared[session](job).indexes {
		for _, found := range kind.byName {
			if found.err != nil {
				return true
			}
		}
	}
	return false
}

type process struct {
	command           *exec.Cmd
	requests, answers *os.File
	lines             *bufio.Reader
}

func (p *process) stop() error {
	_, _, _ = p.command.Process.Kill(), p.requests.Close(), p.answers.Close() // it may have ended
	return p.command.Wait()
}

// giveUp stops a process that hangs. It returns the end of a sentence that says where, if the process can still tell.
func (p *process) giveUp() (where string) {
	if p.command.Process.Signal(syscall.SIGUSR1) == nil {
		if verb, arguments, _ := p.exchange(nil, time.Now().Add(time.Second)); verb == "place" && arguments.text(0) != "" {
			where = ", and was at " + arguments.text(0)
		}
	}
	_ = p.stop() // it reports its own kill
	return where
}

func start(ctx context.Context, env *module.Env) (*process, error) {
	name := interpreter(env)
	program := env.Host.Which(name)
	if program == "" {
		return nil, fmt.Errorf("it needs Python 3.8 or later, and %s is not installed; python_executable can name another", name)
	}
	sources := map[string]string{}
	err := fs.WalkDir(runtimeFiles, "runtime", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = runtimeFiles.ReadFile(path)
			sources[strings.TrimPrefix(path, "runtime/")] = string(text)
		}
		return err
	})
	theirRequests, requests, requestsErr := os.Pipe()
	answers, theirAnswers, answersErr := os.Pipe()
	defer theirRequests.Close()
	defer theirAnswers.Close()
	p := &process{exec.CommandContext(context.WithoutCancel(ctx), program, "-B", "-u", "-c", sources["boot.py"]), requests, answers, bufio.NewReader(answers)}
	p.command.Stdout = os.Stderr
	p.command.Stderr = os.Stderr
	p.command.ExtraFiles = []*os.File{theirRequests, theirAnswers}
	if stdout := OriginOf(env.Job).Stdout; stdout != nil {
		p.command.Stdout, p.command.WaitDelay = stdout, time.Second // a daemon that it started may keep the pipe open
	}
	p.command.Env, p.command.Dir = env.Host.Environ(), "/"
	if err = errors.Join(err, requestsErr, answersErr); err == nil {
		err = p.command.Start()
	}
	if err != nil {
		return nil, errors.Join(err, requests.Close(), answers.Close())
	}
	if err := json.NewEncoder(requests).Encode(sources); err != nil {
		return nil, errors.Join(err, p.stop())
	}
	return p, nil
}

// caller is the context in which Python is called, and in which its calls back run.
type caller struct {
	env    *module.Env
	writer *host.Writer // nil in a dry run, and outside a state or function
}

// ask makes a request about the file at path, and serves the host's own until it answers.
func (c caller) ask(ctx context.Context, verb, path string, arguments ...any) (value.Value, error) {
	if c.env.Config.Bool(Withhold) {
		return answerFromText(verb, path)
	}
	s := module.Shared[session](c.env.Job)
	s.depth++
	defer func() { s.depth-- }()
	if s.process == nil {
		var err error
		if s.process, err = start(ctx, c.env); err == nil {
			_, err = c.converse(ctx, s, c.setUp(ctx))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	answer, err := c.converse(ctx, s, message(verb, append([]any{path}, arguments...)...))
	if errors.Is(err, errHostLost) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return answer, err
}

func (c caller) setUp(ctx context.Context) value.Value {
	utilities := Utils.folders(c.env.Config)
	imported := Utils.folders(c.env.Config)
	for _, found := range extensions(c.env) {
		utilities = append(utilities, filepath.Join(found.folder, string(Utils)))
		imported = append(imported, found.root)
	}
	ofJob := value.DictOf("__jid__", c.env.Job.ID, "__user__", OriginOf(c.env.Job).User, "__tag__", "salt/run/"+c.env.Job.ID)
	return message("set_up", utilities, imported, logLevel(ctx, c.env.Log), ofJob)
}

var errHostLost = errors.New("Python did not answer")

func (c caller) converse(ctx context.Context, s *session, outgoing value.Value) (value.Value, error) {
	p := s.process
	patience := time.Duration(max(c.env.Config.Int("python_timeout"), 1)) * time.Second
	defer context.AfterFunc(ctx, func() { _ = p.command.Process.Kill() })()
	for {
		verb, arguments, err := p.exchange(outgoing, time.Now().Add(patience))
		switch {
		case err != nil:
			if s.process == p {
				s.process = nil // so the next call gets a new one
			}
			if errors.Is(err, os.ErrDeadlineExceeded) {
				return nil, fmt.Errorf("%w within python_timeout (%s)%s", errHostLost, patience, p.giveUp())
			}
			return nil, fmt.Errorf("%w: its process ended (%w)", errHostLost, cmp.Or(context.Cause(ctx), p.stop(), err))
		case verb == "return":
			return arguments.at(0), nil
		case verb == "raise":
			return nil, errors.New(arguments.text(0))
		case verb == "log":
			level, _ := value.ToInt(arguments.at(0))
			c.env.Log.Log(ctx, slog.Level((level-pythonInfo)*levelStep/pythonStep), arguments.text(1))
			outgoing = nil
		case verb == "retcode":
			code, _ := value.ToInt(arguments.at(0))
			c.env.Job.SetRetcode(code)
			outgoing = nil
		default:
			answer, err := c.serve(ctx, verb, arguments)
			outgoing = message("return", answer)
			if err != nil {
				outgoing = message("raise", err.Error(), kindOf(err))
			}
		}
	}
}

// Python's log levels are ten apart, with INFO at 20; slog's are four apart, with Info at 0.
const pythonInfo, pythonStep, levelStep = 20, 10, 4

func logLevel(ctx context.Context, log *slog.Logger) int {
	level := slog.LevelDebug
	for level < slog.LevelError && !log.Enabled(ctx, level) {
		level += levelStep
	}
	return pythonInfo + int(level)*pythonStep/levelStep
}
