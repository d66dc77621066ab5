// Package log lets templates write to the log.
package log

import (
	"context"
	"log/slog"

	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the log functions.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		at("debug", slog.LevelDebug, "Log a message for debugging."),
		at("info", slog.LevelInfo, "Log a piece of information."),
		at("warning", slog.LevelWarn, "Log a warning."),
		at("error", slog.LevelError, "Log an error."),
		at("exception", slog.LevelError, "Log an error."),
		at("critical", logging.LevelCritical, "Log a critical error."),
	}}
}

type messageArgs struct {
	Message value.Value `arg:"message,required" doc:"What to log."`
}

func at(name string, level slog.Level, doc string) *module.Function {
	return module.Query("log."+name, doc, func(ctx context.Context, env *module.Env, a messageArgs) (bool, error) {
		if env.Log.Enabled(ctx, level) {
			env.Log.Log(ctx, level, value.String(a.Message))
		}
		return true, nil
	})
}
