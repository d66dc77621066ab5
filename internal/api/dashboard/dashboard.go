// Package dashboard is the pages that people use, and the summaries that they show. Summaries
// are made here, from the master's store, so that a browser gets little however large the fleet.
// Whatever changes anything goes through the API's ordinary clients.
package dashboard

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

//go:embed static
var static embed.FS

// Policy lets the pages load only their own files, and makes it an error to read any text as markup.
const Policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Files returns the pages.
func Files() fs.FS {
	files, _ := fs.Sub(static, "static") // the name is valid
	return files
}

// ErrQuery is wrapped by the error for a question that has no answer.
var ErrQuery = errors.New("That cannot be shown")

// View is the fleet as one user may see it. Each part needs the grant of the function that would tell the same.
type View struct {
	inventory.Inventory
	User acl.User
}

func (v View) denied(what string) error {
	return fmt.Errorf("%w: external_auth does not let %s see %s", control.ErrDenied, v.User.Name, what)
}

// instant gives a time as JavaScript takes it, or None for the zero time.
func instant(t time.Time) value.Value {
	if t.IsZero() {
		return value.None
	}
	return value.Int(t.UnixMilli())
}

// Keys lists the keys that are not accepted, with their fingerprints.
func (v View) Keys(ctx context.Context) (*value.Dict, error) {
	if err := acl.AuthorizeRunner(v.User, wire.RunnerCall{Wheel: true, Call: wire.Call{Function: "key.finger"}}); err != nil {
		return nil, err
	}
	ring, rows := v.Inventory.Keys(ctx), value.NewList()
	found, err := ring.Find("*", keys.Pending, keys.Denied, keys.Rejected)
	for _, key := range found {
		text, err := ring.Read(key.ID, key.Status)
		if errors.Is(err, fs.ErrNotExist) { // it has just been moved
			continue
		}
		fingerprint, hashErr := keys.Fingerprint(text, v.Config.Text("hash_type"))
		if err = errors.Join(err, hashErr); err != nil {
			return nil, err
		}
		rows.Append(value.DictOf("id", key.ID, "status", key.Status, "fingerprint", fingerprint))
	}
	return value.DictOf("keys", rows), err
}
