package file

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/value"
)

type linesArgs struct {
	pathArg
	Lines []value.Value `arg:"*args" doc:"The lines."`
	Args  value.Value   `arg:"args" doc:"The lines, where one would be taken for a keyword argument."`
}

func (a linesArgs) lines() []string {
	if a.Args != nil {
		return chunksOf(a.Args)
	}
	return chunksOf(value.Tuple(a.Lines))
}

func (a linesArgs) summary(verb, path string) string {
	return fmt.Sprintf(`%s %d lines to "%s"`, verb, len(a.lines()), path)
}

func appendLines(ctx context.Context, env *module.Env, w *host.Writer, a linesArgs) (string, error) {
	path := expandHome(ctx, env, a.Path)
	ending, err := lastBytes(&w.Reader, path, 2)
	if err != nil {
		return "", err
	}
	text := strings.TrimPrefix(edit.Terminate(ending), ending) + edit.Join(a.lines())
	if ending == "\r\n" {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return a.summary("Wrote", path), w.AppendText(path, text)
}

func lastBytes(h *host.Reader, path string, count int64) (string, error) {
	file, err := h.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	tail, err := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-count), min(count, info.Size())))
	return string(tail), err
}

func prependLines(ctx context.Context, env *module.Env, w *host.Writer, a linesArgs) (string, error) {
	file, err := readText(ctx, env, a.Path)
	if err != nil && !isNotFound(err) {
		return "", err
	}
	return a.summary("Prepended", file.path), revision{textFile: file, edited: edit.Join(a.lines()) + file.Text}.save(ctx, w)
}

func writeLines(ctx context.Context, env *module.Env, w *host.Writer, a linesArgs) (string, error) {
	path := expandHome(ctx, env, a.Path)
	return a.summary("Wrote", path), w.EditFile(path, strings.NewReader(edit.Join(a.lines())))
}
