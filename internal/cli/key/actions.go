package key

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

type filedKey struct {
	id     wire.MinionID
	status keys.Status
}

// find returns the keys of those statuses that match one of the globs in pattern.
func (k *keyring) find(pattern string, statuses ...keys.Status) (found []filedKey, err error) {
	for _, status := range statuses {
		ids, err := k.folder.List(status)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			if matchesAny(pattern, string(id)) {
				found = append(found, filedKey{id, status})
			}
		}
	}
	return found, nil
}

func matchesAny(pattern, name string) bool {
	return slices.ContainsFunc(strings.Split(pattern, ","), func(glob string) bool { return match.Glob(glob, name) })
}

// show prints keys under their statuses. The statuses that are named appear even if empty.
func (k *keyring) show(found []filedKey, always ...keys.Status) error {
	listing := value.NewDict()
	for _, status := range keys.Statuses() {
		names := value.NewList()
		for _, key := range found {
			if key.status == status {
				names.Append(value.Str(key.id))
			}
		}
		if len(names.Items) > 0 || slices.Contains(always, status) {
			listing.Set(string(status), names)
		}
	}
	return k.printer.Print(listing, "key", 0)
}

func (k *keyring) list(kind string) error {
	byPrefix := map[string][]keys.Status{
		"acc": {keys.Accepted}, "pre": {keys.Pending}, "un": {keys.Pending}, "rej": {keys.Rejected}, "den": {keys.Denied}, "all": keys.Statuses(),
	}
	for prefix, statuses := range byPrefix {
		if strings.HasPrefix(kind, prefix) {
			found, err := k.find("*", statuses...)
			if err != nil {
				return err
			}
			return k.show(found, statuses...)
		}
	}
	return k.in.UsageError(fmt.Errorf("there are no keys of the kind '%s'", kind))
}

func (k *keyring) print(_ context.Context, pattern string) error {
	return k.showContents(pattern, func(text string) (string, error) { return text, nil })
}

func (k *keyring) finger(_ context.Context, pattern string) error {
	return k.showContents(pattern, func(text string) (string, error) { return keys.Fingerprint(text, k.cfg.Text("hash_type")) })
}

func (k *keyring) showContents(pattern string, describe func(pemText string) (string, error)) error {
	found, err := k.find(pattern, keys.Statuses()...)
	listing := value.NewDict()
	add := func(heading, name, path string) {
		text, readErr := os.ReadFile(path)
		description, describeErr := describe(string(text))
		if !listing.Has(heading) {
			listing.Set(heading, value.NewDict())
		}
		listing.Dict(heading).Set(name, value.Str(description))
		err = errors.Join(err, readErr, describeErr)
	}
	own := filepath.Join(string(k.folder), "master.pub") // never the private key
	if _, err := os.Stat(own); err == nil && matchesAny(pattern, "master.pub") {
		add("local", "master.pub", own)
	}
	for _, key := range found {
		add(string(key.status), string(key.id), k.folder.Path(key.status, key.id))
	}
	if err != nil {
		return err
	}
	return k.printer.Print(listing, "key", 0)
}

// widened returns the pending status, and those others that the --include flags add.
func (k *keyring) widened(others map[string]keys.Status) []keys.Status {
	statuses := []keys.Status{keys.Pending}
	for kind, status := range others {
		if k.flags.IsOn("include-"+kind) || k.flags.IsOn("include-all") {
			statuses = append(statuses, status)
		}
	}
	return statuses
}

func (k *keyring) accept(ctx context.Context, pattern string) error {
	statuses := k.widened(map[string]keys.Status{"rejected": keys.Rejected, "denied": keys.Denied})
	return k.change(ctx, "accepted", pattern, statuses, func(key filedKey) error { return k.folder.Move(key.id, key.status, keys.Accepted) })
}

func (k *keyring) reject(ctx context.Context, pattern string) error {
	statuses := k.widened(map[string]keys.Status{"accepted": keys.Accepted, "denied": keys.Denied})
	return k.change(ctx, "rejected", pattern, statuses, func(key filedKey) error { return k.folder.Move(key.id, key.status, keys.Rejected) })
}

func (k *keyring) remove(ctx context.Context, pattern string) error {
	return k.change(ctx, "deleted", pattern, keys.Statuses(), func(key filedKey) error { return k.folder.Delete(key.id, key.status) })
}

// change shows the keys, asks, and changes exactly those that it showed.
func (k *keyring) change(ctx context.Context, verb, pattern string, statuses []keys.Status, apply func(filedKey) error) error {
	found, err := k.find(pattern, statuses...)
	if err != nil {
		return err
	}
	if len(found) == 0 {
		kind := "unaccepted "
		if len(statuses) > 1 {
			kind = ""
		}
		status := cli.ExitFailure
		if pattern == "*" { // it named no key that ought to be there
			status = cli.ExitOK
		}
		return &cli.ExitError{Status: status, Err: fmt.Errorf("The key glob '%s' does not match any %skeys.", pattern, kind)}
	}
	fmt.Fprintf(k.in.Stdout, "The following keys are going to be %s:\n", verb)
	if err := k.show(found); err != nil || !k.confirm(verb != "deleted") {
		return err
	}
	for _, key := range found {
		if applyErr := apply(key); applyErr != nil {
			err = errors.Join(err, applyErr)
		} else {
			fmt.Fprintf(k.in.Stdout, "Key for minion %s %s.\n", key.id, verb)
		}
	}
	// A master that cannot be told finds out within a second, or when it starts.
	_, _ = control.Client(control.SocketPath(k.cfg)).Ask(ctx, control.Request{Action: control.KeysChanged})
	return err
}

// confirm takes an empty line for the usual answer, and the end of the input for no.
func (k *keyring) confirm(usual bool) bool {
	if k.flags.IsOn("yes") {
		return true
	}
	choices := "[N/y]"
	if usual {
		choices = "[n/Y]"
	}
	fmt.Fprintf(k.in.Stdout, "Proceed? %s ", choices)
	line, err := bufio.NewReader(k.in.Stdin).ReadString('\n')
	answer := strings.ToLower(strings.TrimSpace(line))
	return strings.HasPrefix(answer, "y") || (answer == "" && usual && err == nil)
}
