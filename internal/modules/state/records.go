package state

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/version"
)

// recordFormat is the version of a record's file. It goes up with any change that an earlier release would misread.
const recordFormat = 1

// readRecord reads a JSON object from the cache. A missing file holds an empty one.
func readRecord(h *host.Reader, path string) (*value.Dict, error) {
	text, err := h.ReadText(path)
	if err != nil || text == "" {
		return value.NewDict(), err
	}
	data, err := pyjson.LoadString(text)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	file, _ := data.(*value.Dict)
	format, _ := value.AsInt(file.Get("format"))
	if err := version.CheckFormat(path, format, recordFormat); err != nil {
		return nil, err
	}
	return file.Dict("content").Copy(), nil
}

// editRecord changes a record, which is private since it may hold pillar. An empty one is removed.
func editRecord(w *host.Writer, path string, edit func(*value.Dict)) error {
	record, err := readRecord(&w.Reader, path)
	if err != nil {
		return err
	}
	edit(record)
	if record.Len() == 0 {
		return w.RemoveAll(path)
	}
	text, err := pyjson.Dump(value.DictOf("format", recordFormat, "content", record), pyjson.Options{Default: value.String})
	if err != nil {
		return err
	}
	if err := w.MkdirAll(filepath.Dir(path), host.Attributes{}); err != nil {
		return err
	}
	return w.WriteText(path, text, host.Attributes{Mode: new(host.Mode(0o600))})
}

// clearCache has only Salt's files to remove: Brine compiles afresh for each run.
func clearCache(_ context.Context, env *module.Env, w *host.Writer, _ module.NoArgs) ([]string, error) {
	var removed []string
	for _, path := range w.Glob(env.Config.CachePath("*.cache.p")) {
		if err := w.Remove(path); err != nil {
			return nil, err
		}
		removed = append(removed, filepath.Base(path))
	}
	return removed, nil
}
