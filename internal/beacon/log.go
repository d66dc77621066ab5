package beacon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

type logSettings struct {
	File string      `arg:"file,required" doc:"The log."`
	Tags *value.Dict `arg:"tags" doc:"For each tag, the regex that the start of a line must match."`
}

// logWatch tells of the lines that are added to a file.
type logWatch struct {
	path      string
	patterns  []taggedPattern
	hasLooked bool
	seen      fs.FileInfo // nil until the file has been read
	offset    int64
}

type taggedPattern struct {
	tag string
	*pyre.Regexp
}

func newLogWatch(settings *value.Dict) (sensor, error) {
	a, err := module.BindAs[logSettings]("the log beacon", settings)
	w := &logWatch{path: a.File}
	for tag := range a.Tags.Named() {
		pattern, err := pyre.Compile(a.Tags.Dict(tag).Text("regex"), 0)
		if err != nil {
			return nil, fmt.Errorf("the regex of %s: %w", tag, err)
		}
		if a.Tags.Dict(tag).Text("regex") != "" {
			w.patterns = append(w.patterns, taggedPattern{tag: tag, Regexp: pattern})
		}
	}
	return w, err
}

func (w *logWatch) forget(context.Context, *module.Env) error {
	w.hasLooked = false
	return nil
}

func (w *logWatch) sense(_ context.Context, env *module.Env) (events []*value.Dict, err error) {
	added, err := w.readAdded(env)
	for line := range strings.Lines(added) {
		line = strings.TrimRight(line, "\r\n")
		for _, pattern := range w.patterns {
			if found, _ := pattern.Match(line); found != nil { // one that takes too long is no match
				events = append(events, value.DictOf("tag", pattern.tag, "match", "yes", "raw", line, "error", ""))
			}
		}
	}
	return events, err
}

// readAdded returns whole lines only, and starts over in a file that was rotated or cut.
func (w *logWatch) readAdded(env *module.Env) (string, error) {
	const mostAtOnce = 4 << 20
	file, err := env.Host.Open(w.path)
	if errors.Is(err, fs.ErrNotExist) { // all of one that is made later is news
		w.hasLooked, w.seen = true, nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return "", err
	case !w.hasLooked:
		w.offset = info.Size()
	case w.seen == nil || !os.SameFile(w.seen, info) || info.Size() < w.offset:
		w.offset = 0
	}
	added, err := io.ReadAll(io.NewSectionReader(file, w.offset, mostAtOnce))
	if end := bytes.LastIndexByte(added, '\n'); end >= 0 || len(added) < mostAtOnce {
		added = added[:end+1]
	}
	w.hasLooked, w.seen = true, info
	w.offset += int64(len(added))
	return string(added), err
}
