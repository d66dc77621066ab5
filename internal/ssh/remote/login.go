// Package remote reaches a machine with the system's ssh program, so that all
// which the user has set up for it works: aliases, agents, certificates, jump hosts.
package remote

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
)

// HostKeys is what to do about a host whose key is not known.
type HostKeys int

// The policies. Only IgnoreKeys lets a changed key pass.
const (
	CheckKeys     HostKeys = iota // as ssh's configuration says; by default, ask
	AcceptNewKeys                 // remember it
	IgnoreKeys
)

// Prompter asks a person. With secret, the answer is not shown.
type Prompter func(ctx context.Context, question string, secret bool) (string, error)

// Login is how to reach one machine. ssh's own configuration decides what is left empty.
type Login struct {
	Host string
	Port int
	User string // root, unless ssh's configuration names another
	// Key is tried first. With OnlyKey, ssh does not go on to its default keys, such as id_ed25519.
	Key                  string
	OnlyKey              bool
	Password, Passphrase module.Secret
	Timeout              time.Duration // to connect
	TTY                  bool

	HostKeys       HostKeys
	KnownHosts     string
	IdentitiesOnly bool
	ConfigFile     string
	Options        []string // as for -o
	Forwards       []string // as for -R

	Ask Prompter // nil without a terminal
}

// check refuses what could pass for an option, or what a ProxyCommand's %h and %r would hand to a shell.
func (l Login) check() error {
	for what, text := range map[string]string{"host": l.Host, "user": l.User} {
		isOdd := func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`._-:%@+\`, r)
		}
		if strings.HasPrefix(text, "-") || strings.ContainsFunc(text, isOdd) {
			return fmt.Errorf("%w: %q is not a valid %s name", ErrUnusable, text, what)
		}
	}
	if _, err := exec.LookPath("ssh"); err != nil {
		return fmt.Errorf("%w: install the OpenSSH client: %w", ErrUnusable, err)
	}
	return nil
}

// chosenArguments are those that the operator asked for. Of two values for an option, ssh takes the first.
func (l Login) chosenArguments() []string {
	var arguments []string
	if l.User != "" {
		arguments = append(arguments, "-l", l.User)
	}
	if l.Port != 0 {
		arguments = append(arguments, "-p", strconv.Itoa(l.Port))
	}
	for _, option := range l.Options {
		// Rosters quote as for a shell: ProxyCommand="ssh -W %h:%p gate".
		if words, err := shell.Split(option); err == nil && len(words) == 1 {
			option = words[0]
		}
		arguments = append(arguments, "-o", option)
	}
	return arguments
}

// resolved is what ssh's configuration makes of a login.
type resolved struct {
	user, hostname string
	keyAlias       string
	keys           []string
}

// resolve asks ssh, with a configuration that ends in Salt's default user. If ssh cannot tell, connecting will say why.
func (l Login) resolve(ctx context.Context) resolved {
	files := []string{"~/.ssh/config", "/etc/ssh/ssh_config"}
	if l.ConfigFile != "" {
		files = []string{l.ConfigFile}
	}
	var text strings.Builder
	for _, file := range files {
		fmt.Fprintf(&text, "Include %s\nMatch all\n", quoteOption(file))
	}
	probe := exec.CommandContext(ctx, "ssh", append(l.chosenArguments(), "-G", "-F", "/dev/stdin", "--", l.Host)...)
	probe.Stdin = strings.NewReader(text.String() + "User root\n")
	output, _ := probe.Output()
	r := resolved{user: cmp.Or(l.User, "root"), hostname: l.Host}
	for line := range strings.Lines(string(output)) {
		switch option, setting, _ := strings.Cut(strings.TrimSpace(line), " "); option {
		case "user":
			r.user = setting
		case "hostname":
			r.hostname = setting
		case "hostkeyalias":
			r.keyAlias = setting
		case "identityfile":
			r.keys = append(r.keys, setting)
		}
	}
	return r
}

// IsAlias reports whether ssh's configuration gives the host another name.
func (l Login) IsAlias(ctx context.Context) bool {
	return l.check() == nil && !strings.EqualFold(l.resolve(ctx).hostname, l.Host)
}

func quoteOption(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

// arguments is ssh's command line, up to the remote command.
func (l Login) arguments(r resolved) []string {
	const aliveEvery = 15 // seconds; ssh gives up after three are missed
	l.User = r.user
	arguments := append(l.chosenArguments(), "-e", "none")
	if l.TTY {
		arguments = append(arguments, "-tt")
	} else {
		arguments = append(arguments, "-T")
	}
	if l.ConfigFile != "" {
		arguments = append(arguments, "-F", l.ConfigFile)
	}
	for _, forward := range l.Forwards {
		arguments = append(arguments, "-R", forward)
	}
	options := []string{"LogLevel=ERROR", "RemoteCommand=none", fmt.Sprint("ServerAliveInterval=", aliveEvery), fmt.Sprintf("ConnectTimeout=%.0f", l.Timeout.Seconds())}
	for _, option := range slices.Concat(options, l.hostKeyOptions(), l.credentialOptions(r)) {
		arguments = append(arguments, "-o", option)
	}
	return append(arguments, "--", l.Host)
}

func (l Login) hostKeyOptions() (options []string) {
	if l.HostKeys == IgnoreKeys {
		return []string{"StrictHostKeyChecking=no", "UserKnownHostsFile=" + os.DevNull, "GlobalKnownHostsFile=" + os.DevNull}
	}
	if l.HostKeys == AcceptNewKeys {
		options = append(options, "StrictHostKeyChecking=accept-new")
	}
	if l.KnownHosts != "" {
		options = append(options, "UserKnownHostsFile="+quoteOption(l.KnownHosts))
	}
	return options
}

func (l Login) credentialOptions(r resolved) (options []string) {
	if l.Key != "" {
		options = append(options, "IdentityFile="+quoteOption(strings.ReplaceAll(l.Key, "%", "%%")))
	}
	if l.Key != "" && !l.OnlyKey { // naming one key turns off the default ones
		for _, key := range r.keys {
			options = append(options, "IdentityFile="+quoteOption(key))
		}
	}
	if l.IdentitiesOnly {
		options = append(options, "IdentitiesOnly=yes")
	}
	switch {
	case l.Password != "":
		return append(options, "PasswordAuthentication=yes", "NumberOfPasswordPrompts=1")
	case l.Ask == nil:
		options = append(options, "KbdInteractiveAuthentication=no")
	}
	return append(options, "PasswordAuthentication=no")
}
