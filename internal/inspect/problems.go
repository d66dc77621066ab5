package inspect

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

// Problems is what went wrong in one compilation, and what it left out.
type Problems struct {
	Errors   []*diag.Diagnostic
	Warnings []*diag.Diagnostic
	// NotRun are the calls that templates asked for.
	NotRun []*diag.Diagnostic
	// Doubtful holds the text, by name, of the templates that went on without the result of such a call.
	Doubtful map[string]string

	recoveries int
}

// Add records each error that err joins. One without a place gets at.
func (p *Problems) Add(err error, at func() diag.Span) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, inner := range joined.Unwrap() {
			p.Add(inner, at)
		}
		return
	}
	if err == nil {
		return
	}
	problem, isPlaced := errors.AsType[*diag.Diagnostic](err)
	if !isPlaced {
		problem = &diag.Diagnostic{Summary: err.Error(), Cause: err}
	}
	if at != nil {
		problem = diag.Via(problem, "for the state at", at())
	}
	if withheld(err) != nil {
		p.NotRun = append(p.NotRun, problem)
	} else {
		p.Errors = append(p.Errors, problem)
	}
}

// withheld returns the call that err says was not made, or nil.
func withheld(err error) *withheldError {
	if !errors.Is(err, python.ErrWithheld) {
		call, _ := errors.AsType[*withheldError](err)
		return call
	}
	call := &withheldError{text: python.Withhold}
	if problem, isPlaced := errors.AsType[*diag.Diagnostic](err); isPlaced && problem.Span.Source != nil {
		call.text, _ = problem.Span.Source.Line(problem.Span.Line)
	}
	return call
}

// watch returns a context in which templates go on after a problem, and record it here.
func (p *Problems) watch(ctx context.Context) context.Context {
	return render.WithRecovery(ctx, func(t render.Template) jinja.Recovery { return &recovery{p, t} })
}

type recovery struct {
	*Problems
	template render.Template
}

func (r *recovery) FromCall(err error) value.Value {
	call := withheld(err)
	if call == nil {
		return nil
	}
	r.Add(err, nil)
	r.Doubtful[r.template.Name] = r.template.Text
	if span := r.NotRun[len(r.NotRun)-1].Span; span.Source != nil {
		r.Doubtful[span.Source.Name] = span.Source.Text
	}
	return call.answer()
}

func (r *recovery) FromPrint(err error) value.Value {
	const most = 200 // a macro that calls itself without end fails at every level
	if answer := r.FromCall(err); answer != nil {
		return answer
	}
	r.recoveries++
	if r.recoveries > most {
		return nil
	}
	r.Add(err, func() diag.Span { return diag.Span{Source: &diag.Source{Name: r.template.Name}} })
	problem := r.Errors[len(r.Errors)-1]
	if last := len(problem.Notes) - 1; last >= 0 {
		problem.Notes[last].Text = "while rendering"
		if problem.Span.Source.Name == r.template.Name {
			problem.Notes = problem.Notes[:last]
		}
	}
	return value.Str(unknownText(strconv.Itoa(r.recoveries)))
}

// logged is a log handler. It takes what the compiler only logs, because it must not stop a run.
type logged struct{ *Problems }

var placedMessage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(/.*?):(\d+):(?:(\d+):)? (.*)`) })

func (logged) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (l logged) WithAttrs([]slog.Attr) slog.Handler             { return l }
func (l logged) WithGroup(string) slog.Handler                  { return l }

func (l logged) Handle(_ context.Context, record slog.Record) error {
	problem := &diag.Diagnostic{Summary: record.Message}
	if parts := placedMessage().FindStringSubmatch(record.Message); parts != nil {
		text, _ := os.ReadFile(parts[1]) // without it there is no excerpt
		problem.Span.Source = &diag.Source{Name: parts[1], Text: string(text)}
		problem.Summary = strings.TrimPrefix(parts[4], "warning: ")
		problem.Span.Line, _ = strconv.Atoi(parts[2])
		problem.Span.Column, _ = strconv.Atoi(parts[3])
	}
	if record.Level >= slog.LevelError && problem.Span.Source != nil {
		l.Errors = append(l.Errors, problem)
	} else {
		l.Warnings = append(l.Warnings, problem)
	}
	return nil
}
