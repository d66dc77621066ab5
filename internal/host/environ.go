package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// environment is what commands start with: the process's own, as the tree has changed it.
type environment struct {
	mu        sync.Mutex
	variables []string // NAME=value; nil until first changed, and replaced rather than edited
}

// Environ returns the variables that commands start with, as NAME=value, in a new slice.
func (r *Reader) Environ() []string {
	r.environment.mu.Lock()
	defer r.environment.mu.Unlock()
	return r.environment.current()
}

func (e *environment) current() []string {
	if e.variables == nil {
		return os.Environ()
	}
	return slices.Clone(e.variables)
}

// LookupEnv returns a variable, and whether it is set.
func (r *Reader) LookupEnv(name string) (string, bool) { return LookupIn(r.Environ(), name) }

// Getenv returns a variable, or "".
func (r *Reader) Getenv(name string) string {
	text, _ := r.LookupEnv(name)
	return text
}

// Setenv sets a variable for every later command.
func (w *Writer) Setenv(name, text string) { w.environment.replace(name, name+"="+text) }

// Unsetenv removes a variable for every later command.
func (w *Writer) Unsetenv(name string) { w.environment.replace(name) }

func (e *environment) replace(name string, with ...string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	others := slices.DeleteFunc(e.current(), func(v string) bool { return strings.HasPrefix(v, name+"=") })
	e.variables = append(append([]string{}, others...), with...)
}

// LookupIn finds a variable among NAME=value entries; the last setting wins, as it does for a command.
func LookupIn(variables []string, name string) (string, bool) {
	for _, variable := range slices.Backward(variables) {
		if text, ok := strings.CutPrefix(variable, name+"="); ok {
			return text, true
		}
	}
	return "", false
}

// Services start with a bare PATH, so the system's folders are always searched too.
const systemPath = "/sbin:/bin:/usr/sbin:/usr/bin:/usr/local/sbin:/usr/local/bin"

// Which returns the path of the first of the programs that is installed, or "".
func (r *Reader) Which(programs ...string) string {
	for _, program := range programs {
		if path := which(program, r.Getenv("PATH")); path != "" {
			return path
		}
	}
	return ""
}

func which(program, searchPath string) string {
	if strings.Contains(program, "/") {
		if isExecutable(program) {
			return program
		}
		return ""
	}
	for _, dir := range filepath.SplitList(searchPath + ":" + systemPath) {
		if path := filepath.Join(dir, program); filepath.IsAbs(dir) && isExecutable(path) {
			return path
		}
	}
	return ""
}

func isExecutable(path string) bool {
	const mayExecute = 1
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && syscall.Access(path, mayExecute) == nil
}
