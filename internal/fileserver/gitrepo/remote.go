// Package gitrepo turns the commits of a remote git repository into local folders, with the git program.
// All that it knows is on disk, so several processes can share one copy.
package gitrepo

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// Remote is one entry of gitfs_remotes, or of the git pillar.
type Remote struct {
	URL    string
	Branch string // of a pillar's entry, if it names one

	cfg     *config.Config
	prefix  string // of the settings that its options default to
	options *value.Dict
}

var knownOptions = []string{
	"all_saltenvs", "base", "disable_saltenv_mapping", "env", "fallback", "insecure_auth", "mountpoint", "name", "passphrase", "password",
	"privkey", "pubkey", "ref_types", "root", "saltenv", "saltenv_blacklist", "saltenv_whitelist", "ssl_verify", "update_interval", "user",
}

// Parse reads a list of remotes: each is a URL, or maps one to a list of options.
// prefix is "gitfs" or "git_pillar".
func Parse(cfg *config.Config, prefix string, entries value.Value) ([]*Remote, error) {
	var remotes []*Remote
	for _, entry := range value.Listify(entries) {
		r := &Remote{URL: value.String(entry), cfg: cfg, prefix: prefix}
		if withOptions, ok := entry.(*value.Dict); ok {
			if withOptions.Len() != 1 {
				return nil, fmt.Errorf("a %s remote must map one URL to a list of options; check its indentation", prefix)
			}
			for address, options := range withOptions.Named() {
				r.URL, r.options = address, Flatten(options)
			}
		}
		if branch, address, ok := strings.Cut(r.URL, " "); ok && prefix == "git_pillar" {
			r.Branch, r.URL = branch, strings.TrimSpace(address)
		}
		for name := range r.options.Named() {
			if !slices.Contains(knownOptions, name) {
				return nil, fmt.Errorf("the %s remote %s: Brine does not support the option '%s'", prefix, r, name)
			}
		}
		remotes = append(remotes, r)
	}
	return remotes, nil
}

// Flatten merges a list of mappings, the form that Salt's options take.
func Flatten(list value.Value) *value.Dict {
	merged := value.NewDict()
	for _, item := range value.Listify(list) {
		mapping, _ := item.(*value.Dict)
		merged.Update(mapping)
	}
	return merged
}

// String returns the URL without its credentials.
func (r *Remote) String() string {
	if parsed, err := url.Parse(r.URL); err == nil && parsed.User != nil {
		parsed.User = nil
		return parsed.String()
	}
	return r.URL
}

// Own returns the options that the remote itself sets. It may be nil.
func (r *Remote) Own() *value.Dict { return r.options }

// Option returns the remote's own option, or else the setting for all remotes.
func (r *Remote) Option(name string) value.Value {
	if r.options.Has(name) {
		return r.options.Get(name)
	}
	return r.cfg.Get(r.prefix + "_" + name)
}

// Text is [Remote.Option] as text; unset gives "".
func (r *Remote) Text(name string) string {
	if option := r.Option(name); !value.IsNone(option) {
		return value.String(option)
	}
	return ""
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// fetchEnvironment carries the URL and credentials, which a command line would show to every user.
func (r *Remote) fetchEnvironment() ([]string, error) {
	settings := [][2]string{{"remote.origin.url", r.URL}, {"gc.autoDetach", "false"}}
	environment := []string{"GIT_TERMINAL_PROMPT=0"}
	if !value.Truth(r.Option("ssl_verify")) {
		settings = append(settings, [2]string{"http.sslVerify", "false"})
	}
	if user := r.Text("user"); user != "" && strings.HasPrefix(r.URL, "http") {
		if strings.HasPrefix(r.URL, "http://") && !value.Truth(r.Option("insecure_auth")) {
			return nil, errors.New("a password is not sent over plain http unless insecure_auth is set")
		}
		header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+r.Text("password")))
		settings = append(settings, [2]string{"http.extraHeader", header})
	}
	if r.Text("passphrase") != "" {
		return nil, errors.New("Brine does not support a key with a passphrase: load it into an ssh-agent")
	}
	if key := r.Text("privkey"); key != "" {
		environment = append(environment, "GIT_SSH_COMMAND=ssh -o BatchMode=yes -o IdentitiesOnly=yes -i "+shell.Quote(key))
	}
	for i, setting := range settings {
		environment = append(environment, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[1]))
	}
	return append(environment, fmt.Sprint("GIT_CONFIG_COUNT=", len(settings))), nil
}
