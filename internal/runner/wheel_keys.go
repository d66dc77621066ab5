package runner

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func keyFunctions() []*module.Function {
	functions := []*module.Function{
		module.Query("key.list_all", "Return every key's name, by its status.", withKeys(listAllKeys)),
		module.Query("key.list", "Return the names of the keys of one status.", withKeys(listKeys)),
		module.Query("key.name_match", "Return the names of the keys that match.", withKeys(matchKeys)),
		module.Query("key.print", "Return the public keys that match.", withKeys(printKeys)),
		module.Query("key.finger", "Return the fingerprints of the keys that match.", withKeys(fingerKeys)),
		module.Query("key.master_key_str", "Return the master's public key.", withKeys(printMasterKey)),
		module.Query("key.finger_master", "Return the fingerprint of the master's key.", withKeys(fingerMasterKey)),
		module.Query("key.gen", "Return a new pair of keys, as priv and pub.", generateKey),
		module.Action("key.gen_accept", "The same, and accept the public one for a minion.", generateAndAccept),
		module.Action("key.gen_keys", "Write a new pair of keys to a folder, and return the fingerprint.", generateFiles),
		module.Action("key.gen_signature", "Sign a master's public key into the file "+keys.SignatureFile+".", generateSignature),
		module.Query("minions.connected", "Return the minions that are connected.", func(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
			return presence(true)(ctx, env, presenceArgs{})
		}),
	}
	for _, change := range []keyChange{{act: "accept", to: keys.Accepted}, {act: "reject", to: keys.Rejected}, {act: "delete"}} {
		f := module.Action("key."+change.act, "Do as salt-key --"+change.act+" does, without asking.", change.run)
		functions = append(functions, f, f.Alias(f.Name+"_dict"))
	}
	return functions
}

// withKeys makes a function of one that needs the master's keys.
func withKeys[A any](use func(context.Context, *module.Env, keys.Ring, A) (*value.Dict, error)) func(context.Context, *module.Env, A) (*value.Dict, error) {
	return func(ctx context.Context, env *module.Env, a A) (answer *value.Dict, err error) {
		err = inventory.WithKeys(ctx, env.Config, func(ring keys.Ring) (err error) {
			answer, err = use(ctx, env, ring, a)
			return err
		})
		return answer, err
	}
}

// byStatus lists keys under their statuses. The statuses that are named appear even if empty.
func byStatus(found []keys.Filed, always ...keys.Status) *value.Dict {
	listing := value.NewDict()
	for _, status := range always {
		listing.Set(string(status), value.NewList())
	}
	for _, key := range found {
		appendTo(listing, string(key.Status), value.Str(key.ID))
	}
	return listing
}

func listAllKeys(_ context.Context, _ *module.Env, ring keys.Ring, _ module.NoArgs) (*value.Dict, error) {
	found, err := ring.Find("*", keys.Statuses()...)
	listing := byStatus(found, keys.Statuses()...)
	own, ownErr := ownKeyFiles(ring)
	listing.Set("local", value.Of(own))
	return listing, errors.Join(err, ownErr)
}

func ownKeyFiles(ring keys.Ring) (names []string, err error) {
	entries, err := os.ReadDir(ring.Dir)
	if errors.Is(err, fs.ErrNotExist) { // the master has yet to start
		return nil, nil
	}
	for _, entry := range entries {
		if ending := filepath.Ext(entry.Name()); ending == ".pem" || ending == ".pub" {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

type matchArgs struct {
	Match string `arg:"match,required" doc:"A glob for the names, or several joined by commas; for key.list, a status such as accepted."`
}

func listKeys(ctx context.Context, env *module.Env, ring keys.Ring, a matchArgs) (*value.Dict, error) {
	statuses, err := keys.ParseStatuses(a.Match)
	if err != nil || len(statuses) > 1 {
		all, listErr := listAllKeys(ctx, env, ring, module.NoArgs{})
		return all, cmp.Or(err, listErr)
	}
	found, err := ring.Find("*", statuses...)
	return byStatus(found, statuses...), err
}

func matchKeys(_ context.Context, _ *module.Env, ring keys.Ring, a matchArgs) (*value.Dict, error) {
	found, err := ring.Find(a.Match, keys.Statuses()...)
	return byStatus(found), err
}

func asItIs(text string) (string, error) { return text, nil }

type hashArgs struct {
	HashType string `arg:"hash_type" doc:"The hash to use, in place of the setting."`
}

func (a hashArgs) fingerprinter(env *module.Env) func(string) (string, error) {
	return func(text string) (string, error) {
		return keys.Fingerprint(text, cmp.Or(a.HashType, env.Config.Text("hash_type")))
	}
}

func printKeys(_ context.Context, _ *module.Env, ring keys.Ring, a matchArgs) (*value.Dict, error) {
	listing, err := ring.Describe(a.Match, asItIs)
	listing.Delete("local")
	return listing, err
}

type fingerArgs struct {
	matchArgs
	hashArgs
}

func fingerKeys(_ context.Context, env *module.Env, ring keys.Ring, a fingerArgs) (*value.Dict, error) {
	return ring.Describe(a.Match, a.fingerprinter(env))
}

func printMasterKey(_ context.Context, _ *module.Env, ring keys.Ring, _ module.NoArgs) (*value.Dict, error) {
	listing, err := ring.Describe("master.pub", asItIs)
	return value.DictOf("local", listing.Get("local")), err
}

func fingerMasterKey(_ context.Context, env *module.Env, ring keys.Ring, a hashArgs) (*value.Dict, error) {
	listing, err := ring.Describe("master.pub", a.fingerprinter(env))
	return value.DictOf("local", listing.Get("local")), err
}

// keyChange is accepting, rejecting or, with no status to go to, deleting.
type keyChange struct {
	act string
	to  keys.Status
}

type changeArgs struct {
	Match    value.Value `arg:"match,required" doc:"A glob for the names, or lists of names by their status."`
	Rejected bool        `arg:"include_rejected" doc:"Accept rejected keys too."`
	Accepted bool        `arg:"include_accepted" doc:"Reject accepted keys too."`
	Denied   bool        `arg:"include_denied" doc:"Accept or reject denied keys too."`
}

func (a changeArgs) find(ring keys.Ring, statuses []keys.Status) ([]keys.Filed, error) {
	names, isExact := a.Match.(*value.Dict)
	if !isExact {
		return ring.Find(strings.Join(value.Strings(a.Match), ","), statuses...)
	}
	isNamed := map[keys.Filed]bool{}
	for status, ids := range names.Named() {
		for _, id := range value.Strings(ids) {
			isNamed[keys.Filed{ID: wire.MinionID(id), Status: keys.Status(status)}] = true
		}
	}
	found, err := ring.Find("*", statuses...)
	return slices.DeleteFunc(found, func(key keys.Filed) bool { return !isNamed[key] }), err
}

func (c keyChange) run(ctx context.Context, env *module.Env, _ *host.Writer, a changeArgs) (*value.Dict, error) {
	return withKeys(c.apply)(ctx, env, a)
}

// apply returns where the keys that it changed are now.
func (c keyChange) apply(ctx context.Context, env *module.Env, ring keys.Ring, a changeArgs) (*value.Dict, error) {
	included := map[keys.Status]bool{keys.Pending: true, keys.Rejected: a.Rejected, keys.Accepted: a.Accepted, keys.Denied: a.Denied}
	from := keys.Statuses()
	if c.to != "" {
		from = slices.DeleteFunc(from, func(s keys.Status) bool { return !included[s] || s == c.to })
	}
	found, err := a.find(ring, from)
	var moved []keys.Filed
	var events []wire.Event
	for i := 0; i < len(found) && err == nil; i++ {
		if key := found[i]; c.to == "" {
			err = ring.Delete(key.ID, key.Status)
		} else {
			err = ring.Move(key.ID, key.Status, c.to)
			moved = append(moved, keys.Filed{ID: key.ID, Status: c.to})
		}
		if err == nil {
			events = append(events, control.KeyEvent(c.act, found[i].ID))
		}
	}
	master(env).AnnounceKeys(ctx, events)
	return byStatus(moved), err
}
