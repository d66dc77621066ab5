package ssh

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// knownKey is a line of a known_hosts file.
type knownKey struct {
	Names       string `value:"hostname"`
	Key         string `value:"key"`
	Kind        string `value:"enc"`
	Fingerprint string `value:"fingerprint,omitempty"`
}

// parseKnown passes over comments, and lines marked @revoked or @cert-authority.
func parseKnown(line string) (knownKey, bool) {
	words := strings.Fields(line)
	if len(words) < 3 || strings.ContainsAny(words[0][:1], "#@") || !isKey(words[2]) {
		return knownKey{}, false
	}
	return knownKey{Names: words[0], Kind: words[1], Key: words[2]}, true
}

// hashName hides a name as ssh-keygen -H does.
func hashName(name string, salt []byte) string {
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(name))
	return "|1|" + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func hashFreshly(name string) string { return hashName(name, []byte(rand.Text()[:sha1.Size])) }

// otherNames returns the key's names but this one, and whether it has this one.
func (k knownKey) otherNames(name string) ([]string, bool) {
	if parts := strings.Split(k.Names, "|"); len(parts) == 4 {
		salt, _ := base64.StdEncoding.DecodeString(parts[2])
		return nil, hashName(name, salt) == k.Names
	}
	names := strings.Split(k.Names, ",")
	others := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return strings.EqualFold(other, name) })
	return others, len(others) < len(names)
}

// isOfKind takes a short name such as rsa too. Every key is of the empty kind.
func (k knownKey) isOfKind(kind string) bool { return strings.Contains(k.Kind, kind) }

// hasFingerprint takes Salt's hexadecimal form, and OpenSSH's "SHA256:".
func (k knownKey) hasFingerprint(fingerprint string) bool {
	raw, _ := base64.StdEncoding.DecodeString(k.Key)
	sum := sha256.Sum256(raw)
	return strings.EqualFold(k.Fingerprint, fingerprint) || fingerprint == "SHA256:"+base64.RawStdEncoding.EncodeToString(sum[:])
}

// knownHost is one host's part of a known_hosts file.
type knownHost struct {
	keyFile
	name string // as the file has it: with brackets and the port, unless that is 22
	keys []knownKey
}

type whoseArgs struct {
	User string `arg:"user" doc:"Whose file. Without a user, the system's."`
}

type hostArg struct {
	Host string `arg:"hostname,required" doc:"The host."`
}

type knownFileArg struct {
	Config string `arg:"config" doc:"The file, absolute or within the home. By default .ssh/known_hosts or /etc/ssh/ssh_known_hosts."`
}

func (a knownFileArg) path(user string) string {
	if user == "" {
		return cmp.Or(a.Config, "/etc/ssh/ssh_known_hosts")
	}
	return cmp.Or(a.Config, ".ssh/known_hosts")
}

type portArg struct {
	Port int `arg:"port" doc:"The host's port, if it is not 22."`
}

func (a portArg) qualify(name string) string {
	name = strings.ToLower(name)
	if a.Port == 0 || a.Port == 22 {
		return name
	}
	return fmt.Sprintf("[%s]:%d", name, a.Port)
}

type lookupArgs struct {
	whoseArgs
	hostArg
	knownFileArg
	portArg
	hashTypeArg
}

func (a lookupArgs) open(ctx context.Context, env *module.Env) (known knownHost, err error) {
	if len(strings.Fields(a.Host)) != 1 || strings.HasPrefix(a.Host, "-") {
		return known, fmt.Errorf("'%s' is not a host name", a.Host)
	}
	known.name = a.qualify(a.Host)
	if known.keyFile, err = openKeyFile(ctx, env, a.User, a.path(a.User)); err != nil {
		return known, err
	}
	known.keys, err = a.describe(known.Lines, known.name)
	return known, err
}

// describe returns the keys among some lines that are the named host's, or all of them if there is no name.
func (a hashTypeArg) describe(lines []string, name string) (keys []knownKey, err error) {
	for _, line := range lines {
		key, valid := parseKnown(line)
		if _, named := key.otherNames(name); valid && (named || name == "") {
			if key.Fingerprint, err = a.fingerprint(key.Key); err != nil {
				return nil, err
			}
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// forget takes the host out of the lines of one kind of key, and tells where it was.
func (k knownHost) forget(kind string) (report string) {
	var kept []string
	for i, line := range k.Lines {
		key, _ := parseKnown(line)
		others, named := key.otherNames(k.name)
		if !named || !key.isOfKind(kind) {
			kept = append(kept, line)
			continue
		}
		report += fmt.Sprintf("# Host %s found: line %d\n", k.name, i+1)
		if len(others) > 0 {
			kept = append(kept, strings.Replace(line, key.Names, strings.Join(others, ","), 1))
		}
	}
	k.Lines = kept
	return report + k.Path + " updated."
}

func orNone(keys []knownKey) any {
	if len(keys) == 0 {
		return nil
	}
	return keys
}

func knownEntries(ctx context.Context, env *module.Env, a lookupArgs) (any, error) {
	known, err := a.open(ctx, env)
	return orNone(known.keys), err
}

type wantedKindArg struct {
	Kind string `arg:"enc" doc:"The type of key, such as ssh-ed25519."`
}

type scanOptions struct {
	Hash    bool `arg:"hash_known_hosts" default:"true" doc:"Hash the host's name."`
	Timeout int  `arg:"timeout" default:"5" doc:"Seconds to wait for the host."`
	hashTypeArg
}

type scanArgs struct {
	hostArg
	wantedKindArg
	portArg
	scanOptions
}

func (a scanArgs) scan(ctx context.Context, env *module.Env) (keys []knownKey, said string, err error) {
	command := host.Cmd("ssh-keyscan", "-T", strconv.Itoa(a.Timeout), "-p", strconv.Itoa(cmp.Or(a.Port, 22)))
	if a.Kind != "" {
		command.Args = append(command.Args, "-t", a.Kind)
	}
	if a.Hash {
		command.Args = append(command.Args, "-H")
	}
	command.Args = append(command.Args, "--", a.Host)
	result, err := env.Host.Probe(ctx, command)
	keys, describeErr := a.describe(tool.Lines(result.Stdout), "")
	return keys, strings.TrimSpace(result.Stderr), cmp.Or(err, describeErr)
}

func receiveEntries(ctx context.Context, env *module.Env, a scanArgs) (any, error) {
	keys, _, err := a.scan(ctx, env)
	return orNone(keys), err
}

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
		return []knownKey{{Names: a.Host, Kind: a.Kind, Key: a.Key}}, nil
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
	return value.DictOf("status", "updated", "old", orNone(known.keys), "new", keys), err
}

func removeKnownHost(ctx context.Context, env *module.Env, w *host.Writer, a lookupArgs) (*value.Dict, error) {
	known, err := a.open(ctx, env)
	if err != nil {
		return nil, err
	}
	return value.DictOf("status", "removed", "comment", known.forget("")), known.save(ctx, w)
}

type hashHostsArgs struct {
	whoseArgs
	knownFileArg
}

func hashKnownHosts(ctx context.Context, env *module.Env, w *host.Writer, a hashHostsArgs) (*value.Dict, error) {
	file, err := openKeyFile(ctx, env, a.User, a.path(a.User))
	if err != nil || !file.Exists {
		return nil, cmp.Or(err, fmt.Errorf("Known hosts file %s does not exist", file.Path))
	}
	var lines []string
	for _, line := range file.Lines {
		key, valid := parseKnown(line)
		if !valid || strings.ContainsAny(key.Names, "|*?!") {
			lines = append(lines, line)
			continue
		}
		for name := range strings.SplitSeq(strings.ToLower(key.Names), ",") {
			lines = append(lines, strings.Replace(line, key.Names, hashFreshly(name), 1))
		}
	}
	file.Lines = lines
	return value.DictOf("status", "updated", "comment", file.Path+" updated."), file.save(ctx, w)
}
