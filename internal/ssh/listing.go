package ssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/brine-cm/brine/internal/ssh/roster"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// Hosts maps the flat roster's path to its ids, and those to their hosts.
func (c *Controller) Hosts(ctx context.Context) (*value.Dict, error) {
	entries, err := c.entries(ctx, roster.Query{Kind: "glob", Target: value.Str("*"), Rosters: "flat"})
	hosts := value.NewDict()
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		hosts.Set(id, value.Str(cmp.Or(entries[id].Text("host"), id)))
	}
	return value.DictOf(roster.File(c.cfg), hosts), err
}

// Enlist adds a target to the end of the flat roster, without its password.
func (c *Controller) Enlist(t Target) error {
	keys := value.DictOf("host", t.Host)
	if t.User != "" {
		keys.Set("user", value.Str(t.User))
	}
	file, err := os.OpenFile(roster.File(c.cfg), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "\n# Added by salt-ssh --update-roster.\n%s", yaml.Dump(value.DictOf(string(t.ID), keys), yaml.DumpOptions{Layout: yaml.LayoutOf(value.False)}))
	return errors.Join(err, file.Close())
}
