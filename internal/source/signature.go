package source

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Signers are the arguments that say whose OpenPGP signatures count. States embed them.
type Signers struct {
	HashSignature value.Value `arg:"source_hash_sig" doc:"The address of the source_hash file's detached signature, or True for an attached one."`
	Any           []string    `arg:"signed_by_any" doc:"Key fingerprints, of which one must have signed."`
	All           []string    `arg:"signed_by_all" doc:"Key fingerprints, all of which must have signed."`
	Keyring       string      `arg:"keyring" doc:"A keyring file to use in place of the default one."`
	Home          string      `arg:"gnupghome" doc:"GnuPG's home folder."`
}

// verifySignature has gpg check a file, so that the machine's own keyrings apply. more are further options for it.
func verifySignature(ctx context.Context, env *module.Env, file string, signature value.Value, options Options, more ...string) error {
	signers := options.Signers
	command := append([]string{"gpg", "--batch", "--status-fd", "1"}, more...)
	if signers.Home != "" {
		command = append(command, "--homedir", signers.Home)
	}
	if signers.Keyring != "" {
		command = append(command, "--no-default-keyring", "--keyring", signers.Keyring)
	}
	command = append(command, "--verify", "--")
	if address, detached := signature.(value.Str); detached {
		location, err := Parse(string(address), env.Saltenv())
		if err != nil {
			return err
		}
		local, err := Get(ctx, env, location, Options{SkipTLS: options.SkipTLS})
		if err != nil {
			return fmt.Errorf("signature: %w", err)
		}
		command = append(command, local)
	}
	result, err := env.Host.Probe(ctx, host.Cmd(append(command, file)...))
	if err == nil {
		err = signers.judge(result)
	}
	if err != nil {
		return fmt.Errorf("The file's signature could not be verified: %w", err)
	}
	return nil
}

// readSigned returns the text of a hash file that its signature covers. With an
// attached signature that is not all of it: anyone can add lines around the signed part.
func readSigned(ctx context.Context, env *module.Env, file string, options Options) (string, error) {
	signature := options.Signers.HashSignature
	if _, detached := signature.(value.Str); detached {
		if err := verifySignature(ctx, env, file, signature, options); err != nil {
			return "", err
		}
		return readHashFile(env, file)
	}
	scratch, remove, err := env.Host.TempDir()
	if err != nil {
		return "", err
	}
	defer remove()
	signed := filepath.Join(scratch, "signed")
	if err := verifySignature(ctx, env, file, signature, options, "--output", signed); err != nil {
		return "", err
	}
	return readHashFile(env, signed)
}

// judge reads gpg's status lines, in which a good signature is a GOODSIG and then a VALIDSIG.
func (s Signers) judge(result host.Result) error {
	var fingerprints []string
	good := false
	for line := range strings.Lines(result.Stdout) {
		switch words := strings.Fields(line); {
		case len(words) < 3:
		case words[1] == "GOODSIG":
			good = true
		case words[1] == "VALIDSIG" && good:
			fingerprints = append(fingerprints, words[2], words[len(words)-1])
			good = false
		}
	}
	signed := func(key string) bool { return slices.Contains(fingerprints, strings.ToUpper(key)) }
	for _, key := range s.All {
		if !signed(key) {
			return fmt.Errorf("the key %s has not signed it", key)
		}
	}
	switch {
	case len(s.Any) > 0 && !slices.ContainsFunc(s.Any, signed):
		return fmt.Errorf("none of the keys %s has signed it", strings.Join(s.Any, ", "))
	case len(s.Any)+len(s.All) == 0 && result.Code != 0:
		return result.Err()
	case len(fingerprints) == 0:
		return errors.New("it has no valid signature")
	}
	return nil
}
