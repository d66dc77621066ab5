// Package gitrepo turns the commits of a remote git repository into local folders, with the git program.
// All that it knows is on disk, so several processes can share one copy.
package gitrepo

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Remote is one entry of gitfs_remotes, or of the git pillar.
type Remote struct {
	URL    string
	Branch string // of a pillar's entry, if it names one

	cfg     *config.Config
	prefix  string // of the settings that its options default to
	folder  string // the name of its copy
	options *value.Dict
}

var knownOptions = []string{
	"all_saltenvs", "base", "disable_saltenv_mapping", "env", "fallback", "insecure_auth", "mountpoint", "name", "passphrase", "password",
	"privkey", "pubkey", "ref_types", "refspecs", "root", "saltenv", "saltenv_blacklist", "saltenv_whitelist", "ssl_verify", "update_interval", "user",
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
			address, options, _ := value.OnlyEntry(withOptions)
			r.URL = value.Text(address)
			var err error
			if r.options, err = module.AsDict(options); err != nil {
				return nil, fmt.Errorf("the options of the %s remote %s: %w", prefix, r, err)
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
		r.folder = digest(append(r.refspecs(), r.URL)...)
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
	parsed, err := url.Parse(r.URL)
	if err == nil && parsed.User != nil {
		parsed.User = nil
		return parsed.String()
	}
	scheme, rest, _ := strings.Cut(r.URL, "://")
	if at := strings.LastIndex(rest, "@"); err != nil && at >= 0 { // a password with a "%" or "#" spoils the URL
		return scheme + "://" + rest[at+1:]
	}
	return r.URL
}

// IsCalled reports whether the remote has this URL, or this as its option "name".
func (r *Remote) IsCalled(name string) bool { return name == r.URL || name == r.options.Text("name") }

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

// refspecs returns the option of that name, for a copy that keeps the remote's branches as its own.
func (r *Remote) refspecs() []string {
	specs := value.Strings(r.Option("refspecs"))
	for i, spec := range specs {
		specs[i] = strings.Replace(spec, ":refs/remotes/origin/", ":refs/heads/", 1)
	}
	return specs
}
