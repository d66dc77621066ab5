// Package auth is external_auth: it checks passwords, issues tokens, says what each user is
// granted, and keeps the audit record. It runs in the master, so that the API and salt -a
// meet one check, and a cluster shares its tokens.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Refusals, which do not say which part of a credential was wrong.
var (
	ErrRefused   = fmt.Errorf("%w: Could not authenticate using provided credentials", control.ErrDenied)
	ErrNoSession = fmt.Errorf("%w: the token is missing, unknown or expired", control.ErrDenied)
)

var errWrongPassword = errors.New("wrong name or password")

// account is what a backend knows of a user.
type account struct {
	Groups []string `json:"groups,omitempty"`
	// Units has the minions of each target of the form ldap(DN).
	Units map[string][]string `json:"units,omitempty"`
}

// A backend checks a password that is not empty. Its error is errWrongPassword, unless it could not check.
type backend func(ctx context.Context, cfg *config.Config, username, password string) (account, error)

var backends = map[string]backend{"file": checkFile, "ldap": checkLDAP, "pam": checkPAM, "sharedsecret": checkSharedSecret}

// record is what the store has under a token's hash.
type record struct {
	Session control.Session `json:"session"`
	Account account         `json:"account"`
}

// Service logs users in. It is safe for concurrent use.
type Service struct {
	cfg      *config.Config
	log      *slog.Logger
	tokens   store.Bank
	now      func() time.Time
	checks   chan struct{} // holds one for each password that is being checked
	failures throttle
}

// New returns the service of a master, and warns of each backend in its settings that Brine lacks.
func New(cfg *config.Config, log *slog.Logger, database *store.Store) *Service {
	const checksAtOnce = 8
	for name := range cfg.Dict("external_auth").Named() {
		if backends[name] == nil {
			log.Warn("Brine does not support the backend '" + name + "' of external_auth, so nobody can log in through it")
		}
	}
	return &Service{
		cfg: cfg, log: log, tokens: database.Reserved("tokens"), now: time.Now,
		checks: make(chan struct{}, checksAtOnce), failures: throttle{limit: cfg.Int("eauth_failures_per_minute")},
	}
}

// Login begins a session for a user who knows the password and is granted something. origin is where the request came from.
func (s *Service) Login(ctx context.Context, credentials control.Credentials, origin string) (*control.Session, error) {
	const longestName = 256
	if len(credentials.Username) > longestName || len(credentials.Backend) > longestName {
		return nil, ErrRefused
	}
	found, err := s.check(ctx, credentials, origin)
	if errors.Is(err, control.ErrThrottled) { // which a flood must not write down
		return nil, err
	}
	s.Audit(ctx, Entry{User: credentials.Username, Backend: credentials.Backend, Origin: origin, Action: control.Login}, err)
	if err != nil {
		s.log.WarnContext(ctx, fmt.Sprintf("The login of %q through %q failed: %v", credentials.Username, credentials.Backend, err), "from", origin)
		return nil, ErrRefused
	}
	start := s.now()
	session := control.Session{Backend: credentials.Backend, User: credentials.Username, Start: start, Expire: start.Add(s.lifetime(credentials))}
	text, err := json.Marshal(record{session, found})
	if err != nil {
		return nil, err
	}
	token := newToken()
	if err := s.tokens.Put(hashOf(token), wire.Pack(value.Str(text))); err != nil {
		return nil, fmt.Errorf("the token could not be kept: %w", err)
	}
	return s.complete(record{session, found}, token), nil
}

func (s *Service) check(ctx context.Context, credentials control.Credentials, origin string) (account, error) {
	const longestCheck = 30 * time.Second
	if s.failures.isSpent(s.now(), origin, credentials.Username) {
		return account{}, control.ErrThrottled
	}
	ctx, cancel := context.WithTimeout(ctx, longestCheck)
	defer cancel()
	select {
	case s.checks <- struct{}{}:
		defer func() { <-s.checks }()
	case <-ctx.Done():
		return account{}, ctx.Err()
	}
	if s.failures.isSpent(s.now(), origin, credentials.Username) { // by those that were ahead in the queue
		return account{}, control.ErrThrottled
	}
	found, err := s.ask(ctx, credentials)
	if err != nil {
		s.failures.add(s.now(), origin, credentials.Username)
	}
	return found, err
}

func (s *Service) ask(ctx context.Context, credentials control.Credentials) (account, error) {
	check := backends[credentials.Backend]
	name := credentials.Username
	password := string(credentials.Password)
	switch {
	case check == nil || !s.cfg.Dict("external_auth").Has(credentials.Backend):
		return account{}, errors.New("external_auth has no such backend")
	case name == "" || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return account{}, errWrongPassword
	case password == "" || strings.Contains(password, "\x00"): // LDAP takes the first for anonymous, and PAM stops at the second
		return account{}, errWrongPassword
	}
	found, err := check(ctx, s.cfg, name, password)
	if err == nil && len(grantsOf(s.cfg, credentials.Backend, name, found)) == 0 {
		err = errors.New("external_auth grants the user nothing")
	}
	return found, err
}

func (s *Service) lifetime(credentials control.Credentials) time.Duration {
	const setting = "token_expire_user_override"
	mayChoose := s.cfg.Get(setting) == value.True || slices.Contains(value.Strings(s.cfg.Dict(setting).Get(credentials.Backend)), credentials.Username)
	if mayChoose && credentials.Lifetime > 0 {
		return credentials.Lifetime
	}
	return time.Duration(s.cfg.Int("token_expire")) * time.Second
}

// Session returns a token's session, with what the settings grant its user now.
func (s *Service) Session(ctx context.Context, token module.Secret) (*control.Session, error) {
	data, err := s.tokens.Get(ctx, hashOf(token))
	if err != nil {
		return nil, err
	}
	kept, isLive := s.read(data)
	if !isLive || len(grantsOf(s.cfg, kept.Session.Backend, kept.Session.User, kept.Account)) == 0 {
		return nil, ErrNoSession
	}
	return s.complete(kept, token), nil
}

// complete adds to a session what the store does not have.
func (s *Service) complete(kept record, token module.Secret) *control.Session {
	session := kept.Session
	session.Token, session.Groups = token, kept.Account.Groups
	session.Grants = wire.Pack(value.NewList(grantsOf(s.cfg, session.Backend, session.User, kept.Account)...))
	return &session
}

func (s *Service) read(data wire.Data) (kept record, isLive bool) {
	text, err := data.Unpack()
	if err == nil {
		err = json.Unmarshal([]byte(value.Text(text)), &kept)
	}
	return kept, err == nil && s.now().Before(kept.Session.Expire)
}

// Logout ends a token's session.
func (s *Service) Logout(token module.Secret) error { return s.tokens.Delete(hashOf(token)) }

// Prune removes the tokens that have expired.
func (s *Service) Prune(ctx context.Context) error {
	all, err := s.tokens.All(ctx)
	for hash, data := range all {
		if _, isLive := s.read(data); !isLive && err == nil {
			err = s.tokens.Delete(hash)
		}
	}
	return err
}

// newToken is in hex, which clients expect.
func newToken() module.Secret {
	var random [20]byte
	rand.Read(random[:])
	return module.Secret(hex.EncodeToString(random[:]))
}

func hashOf(token module.Secret) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// verdict compares in a time that tells nothing of the expected text.
func verdict(given, expected string) error {
	a := sha256.Sum256([]byte(given))
	b := sha256.Sum256([]byte(expected))
	if subtle.ConstantTimeCompare(a[:], b[:]) != 1 {
		return errWrongPassword
	}
	return nil
}

func checkSharedSecret(_ context.Context, cfg *config.Config, _, password string) (account, error) {
	if !cfg.Bool("sharedsecret") {
		return account{}, errors.New("the setting sharedsecret is empty")
	}
	return account{}, verdict(password, value.String(cfg.Get("sharedsecret")))
}
