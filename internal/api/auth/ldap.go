package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/go-ldap/ldap/v3"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/tlsclient"
	"github.com/brine-cm/brine/internal/value"
)

// directory is one login's connection to an LDAP server.
type directory struct {
	cfg      *config.Config
	conn     *ldap.Conn
	username string
}

func (d directory) setting(name, usual string) string {
	if set := d.cfg.Get("auth.ldap." + name); !value.IsNone(set) {
		return value.String(set)
	}
	return usual
}

func (d directory) isOn(name string) bool { return d.cfg.Bool("auth.ldap." + name) }

var usernameMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{\s*username\s*\}\}`) })

// filled returns a setting with the user's name, escaped, in the place of {{ username }}.
func (d directory) filled(name string, escape func(string) string) (string, error) {
	template := d.setting(name, "")
	if rest := usernameMark().ReplaceAllLiteralString(template, ""); strings.Contains(rest, "{{") || strings.Contains(rest, "{%") {
		return "", fmt.Errorf("auth.ldap.%s may hold no Jinja but {{ username }}", name)
	}
	if !usernameMark().MatchString(template) {
		return "", fmt.Errorf("auth.ldap.%s must hold {{ username }}", name)
	}
	return usernameMark().ReplaceAllLiteralString(template, escape(d.username)), nil
}

func checkLDAP(ctx context.Context, cfg *config.Config, username, password string) (found account, err error) {
	d := directory{cfg: cfg, username: username}
	if d.conn, err = d.connect(ctx); err != nil {
		return found, fmt.Errorf("reach the LDAP server: %w", err)
	}
	defer d.conn.Close()
	defer context.AfterFunc(ctx, func() { _ = d.conn.Close() })()
	name, err := d.findUser()
	if err != nil {
		return found, err
	}
	if err := d.conn.Bind(name, password); ldap.IsErrorWithCode(err, ldap.LDAPResultInvalidCredentials) {
		return found, errWrongPassword
	} else if err != nil {
		return found, err
	}
	if err := d.bindForSearch(); err != nil {
		return found, err
	}
	if found.Groups, err = d.groups(); err != nil {
		return found, fmt.Errorf("look up the user's groups: %w", err)
	}
	found.Units, err = d.units(grantsOf(cfg, "ldap", username, found))
	return found, err
}

// connect tries each address in auth.ldap.uri.
func (d directory) connect(ctx context.Context) (conn *ldap.Conn, err error) {
	scheme := "ldap"
	if d.isOn("tls") {
		scheme = "ldaps"
	}
	addresses := strings.Fields(strings.ReplaceAll(d.setting("uri", ""), ",", " "))
	if len(addresses) == 0 {
		addresses = []string{scheme + "://" + net.JoinHostPort(d.setting("server", "localhost"), d.setting("port", "389"))}
	}
	for _, address := range addresses {
		if conn, err = d.dial(address); err == nil || ctx.Err() != nil {
			break
		}
	}
	return conn, err
}

func (d directory) dial(address string) (*ldap.Conn, error) {
	const patience = 10 * time.Second
	parsed, urlErr := url.Parse(address)
	secure, err := tlsclient.Config(tlsclient.Options{CABundle: d.setting("ca_bundle", ""), SkipVerify: d.isOn("no_verify")})
	if err = errors.Join(err, urlErr); err != nil {
		return nil, err
	}
	secure.ServerName = parsed.Hostname()
	conn, err := ldap.DialURL(address, ldap.DialWithTLSConfig(secure), ldap.DialWithDialer(&net.Dialer{Timeout: patience}))
	if err != nil {
		return nil, err
	}
	conn.SetTimeout(patience)
	if d.isOn("starttls") {
		if err := conn.StartTLS(secure); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}

// bindForSearch becomes the account in binddn and bindpw, if there is one.
func (d directory) bindForSearch() error {
	if !d.isOn("bindpw") {
		return nil
	}
	if err := d.conn.Bind(d.setting("binddn", ""), d.setting("bindpw", "")); err != nil {
		return fmt.Errorf("bind as auth.ldap.binddn: %w", err)
	}
	return nil
}

// findUser returns the name to bind as.
func (d directory) findUser() (string, error) {
	if d.isOn("binddn") && !d.isOn("bindpw") {
		return d.filled("binddn", ldap.EscapeDN)
	}
	filter, err := d.filled("filter", ldap.EscapeFilter)
	if err != nil {
		return "", err
	}
	scope, err := value.ToInt(value.Str(d.setting("scope", "2")))
	if err = errors.Join(err, d.bindForSearch()); err != nil {
		return "", err
	}
	entries, err := d.search(d.setting("basedn", ""), scope, filter)
	if err != nil || len(entries) != 1 {
		return "", cmp.Or(err, fmt.Errorf("%w: auth.ldap.filter finds %d entries", errWrongPassword, len(entries)))
	}
	return entries[0].DN, nil
}

func (d directory) search(base string, scope int, filter string, attributes ...string) ([]*ldap.Entry, error) {
	const pageSize = 500
	if !strings.HasPrefix(filter, "(") {
		filter = "(" + filter + ")"
	}
	request := &ldap.SearchRequest{BaseDN: base, Scope: scope, Filter: filter, Attributes: append(attributes, "cn")}
	result, err := d.conn.SearchWithPaging(request, pageSize)
	if ldap.IsErrorWithCode(err, ldap.LDAPResultNoSuchObject) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return result.Entries, nil
}

func (d directory) having(base, class, attribute, wanted string, attributes ...string) ([]*ldap.Entry, error) {
	filter := fmt.Sprintf("(&(%s=%s)(objectClass=%s))", attribute, ldap.EscapeFilter(wanted), class)
	return d.search(base, ldap.ScopeWholeSubtree, filter, attributes...)
}

func (d directory) groups() ([]string, error) {
	base := d.setting("basedn", "")
	class := d.setting("groupclass", "posixGroup")
	nameAttribute := d.setting("accountattributename", "memberUid")
	groupAttribute := d.setting("groupattribute", "memberOf")
	switch unit := d.setting("groupou", "Groups"); {
	case d.isOn("activedirectory"):
		users, err := d.having(base, d.setting("persontype", "person"), nameAttribute, d.username)
		if len(users) != 1 {
			return nil, err
		}
		groups, err := d.having(base, class, "member", users[0].DN)
		return commonNames(groups), err
	case d.isOn("freeipa"):
		return d.freeIPAGroups(nameAttribute, groupAttribute)
	case unit != "":
		base = "ou=" + unit + "," + base
	}
	// Each entry is a group that lists the user, or the user's own with its groups.
	entries, err := d.having(base, class, nameAttribute, d.username, groupAttribute)
	var names []string
	for _, entry := range entries {
		kind, name := firstPart(entry.DN)
		if strings.EqualFold(kind, "cn") {
			names = append(names, name)
		}
		if name == d.username {
			names = append(names, firstValues(entry.GetEqualFoldAttributeValues(groupAttribute))...)
		}
	}
	return names, err
}

func (d directory) freeIPAGroups(attributes ...string) (names []string, err error) {
	filter, err := d.filled("group_filter", ldap.EscapeFilter)
	if err != nil {
		return nil, err
	}
	entries, err := d.search(d.setting("group_basedn", ""), ldap.ScopeWholeSubtree, filter, attributes...)
	for _, entry := range entries {
		listsUser := func(attribute string) bool {
			return slices.Contains(firstValues(entry.GetEqualFoldAttributeValues(attribute)), d.username)
		}
		if _, name := firstPart(entry.DN); slices.ContainsFunc(attributes, listsUser) {
			names = append(names, name)
		}
	}
	return names, err
}

// units finds the computers under each target of the form ldap(DN).
func (d directory) units(grants []value.Value) (map[string][]string, error) {
	units := map[string][]string{}
	for _, grant := range grants {
		byTarget, _ := grant.(*value.Dict)
		for target := range byTarget.Named() {
			base, isUnit := strings.CutPrefix(target, "ldap(")
			if !isUnit {
				continue
			}
			computers, err := d.search(strings.TrimSuffix(base, ")"), ldap.ScopeWholeSubtree, "(objectClass=computer)")
			if err != nil {
				return nil, fmt.Errorf("look up %s: %w", target, err)
			}
			for _, name := range commonNames(computers) {
				if !strings.ContainsFunc(name, isTargetSyntax) {
					units[target] = append(units[target], d.minionID(name))
				}
			}
		}
	}
	return units, nil
}

func isTargetSyntax(r rune) bool { return r == ',' || unicode.IsSpace(r) }

func (d directory) minionID(computer string) string {
	computer = strings.ToLower(computer)
	for _, domain := range d.cfg.Strings("auth.ldap.minion_stripdomains") {
		if id, isIn := strings.CutSuffix(computer, domain); isIn {
			return id
		}
	}
	return computer
}

func commonNames(entries []*ldap.Entry) (names []string) {
	for _, entry := range entries {
		names = append(names, entry.GetEqualFoldAttributeValue("cn"))
	}
	return names
}

// firstPart returns the start of a DN. Any other text is its own value.
func firstPart(name string) (kind, text string) {
	parsed, err := ldap.ParseDN(name)
	if err != nil || len(parsed.RDNs) == 0 || len(parsed.RDNs[0].Attributes) == 0 {
		return "", name
	}
	return parsed.RDNs[0].Attributes[0].Type, parsed.RDNs[0].Attributes[0].Value
}

func firstValues(names []string) (texts []string) {
	for _, name := range names {
		_, text := firstPart(name)
		texts = append(texts, text)
	}
	return texts
}
