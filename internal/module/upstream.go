package module

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/value"
)

// Upstream is all that a node asks of the outside. Whether that is local
// folders or a master, the same code renders and runs the states.
// Implementations are safe for concurrent use.
type Upstream interface {
	Files

	// Pillar compiles the node's pillar. If any part fails, so does the whole.
	Pillar(ctx context.Context, request PillarRequest) (*value.Dict, error)
	// FireEvent sends an event on the node's behalf.
	FireEvent(ctx context.Context, tag string, data *value.Dict) error
}

// Files is a file server. Paths are relative to an environment's root, as after
// "salt://". A path that climbs out of the root does not exist.
type Files interface {
	// Envs lists the environments.
	Envs(ctx context.Context) ([]string, error)
	// Fetch makes a file readable on this machine. The error for a path that is
	// not a regular file matches [fs.ErrNotExist].
	Fetch(ctx context.Context, saltenv, path string) (File, error)
	// List returns all that lies under a folder, or under the root for "". A
	// missing folder gives an empty listing.
	List(ctx context.Context, saltenv, folder string) (Listing, error)
}

// File is a served file.
type File struct {
	Local   string // where to read it; never write there
	Size    int64
	Mode    fs.FileMode // as on the server
	ModTime time.Time
}

// Listing is part of an environment. Paths are sorted, and relative to its root.
type Listing struct {
	Files   []string
	Folders []string          // the listed folder too; the root is "."
	Links   map[string]string // the targets of those that are symbolic links
	// Root is a folder on this machine in which all of Files can be read without a Fetch. It is empty if there is none.
	Root string
}

// EmptyFolders returns the folders that have no file in or below them.
func (l Listing) EmptyFolders() []string {
	return slices.DeleteFunc(slices.Clone(l.Folders), func(folder string) bool {
		i, _ := slices.BinarySearch(l.Files, folder+"/")
		return folder == "." || (i < len(l.Files) && strings.HasPrefix(l.Files[i], folder+"/"))
	})
}

// PillarRequest tells which pillar to compile.
type PillarRequest struct {
	Grains    *value.Dict
	Saltenv   string      // "" if none was chosen
	Pillarenv string      // "" merges all environments
	Override  *value.Dict // from the command line; may be nil
	External  *value.Dict // one more ext_pillar entry, if on_demand_ext_pillar allows it; usually nil
}
