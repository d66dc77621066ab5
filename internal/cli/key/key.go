// Package key is the command salt-key.
package key

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/value"
)

const (
	saltName = "salt-key"
	summary  = "List, accept, reject and delete minions' keys (salt-key)."
)

// Command returns the command.
func Command() cli.Command {
	return cli.Command{Name: "key", SaltName: saltName, Summary: summary, Run: run}
}

// keyring is one use of salt-key.
type keyring struct {
	in      cli.Invocation
	flags   *cli.Flags
	cfg     *config.Config
	ring    keys.Ring
	printer *cli.Printer
}

// action is a flag that takes a glob, and its twin that stands for every key.
type action struct {
	name, short, usage string
	do                 func(k *keyring, ctx context.Context, pattern string) error
}

var actions = []action{
	{"accept", "a", "Accept", (*keyring).accept},
	{"reject", "r", "Reject", (*keyring).reject},
	{"delete", "d", "Delete", (*keyring).remove},
	{"print", "p", "Print", (*keyring).print},
	{"finger", "f", "Print the fingerprints of", (*keyring).finger},
}

func newFlags(in cli.Invocation) *cli.Flags {
	f := cli.NewFlags(in, "[options]", summary)
	f.AddSaltFlags(saltName)
	f.StringP("list", "l", "all", "List the keys of this `KIND`: accepted, unaccepted, rejected, denied or all.")
	f.BoolP("list-all", "L", false, "List all keys.")
	for _, a := range actions {
		f.StringP(a.name, a.short, "", a.usage+" the keys that match this `GLOB`, or a list of them joined by commas.")
		f.BoolP(a.name+"-all", strings.ToUpper(a.short), false, a.usage+" all keys.")
	}
	for _, kind := range []string{"accepted", "rejected", "denied", "all"} {
		f.Bool("include-"+kind, false, "Accept or reject "+kind+" keys too, not only pending ones.")
	}
	f.BoolP("yes", "y", false, "Do not ask.")
	f.BoolP("quiet", "q", false, "Print nothing.")
	f.String("gen-keys", "", "Make a pair of keys with this `NAME`, to preseed a minion.")
	f.String("gen-keys-dir", ".", "Put them in this `DIR`.")
	f.NumberSetting("keysize", "", "keysize", "Give them this many `BITS`.")
	f.Setting("user", "u", "user", "Accepted for Salt's sake: a key keeps its owner, whatever the `USER`.")
	f.String("rotate-aes-key", "", "Accepted for Salt's sake: minions share no key.")
	f.Bool("gen-signature", false, "Sign the master's key into the file "+keys.SignatureFile+".")
	f.String("priv", "", "Sign with the private key in this `FILE`.")
	f.String("pub", "", "Sign the public key in this `FILE`.")
	f.String("signature-path", "", "Put the signature in this `DIR`.")
	f.Bool("auto-create", false, "Make the signing key if there is none.")
	f.Refuse("keeping the facts of a deleted minion", "preserve-minions")
	f.Refuse("logging in with salt-key: use the wheel client of salt-api", "auth", "eauth", "external-auth", "make-token,T", "username", "password")
	f.AddOutputFlags()
	return f
}

func run(ctx context.Context, in cli.Invocation) (err error) {
	k := &keyring{in: in, flags: newFlags(in)}
	if done, err := k.flags.Read(); done {
		return err
	}
	if k.flags.IsOn("quiet") {
		k.in.Stdout = io.Discard
		_ = k.flags.Set("out", "quiet") // any text is a valid value
	}
	// Salt's manual has "salt-key -F master", in which the last word does nothing.
	isManualsForm := k.flags.IsOn("finger-all") && k.flags.NArg() == 1 && k.flags.Arg(0) == "master"
	if k.flags.NArg() > 0 && !isManualsForm {
		return in.UsageError(fmt.Errorf("unexpected argument '%s'; put a glob in quotes", k.flags.Arg(0)))
	}
	if k.cfg, _, err = k.flags.LoadMaster(); err != nil {
		return err
	}
	if k.printer, err = k.flags.NewPrinter(k.cfg); err != nil {
		return err
	}
	if k.flags.Changed("gen-keys") || k.flags.IsOn("gen-signature") {
		return k.printer.Close(k.generate())
	}
	return k.printer.Close(inventory.WithKeys(ctx, k.cfg, func(ring keys.Ring) error {
		k.ring = ring
		return k.act(ctx)
	}))
}

func (k *keyring) generate() (err error) {
	f, answer := k.flags, any(true)
	if f.IsOn("gen-signature") {
		err = keys.Signing{
			Private:    f.Text("priv"),
			Public:     f.Text("pub"),
			Folder:     f.Text("signature-path"),
			MakeSigner: f.IsOn("auto-create"),
		}.Write(k.cfg)
	} else {
		answer, err = keys.Preseed(f.Text("gen-keys-dir"), f.Text("gen-keys"), k.cfg.Int("keysize"), k.cfg.Text("hash_type"))
	}
	if err != nil {
		return err
	}
	return k.printer.Print(value.DictOf("return", answer), "", 0)
}

func (k *keyring) act(ctx context.Context) error {
	chosen := slices.DeleteFunc(slices.Clone(actions), func(a action) bool { return !k.flags.Changed(a.name) && !k.flags.IsOn(a.name+"-all") })
	switch {
	case len(chosen) == 0:
		return k.list(k.flags.Text("list"))
	case len(chosen) > 1:
		return k.in.UsageError(errors.New("choose one action"))
	case k.flags.Changed(chosen[0].name):
		return chosen[0].do(k, ctx, k.flags.Text(chosen[0].name))
	}
	return chosen[0].do(k, ctx, "*")
}
