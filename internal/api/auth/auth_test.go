package auth

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// service has its log, its audit record and its store under root_dir.
func service(t *testing.T, settings string) *Service {
	t.Helper()
	dir := t.TempDir()
	data, err := yaml.LoadString(settings + "\nroot_dir: " + dir)
	must(t, err)
	database, err := store.Open(t.Context(), filepath.Join(dir, "master.db"))
	must(t, err)
	log, err := os.Create(filepath.Join(dir, "log"))
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(database.Close(), log.Close())) })
	return New(config.MasterDefaults().With(data.(*value.Dict)), slog.New(slog.NewTextHandler(log, nil)), database)
}

// grantsAfter returns what a login is granted, or "" if it is refused.
func grantsAfter(t *testing.T, s *Service, backend, name, password string) string {
	t.Helper()
	session, err := s.Login(t.Context(), control.Credentials{Backend: backend, Username: name, Password: module.Secret(password)}, "here")
	if errors.Is(err, ErrRefused) {
		return ""
	}
	must(t, err)
	grants, err := session.Grants.Unpack()
	must(t, err)
	return value.Repr(grants)
}

const shared = "sharedsecret: correct-horse\nexternal_auth: {sharedsecret: {ann: [a], 'dev-.*': [b], '*': [c]}}"

var ann = control.Credentials{Backend: "sharedsecret", Username: "ann", Password: "correct-horse"}

func TestEntriesByName(t *testing.T) {
	s := service(t, shared)
	for name, want := range map[string]string{"ann": "['a']", "dev-1": "['b']", "annie": "['c']", "": "", "a\nb": ""} {
		if got := grantsAfter(t, s, "sharedsecret", name, "correct-horse"); got != want {
			t.Errorf("%q is granted %s", name, got)
		}
	}
	if got := grantsAfter(t, service(t, shared+"\npermissive_acl: True"), "sharedsecret", "ann", "correct-horse"); got != "['a', 'c']" {
		t.Errorf("with permissive_acl, ann is granted %s", got)
	}
	if got := grantsAfter(t, service(t, "external_auth: {sharedsecret: {ann: [a]}}"), "sharedsecret", "ann", "None"); got != "" {
		t.Errorf("without a secret, ann is granted %s", got)
	}
}

func TestATokenEndsOnTime(t *testing.T) {
	s, now := service(t, shared), time.Now()
	s.now = func() time.Time { return now }
	greedy := ann
	greedy.Lifetime = 1000 * time.Hour
	session, err := s.Login(t.Context(), greedy, "here")
	must(t, err)
	now = now.Add(12*time.Hour - time.Nanosecond)
	must(t, s.Prune(t.Context()))
	_, err = s.Session(t.Context(), session.Token)
	must(t, err)
	now = now.Add(time.Nanosecond)
	if _, err := s.Session(t.Context(), session.Token); !errors.Is(err, ErrNoSession) {
		t.Errorf("the first use after expiry gave %v", err)
	}
	must(t, s.Prune(t.Context()))
	if left, err := s.tokens.All(t.Context()); len(left) > 0 || err != nil {
		t.Errorf("%d tokens are left: %v", len(left), err)
	}
}

func TestFailuresAreThrottled(t *testing.T) {
	s, now := service(t, shared), time.Now()
	s.now = func() time.Time { return now }
	for range 10 {
		grantsAfter(t, s, "sharedsecret", "ann", "wrong")
	}
	if _, err := s.Login(t.Context(), ann, "here"); !errors.Is(err, control.ErrThrottled) {
		t.Errorf("the eleventh login gave %v", err)
	}
	_, err := s.Login(t.Context(), ann, "elsewhere")
	must(t, err)
	now = now.Add(time.Minute)
	_, err = s.Login(t.Context(), ann, "here")
	must(t, err)
}

func TestNoSecretIsWrittenDown(t *testing.T) {
	s := service(t, shared)
	grantsAfter(t, s, "sharedsecret", "ann", "wrong-horse")
	session, err := s.Login(t.Context(), ann, "here")
	must(t, err)
	dir := s.cfg.Text("root_dir")
	for _, name := range []string{"log", "var/log/salt/audit", "master.db-wal"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		if !strings.Contains(string(text), "ann") || strings.Contains(string(text), "-horse") || strings.Contains(string(text), string(session.Token)) {
			t.Errorf("%s lacks the user, or holds a secret", name)
		}
	}
}

func TestFiles(t *testing.T) {
	for settings, text := range map[string]string{
		"":                   "\ufeffann:password\r\nbob:other",
		"^hashtype: sha256,": "short\nann:5e884898da28047151d0e56f8dc6292773603d0d6aabbdd62a11ef721d1542d8\n",
		"^field_separator: '|', ^username_field: 3, ^password_field: 1,": "password|x|ann\n",
		"^filetype: htpasswd,":            "ann:$apr1$abcdefgh$FBwExRW4dCc8aL.OvjpIE1\n",
		"^filetype: htpasswd, ":           "ann:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g=\n",
		"^filetype: htdigest, ^realm: r,": "ann:other:0\nann:r:dec3d2ffc0eae75d5ac4267a2404703c\n",
	} {
		path := filepath.Join(t.TempDir(), "users")
		must(t, os.WriteFile(path, []byte(text), 0o600))
		s := service(t, fmt.Sprintf("external_auth: {file: {%s ^filename: %s, '*': [a]}}", settings, path))
		if grantsAfter(t, s, "file", "ann", "password") != "['a']" || grantsAfter(t, s, "file", "ann", "other") != "" || grantsAfter(t, s, "file", "bob", "password") != "" {
			t.Errorf("%q lets the wrong logins in", text)
		}
	}
	if err := (passwordFile{"ann:rqXexS6ZhobKA"}).checkHtpasswd("ann", "rqXexS6ZhobKA"); err == nil {
		t.Error("a hash is its own password")
	}
}
