package ssh

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// pin is the key that a host must have, if one is given.
type pin struct{ key, fingerprint string }

func (p pin) admits(k knownKey) bool {
	return (p.key == "" || p.key == k.Key) && (p.fingerprint == "" || k.hasFingerprint(p.fingerprint))
}

func (p pin) need(keys []knownKey) need {
	switch {
	case len(keys) == 0:
		return needsAdding
	case slices.ContainsFunc(keys, p.admits):
		return needsNothing
	}
	return needsUpdating
}

type keyArg struct {
	Key string `arg:"key" doc:"The host's key, in base64. With it, the host is not asked."`
}

type fingerprintArg struct {
	Fingerprint string `arg:"fingerprint" doc:"The fingerprint that the host's key must have."`
}

type checkHostArgs struct {
	whoseArgs
	hostArg
	keyArg
	fingerprintArg
	knownFileArg
	portArg
	hashTypeArg
}

func checkKnownHost(ctx context.Context, env *module.Env, a checkHostArgs) (need, error) {
	known, err := lookupArgs{a.whoseArgs, a.hostArg, a.knownFileArg, a.portArg, a.hashTypeArg}.open(ctx, env)
	return pin{a.Key, a.Fingerprint}.need(known.keys), err
}

type hostKeyArgs struct {
	fingerprintArg
	keyArg
	portArg
	wantedKindArg
	knownFileArg
	scanOptions
}

type setHostArgs struct {
	whoseArgs
	hostArg
	hostKeyArgs
}

func (a setHostArgs) open(ctx context.Context, env *module.Env) (knownHost, error) {
	switch {
	case a.Key != "" && len(strings.Fields(a.Kind)) != 1:
		return knownHost{}, errors.New(`Required argument "enc" if using "key" argument.`)
	case strings.ContainsFunc(a.Key, unicode.IsSpace): // ssh passes over any other key that it cannot read.
		return knownHost{}, errInvalidKey
	}
	return lookupArgs{a.whoseArgs, a.hostArg, a.knownFileArg, a.portArg, a.hashTypeArg}.open(ctx, env)
}

// pin is the key if one is given, since then nothing is scanned for a fingerprint to vouch for.
func (a setHostArgs) pin() pin {
	if a.Key != "" {
		return pin{a.Key, ""}
	}
	return pin{"", a.Fingerprint}
}

// newKeys returns what the host's keys are to be replaced with, or nothing if they are right.
func (a setHostArgs) newKeys(ctx context.Context, env *module.Env, stored []knownKey) ([]knownKey, error) {
	wanted := a.pin()
	switch {
	case wanted != pin{} && wanted.need(stored) == needsNothing:
		return nil, nil
	case a.Key != "":
		return []knownKey{{Names: a.Host, Kind: a.Kind, Key: a.Key, Port: a.unusualPort()}}, nil
	}
	offered, said, err := scanArgs{a.hostArg, a.wantedKindArg, a.portArg, a.scanOptions}.scan(ctx, env)
	if err != nil || len(offered) == 0 {
		return nil, cmp.Or(err, errors.New(strings.TrimSuffix("Unable to receive remote host keys: "+said, ": ")))
	}
	// One key with the right fingerprint does not vouch for the others.
	if offered = slices.DeleteFunc(offered, func(k knownKey) bool { return !wanted.admits(k) }); len(offered) == 0 {
		return nil, errors.New("Remote host public keys found but none of their fingerprints match the one you have provided")
	}
	if slices.Equal(keyTexts(offered, ""), keyTexts(stored, a.Kind)) {
		return nil, nil
	}
	return offered, nil
}

func keyTexts(keys []knownKey, kind string) (texts []string) {
	for _, key := range keys {
		if key.isOfKind(kind) {
			texts = append(texts, key.Key)
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// update returns the keys that it wrote.
func (a setHostArgs) update(ctx context.Context, env *module.Env, w *host.Writer, known knownHost) ([]knownKey, error) {
	keys, err := a.newKeys(ctx, env, known.keys)
	if len(keys) == 0 {
		return nil, err
	}
	known.forget(a.Kind)
	for _, key := range keys {
		if a.Key != "" {
			key.Names = known.name
			if a.Hash {
				key.Names = hashFreshly(known.name)
			}
		}
		known.Lines = append(known.Lines, key.Names+" "+key.Kind+" "+key.Key)
	}
	return keys, known.save(ctx, w)
}

func setKnownHost(ctx context.Context, env *module.Env, w *host.Writer, a setHostArgs) (*value.Dict, error) {
	known, err := a.open(ctx, env)
	if err != nil {
		return nil, err
	}
	keys, err := a.update(ctx, env, w, known)
	if len(keys) == 0 {
		return value.DictOf("status", "exists", "keys", keyTexts(known.keys, a.Kind)), err
	}
	return value.DictOf("status", "updated", "old", keysOrNone(known.keys), "new", keys), err
}
