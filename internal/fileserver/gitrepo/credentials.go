package gitrepo

import (
	"errors"
	"fmt"
	"net/url"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// Both helpers read their secrets from the environment. The second declines ssh's other questions, such as whether to trust a host.
const (
	passwordHelper   = `!f() { printf 'username=%s\npassword=%s\n' "$BRINE_GIT_USER" "$BRINE_GIT_PASSWORD"; }; f`
	passphraseHelper = "#!/bin/sh\ncase $1 in \"Enter passphrase\"*) printf '%s\\n' \"$BRINE_GIT_PASSPHRASE\" ;; *) exit 1 ;; esac\n"
)

// fetchEnvironment carries the URL and credentials, which a command line would show to every user.
type fetchEnvironment struct {
	variables []string
	settings  int
}

func (e *fetchEnvironment) export(name, text string) {
	e.variables = append(e.variables, name+"="+text)
}

func (e *fetchEnvironment) configure(key, text string) {
	e.export(fmt.Sprint("GIT_CONFIG_KEY_", e.settings), key)
	e.export(fmt.Sprint("GIT_CONFIG_VALUE_", e.settings), text)
	e.settings++
}

// prepareFetch returns the variables of a fetch. The remote's folder must exist.
func (r *Remote) prepareFetch() ([]string, error) {
	var e fetchEnvironment
	e.export("GIT_TERMINAL_PROMPT", "0")
	e.configure("remote.origin.url", r.URL)
	e.configure("gc.autoDetach", "false")
	if !value.Truth(r.Option("ssl_verify")) {
		e.configure("http.sslVerify", "false")
	}
	err := errors.Join(r.offerPassword(&e), r.offerKey(&e))
	e.export("GIT_CONFIG_COUNT", fmt.Sprint(e.settings))
	return e.variables, err
}

// offerPassword offers it only to the remote's own server, and not to one that it redirects to.
func (r *Remote) offerPassword(e *fetchEnvironment) error {
	address, _ := url.Parse(r.URL) // one like git@host:path is no URL
	switch {
	case r.Text("user") == "" || address == nil || (address.Scheme != "http" && address.Scheme != "https"):
		return nil
	case address.Scheme == "http" && !value.Truth(r.Option("insecure_auth")):
		return errors.New("a password is not sent over plain http unless insecure_auth is set")
	}
	e.configure("credential.helper", "") // so that none of the account's own stores it
	e.configure("credential."+address.Scheme+"://"+address.Host+".helper", passwordHelper)
	e.export("BRINE_GIT_USER", r.Text("user"))
	e.export("BRINE_GIT_PASSWORD", r.Text("password"))
	return nil
}

func (r *Remote) offerKey(e *fetchEnvironment) error {
	if r.Text("privkey") == "" {
		return nil
	}
	ssh := "ssh -o IdentitiesOnly=yes -o PreferredAuthentications=publickey -i " + shell.Quote(r.Text("privkey"))
	if r.Text("passphrase") == "" {
		e.export("GIT_SSH_COMMAND", ssh+" -o BatchMode=yes")
		return nil
	}
	e.export("GIT_SSH_COMMAND", ssh+" -o BatchMode=no")
	e.export("SSH_ASKPASS", r.path("askpass"))
	e.export("SSH_ASKPASS_REQUIRE", "force")
	e.export("DISPLAY", "none") // OpenSSH before 8.4 asks only if there is one
	e.export("BRINE_GIT_PASSPHRASE", r.Text("passphrase"))
	return host.New().WriteText(r.path("askpass"), passphraseHelper, host.Attributes{Mode: new(host.Mode(0o700))})
}
