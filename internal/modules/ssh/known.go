package ssh

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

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

const usualPort = 22

type portArg struct {
	Port int `arg:"port" doc:"The host's port, if it is not 22."`
}

// unusualPort returns 0 for ssh's own.
func (a portArg) unusualPort() int {
	if a.Port == usualPort {
		return 0
	}
	return a.Port
}

func (a portArg) qualify(name string) string {
	name = strings.ToLower(name)
	if a.unusualPort() == 0 {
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

func keysOrNone(keys []knownKey) any {
	if len(keys) == 0 {
		return nil
	}
	return keys
}

func knownEntries(ctx context.Context, env *module.Env, a lookupArgs) (any, error) {
	known, err := a.open(ctx, env)
	return keysOrNone(known.keys), err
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
