package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
)

// AskpassName is the name under which ssh runs this program to ask a question. It must then call [Askpass].
const AskpassName = "brine-askpass"

const socketVariable = "BRINE_ASKPASS_SOCKET"

// Askpass passes ssh's question to the process that started ssh, and prints its answer.
// So no secret is ever in a command line, an environment or a file.
func Askpass(ctx context.Context, question string, output io.Writer) error {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", os.Getenv(socketVariable))
	if err != nil {
		return err
	}
	defer conn.Close()
	var answer string
	if err := errors.Join(json.NewEncoder(conn).Encode(question), json.NewDecoder(conn).Decode(&answer)); err != nil {
		return err
	}
	_, err = fmt.Fprintln(output, answer)
	return err
}

// answerer answers the questions of one ssh process, from a private folder.
type answerer struct {
	login    Login
	account  string // as ssh names it in a question: user@host
	dir      string
	listener net.Listener
}

func startAnswerer(ctx context.Context, login Login, r resolved) (*answerer, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	a := &answerer{login: login, account: r.user + "@" + cmp.Or(r.keyAlias, r.hostname)}
	if a.dir, err = os.MkdirTemp("", "brine-ssh-"); err != nil {
		return nil, err
	}
	if err = os.Symlink(self, filepath.Join(a.dir, AskpassName)); err == nil {
		a.listener, err = new(net.ListenConfig).Listen(ctx, "unix", filepath.Join(a.dir, "socket"))
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(a.dir))
	}
	go a.serve(ctx)
	return a, nil
}

func (a *answerer) environment() []string {
	// Before OpenSSH 8.4, ssh asks only if it has a DISPLAY and no terminal.
	return append(os.Environ(), "SSH_ASKPASS="+filepath.Join(a.dir, AskpassName), "SSH_ASKPASS_REQUIRE=force",
		"DISPLAY="+cmp.Or(os.Getenv("DISPLAY"), "none"), socketVariable+"="+a.listener.Addr().String())
}

func (a *answerer) logPath() string { return filepath.Join(a.dir, "log") }

func (a *answerer) close() {
	_ = a.listener.Close()
	_ = os.RemoveAll(a.dir) // it holds no secret
}

func (a *answerer) serve(ctx context.Context) {
	for {
		conn, err := a.listener.Accept()
		if err != nil {
			return
		}
		var question string
		if json.NewDecoder(conn).Decode(&question) == nil {
			if answer, ok := a.answer(ctx, question); ok {
				_ = json.NewEncoder(conn).Encode(answer) // without it, ssh fails and says why
			}
		}
		_ = conn.Close()
	}
}

func (a *answerer) answer(ctx context.Context, question string) (answer string, ok bool) {
	isHostKey := strings.Contains(question, "(yes/no")
	switch {
	case a.login.Passphrase != "" && strings.HasPrefix(question, "Enter passphrase for"):
		return string(a.login.Passphrase), true
	case a.login.Password != "" && a.asksForPassword(question):
		return string(a.login.Password), true
	case a.login.Ask == nil:
		return "no", isHostKey
	}
	answer, err := a.login.Ask(ctx, question, !isHostKey)
	return answer, err == nil
}

// asksForPassword is false for a jump host's question: it must not learn the target's password.
func (a *answerer) asksForPassword(question string) bool {
	isOurs := strings.HasPrefix(question, a.account+"'s ") || strings.HasPrefix(question, "("+a.account+") ") || !strings.Contains(question, "@")
	return isOurs && strings.Contains(strings.ToLower(question), "password") && !strings.HasPrefix(question, "Enter passphrase for")
}
