package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Command is a program to run. No shell reads Args, so put "--" before a user's
// text, and pass secrets in Stdin or Env.
type Command struct {
	Args []string
	Dir  string

	Env        []string // NAME=value, laid over the host's environment
	CleanEnv   bool     // start from an empty environment
	KeepLocale bool     // otherwise the locale is C, so that output can be parsed

	User  string // run as this user, with their groups, HOME, USER and LOGNAME
	Group string
	Umask *Mode

	Stdin       io.Reader
	Stdout      io.Writer // takes the output in place of Result.Stdout
	MergeStderr bool

	Timeout    time.Duration // ends the command and all that it started
	Background bool          // start it detached, and return only its PID
}

// Cmd is a Command with only its arguments set.
func Cmd(args ...string) Command { return Command{Args: args} }

// Result is what a command did.
type Result struct {
	Program        string
	PID            int
	Code           int // the exit status, or minus the signal that ended it
	Stdout, Stderr string
}

// ErrTimeout is wrapped by the error of a command that outran its Timeout.
var ErrTimeout = errors.New("timed out")

// ExitError is a command's failure, in its own words. It leaves out the
// arguments, which may be secret.
type ExitError struct{ Result }

func (e *ExitError) Error() string {
	message := fmt.Sprintf("%s failed with exit status %d", e.Program, e.Code)
	if said := cmp.Or(strings.TrimSpace(e.Stderr), strings.TrimSpace(e.Stdout)); said != "" {
		message += ": " + said
	}
	return message
}

// Err returns an [*ExitError] unless the exit status is 0.
func (r Result) Err() error {
	if r.Code == 0 {
		return nil
	}
	return &ExitError{r}
}

// Probe runs a command that changes nothing that a state manages. A non-zero
// exit status is in the Result, and is no error.
func (r *Reader) Probe(ctx context.Context, c Command) (Result, error) {
	process, err := r.prepare(ctx, c)
	if err != nil {
		return Result{}, err
	}
	return runProcess(ctx, process, c)
}

// Output is [Reader.Probe] for a command that must succeed. It returns its standard output.
func (r *Reader) Output(ctx context.Context, c Command) (string, error) {
	result, err := r.Probe(ctx, c)
	return result.Stdout, cmp.Or(err, result.Err())
}

// Run runs a command that may change the machine. A non-zero exit status is in
// the Result, and is no error.
func (w *Writer) Run(ctx context.Context, c Command) (Result, error) {
	defer w.runs.Add(1)
	return w.Probe(ctx, c)
}

// Do is [Writer.Run] for a command that must succeed.
func (w *Writer) Do(ctx context.Context, c Command) error {
	result, err := w.Run(ctx, c)
	return cmp.Or(err, result.Err())
}

// LC_ALL is left alone, so that a user who sets it is obeyed.
var cLocale = []string{
	"LC_CTYPE=C", "LC_NUMERIC=C", "LC_TIME=C", "LC_COLLATE=C", "LC_MONETARY=C", "LC_MESSAGES=C", "LC_PAPER=C",
	"LC_NAME=C", "LC_ADDRESS=C", "LC_TELEPHONE=C", "LC_MEASUREMENT=C", "LC_IDENTIFICATION=C", "LANGUAGE=C",
}

func (r *Reader) prepare(ctx context.Context, c Command) (*exec.Cmd, error) {
	if len(c.Args) == 0 || c.Args[0] == "" {
		return nil, errors.New("the command is empty")
	}
	if c.Dir != "" && !r.IsDir(c.Dir) {
		return nil, fmt.Errorf("the working folder %s does not exist", c.Dir)
	}
	credential, identity, err := r.credential(ctx, cmp.Or(c.User, r.settings.RunAs), c.Group)
	if err != nil {
		return nil, err
	}
	env := []string{}
	if !c.CleanEnv {
		env = r.Environ()
	}
	if !c.KeepLocale {
		env = append(env, cLocale...)
	}
	env = slices.Concat(env, identity, c.Env)

	path, args := c.Args[0], c.Args
	if !strings.Contains(path, "/") {
		searchPath, _ := LookupIn(env, "PATH")
		if path = which(path, searchPath); path == "" {
			return nil, &exec.Error{Name: args[0], Err: notInstalledError{}}
		}
	}
	if umask := cmp.Or(c.Umask, r.settings.Umask); umask != nil {
		// Go cannot set a child's umask, and ours is shared by all goroutines.
		path, args = "/bin/sh", slices.Concat([]string{"sh", "-c", "umask " + umask.String() + ` && exec "$@"`, "sh", path}, args[1:])
	}
	attributes := &syscall.SysProcAttr{Credential: credential, Setsid: c.Background, Setpgid: c.Timeout > 0 && !c.Background}
	return &exec.Cmd{Path: path, Args: args, Env: env, Dir: c.Dir, Stdin: c.Stdin, SysProcAttr: attributes}, nil
}

// notInstalledError matches [fs.ErrNotExist], as a missing program with a full path does.
type notInstalledError struct{}

func (notInstalledError) Error() string { return "command not found" }
func (notInstalledError) Unwrap() error { return fs.ErrNotExist }

// credential returns what it takes to run as a user and group, and the variables that name the user.
func (r *Reader) credential(ctx context.Context, userName, groupName string) (*syscall.Credential, []string, error) {
	if userName == "" && groupName == "" {
		return nil, nil, nil
	}
	user, err := r.User(ctx, cmp.Or(userName, strconv.Itoa(os.Geteuid())))
	if err != nil {
		return nil, nil, err
	}
	gid := user.GID
	if groupName != "" {
		group, err := r.Group(ctx, groupName)
		if err != nil {
			return nil, nil, err
		}
		gid = group.GID
	}
	identity := []string{"HOME=" + user.Home, "USER=" + user.Name, "LOGNAME=" + user.Name}
	if !r.IsRoot() {
		if user.UID != os.Geteuid() || (groupName != "" && gid != os.Getegid()) {
			return nil, nil, fmt.Errorf("only root can run a command as %s", strings.TrimSuffix(user.Name+":"+groupName, ":"))
		}
		return nil, identity, nil
	}
	staysRoot := user.UID == 0 && gid == user.GID
	credential := &syscall.Credential{Uid: uint32(user.UID), Gid: uint32(gid), NoSetGroups: staysRoot}
	gids, err := r.GroupIDs(ctx, user)
	for _, id := range gids {
		credential.Groups = append(credential.Groups, uint32(id))
	}
	return credential, identity, err
}

func programName(c Command) string { return filepath.Base(c.Args[0]) }
