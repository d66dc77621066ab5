// Package logging writes log records to the console and to a file, with Salt's levels and formats.
package logging

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/config"
)

// Salt's levels that slog lacks.
const (
	LevelTrace    = slog.LevelDebug - 4
	LevelCritical = slog.LevelError + 4
	LevelQuiet    = slog.Level(math.MaxInt32) // as a threshold, it lets nothing through
)

// ParseLevel reads one of Salt's names for a level.
func ParseLevel(name string) (slog.Level, error) {
	switch strings.ToLower(name) {
	case "all", "garbage", "trace":
		return LevelTrace, nil
	case "debug":
		return slog.LevelDebug, nil
	case "profile", "info":
		return slog.LevelInfo, nil
	case "warning", "warn", "":
		return slog.LevelWarn, nil
	case "error":
		return slog.LevelError, nil
	case "critical":
		return LevelCritical, nil
	case "quiet":
		return LevelQuiet, nil
	}
	return 0, fmt.Errorf("'%s' is not a log level: use all, garbage, trace, debug, profile, info, warning, error, critical or quiet", name)
}

// New returns a logger for the log_* settings of cfg.
func New(cfg *config.Config, console io.Writer) (*slog.Logger, error) {
	consoleLevel, err := ParseLevel(cfg.Text("log_level"))
	if err != nil {
		return nil, err
	}
	fileLevel := consoleLevel
	if name := cfg.Text("log_level_logfile"); name != "" {
		if fileLevel, err = ParseLevel(name); err != nil {
			return nil, err
		}
	}
	screen := sink{
		level:      consoleLevel,
		format:     cfg.Text("log_fmt_console"),
		dateFormat: cfg.Text("log_datefmt"),
		write:      func(_ slog.Level, line string) { _, _ = io.WriteString(console, line) }, // it has nowhere to say that it fails
	}
	file := sink{
		level:      fileLevel,
		format:     cfg.Text("log_fmt_logfile"),
		dateFormat: cfg.Text("log_datefmt_logfile"),
		write:      (&logFile{path: cfg.Text("log_file"), console: console}).write,
	}
	return slog.New(&handler{mu: &sync.Mutex{}, sinks: []sink{screen, file}}), nil
}

type sink struct {
	level              slog.Level
	format, dateFormat string
	write              func(level slog.Level, line string)
}

type handler struct {
	mu    *sync.Mutex
	sinks []sink
	attrs []slog.Attr
}

func (h *handler) Enabled(_ context.Context, level slog.Level) bool {
	return slices.ContainsFunc(h.sinks, func(s sink) bool { return level >= s.level })
}

func (h *handler) Handle(_ context.Context, record slog.Record) error {
	record = record.Clone()
	record.AddAttrs(h.attrs...)
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.sinks {
		if record.Level >= s.level {
			s.write(record.Level, s.line(record)+"\n")
		}
	}
	return nil
}

func (h *handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return &handler{mu: h.mu, sinks: h.sinks, attrs: slices.Concat(h.attrs, attrs)}
}

func (h *handler) WithGroup(string) slog.Handler { return h }

// logFile opens its file for each record: most runs log nothing, and logrotate may move it at any time.
type logFile struct {
	path      string
	console   io.Writer
	isFailing bool // which the console has been told
}

func (f *logFile) write(level slog.Level, line string) {
	var err error
	if strings.Contains(f.path, "://") {
		err = sendToSyslog(f.path, level, line)
	} else if f.path != "" {
		err = f.append(line)
	}
	if err != nil && !f.isFailing {
		fmt.Fprintf(f.console, "[WARNING ] The log file cannot be written: %v\n", err)
	}
	f.isFailing = err != nil
}

func (f *logFile) append(line string) error {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}
