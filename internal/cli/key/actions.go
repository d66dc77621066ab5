package key

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// show prints keys under their statuses. The statuses that are named appear even if empty.
func (k *keyring) show(found []keys.Filed, always ...keys.Status) error {
	listing := value.NewDict()
	for _, status := range keys.Statuses() {
		names := value.NewList()
		for _, key := range found {
			if key.Status == status {
				names.Append(value.Str(key.ID))
			}
		}
		if len(names.Items) > 0 || slices.Contains(always, status) {
			listing.Set(string(status), names)
		}
	}
	return k.printer.Print(listing, "key", 0)
}

func (k *keyring) list(kind string) error {
	statuses, err := keys.ParseStatuses(kind)
	if err != nil {
		return k.in.UsageError(err)
	}
	found, err := k.ring.Find("*", statuses...)
	if err != nil {
		return err
	}
	return k.show(found, statuses...)
}

func (k *keyring) print(_ context.Context, pattern string) error {
	return k.showContents(pattern, func(text string) (string, error) { return text, nil })
}

func (k *keyring) finger(_ context.Context, pattern string) error {
	return k.showContents(pattern, func(text string) (string, error) { return keys.Fingerprint(text, k.cfg.Text("hash_type")) })
}

func (k *keyring) showContents(pattern string, describe func(pemText string) (string, error)) error {
	listing, err := k.ring.Describe(pattern, describe)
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
	return k.change(ctx, "accept", "accepted", pattern, statuses, func(key keys.Filed) error { return k.ring.Move(key.ID, key.Status, keys.Accepted) })
}

func (k *keyring) reject(ctx context.Context, pattern string) error {
	statuses := k.widened(map[string]keys.Status{"accepted": keys.Accepted, "denied": keys.Denied})
	return k.change(ctx, "reject", "rejected", pattern, statuses, func(key keys.Filed) error { return k.ring.Move(key.ID, key.Status, keys.Rejected) })
}

func (k *keyring) remove(ctx context.Context, pattern string) error {
	return k.change(ctx, "delete", "deleted", pattern, keys.Statuses(), func(key keys.Filed) error { return k.ring.Delete(key.ID, key.Status) })
}

// change shows the keys, asks, and changes exactly those that it showed.
func (k *keyring) change(ctx context.Context, act, verb, pattern string, statuses []keys.Status, apply func(keys.Filed) error) error {
	found, err := k.ring.Find(pattern, statuses...)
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
		fmt.Fprintf(k.in.Stdout, "The key glob '%s' does not match any %skeys.\n", pattern, kind)
		return cli.Exit(status)
	}
	fmt.Fprintf(k.in.Stdout, "The following keys are going to be %s:\n", verb)
	if err := k.show(found); err != nil {
		return err
	}
	if isConfirmed, err := k.confirm(ctx, act != "delete"); !isConfirmed {
		return err
	}
	var events []wire.Event
	for _, key := range found {
		if applyErr := apply(key); applyErr != nil {
			err = errors.Join(err, applyErr)
		} else {
			fmt.Fprintf(k.in.Stdout, "Key for minion %s %s.\n", key.ID, verb)
			events = append(events, control.KeyEvent(act, key.ID))
		}
	}
	control.ClientOf(k.cfg).AnnounceKeys(ctx, events)
	return err
}

// confirm takes an empty line for the usual answer.
func (k *keyring) confirm(ctx context.Context, usual bool) (bool, error) {
	if k.flags.IsOn("yes") {
		return true, nil
	}
	choices := "[N/y]"
	if usual {
		choices = "[n/Y]"
	}
	fmt.Fprintf(k.in.Stdout, "Proceed? %s ", choices)
	answer, err := k.in.ReadAnswer(ctx)
	return err == nil && (strings.HasPrefix(answer, "y") || (answer == "" && usual)), err
}
