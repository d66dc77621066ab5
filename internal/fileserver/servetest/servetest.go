// Package servetest gives the node of a test a file server.
package servetest

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/brine-cm/brine/internal/fileserver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/value"
)

// filesOnly is an Upstream that has a file server and nothing else.
type filesOnly struct{ *fileserver.Roots }

func (filesOnly) Pillar(context.Context, module.PillarRequest) (*value.Dict, error) {
	return nil, errors.ErrUnsupported
}

func (filesOnly) FireEvent(context.Context, string, *value.Dict) error { return errors.ErrUnsupported }

// Attach gives n an Upstream whose environment "base" is the folder salt under n.Dir.
func Attach(t *testing.T, n *moduletest.Node) {
	t.Helper()
	n.Config.Opts.Set("file_roots", value.DictOf("base", []string{filepath.Join(n.Dir, "salt")}))
	roots, err := fileserver.NewRoots(n.Config, "file_roots")
	if err != nil {
		t.Fatal(err)
	}
	n.Upstream = filesOnly{roots}
}
