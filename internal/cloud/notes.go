package cloud

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/brine-cm/brine/internal/cloud/deploy"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/wire"
)

// notePath is the file that holds the id of a machine's minion, which a map or an override may have chosen.
func (o *operation) notePath(p *provider, name string) string {
	return o.Config.Master.CachePath("cloud", url.PathEscape(p.driver+":"+name))
}

func (o *operation) noteMinion(ctx context.Context, p *provider, name string, id wire.MinionID) {
	path := o.notePath(p, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), host.New().WriteText(path, string(id), host.Attributes{})); err != nil {
		o.Log.WarnContext(ctx, fmt.Sprintf("The id of the minion of %s was not noted: %v", name, err))
	}
}

// forgetMinion removes the key. Without a note, that is the one of the machine's name, or of the name in a domain of its provider's profiles.
func (o *operation) forgetMinion(ctx context.Context, s sighting) error {
	path, ids := o.notePath(s.provider, s.Name), []string{s.Name}
	if noted, err := os.ReadFile(path); err == nil {
		ids = []string{string(noted)}
	} else {
		for _, profile := range append(slices.Collect(maps.Values(o.Config.profilesOf(s.provider))), nil) {
			if domain := deploy.Domain(merged(o.Config.defaults, s.settings, profile)); domain != "" {
				ids = append(ids, s.Name+"."+domain)
			}
		}
	}
	for _, text := range ids {
		if id, err := wire.ParseMinionID(text); err == nil {
			if wasThere, err := deploy.RemoveKey(ctx, o.Config.Master, id); err != nil {
				return err
			} else if wasThere {
				break
			}
		}
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		o.Log.WarnContext(ctx, err.Error())
	}
	return nil
}
