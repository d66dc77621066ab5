package auth

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/brine-cm/brine/test/sandbox"
)

const slapdConfig = `include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/nis.schema
objectclass ( 1.2.840.113556.1.3.30 NAME 'computer' SUP top STRUCTURAL MUST cn )
TLSCertificateFile %[1]s/cert.pem
TLSCertificateKeyFile %[1]s/key.pem
database ldif
directory %[1]s
suffix dc=example
`

const entries = `dn: dc=example
objectClass: domain
dc: example

dn: cn=search,dc=example
objectClass: person
cn: search
sn: search
userPassword: finder

dn: uid=ann,dc=example
objectClass: account
objectClass: simpleSecurityObject
uid: ann
userPassword: correct-horse

dn: ou=Groups,dc=example
objectClass: organizationalUnit
ou: Groups

dn: cn=oncall,ou=Groups,dc=example
objectClass: posixGroup
cn: oncall
gidNumber: 1
memberUid: ann

dn: cn=admins,ou=Groups,dc=example
objectClass: groupOfNames
cn: admins
member: uid=ann,dc=example

dn: cn=WEB1.example,dc=example
objectClass: computer
cn: WEB1.example
`

func startSlapd(t *testing.T) (address, certificate string) {
	t.Helper()
	sandbox.Need(t, "slapd", "openssl")
	dir := t.TempDir()
	settings := filepath.Join(dir, "slapd.conf")
	certificate = filepath.Join(dir, "cert.pem")
	must(t, os.WriteFile(settings, fmt.Appendf(nil, slapdConfig, dir), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "entries"), []byte(entries), 0o600))
	for _, command := range [][]string{
		{"openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=ldap", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", dir + "/key.pem", "-out", certificate},
		{"/usr/sbin/slapadd", "-f", settings, "-l", filepath.Join(dir, "entries")},
	} {
		if out, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command[0], err, out)
		}
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	address = free.Addr().String()
	server := exec.CommandContext(t.Context(), "/usr/sbin/slapd", "-d", "0", "-f", settings, "-h", "ldap://"+address)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	for range 600 {
		if conn, err := net.Dial("tcp", address); err == nil {
			must(t, conn.Close())
			return address, certificate
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatal("slapd did not start")
	return "", ""
}

func TestLDAP(t *testing.T) {
	address, certificate := startSlapd(t)
	common := `external_auth: {ldap: {oncall%: [a], admins%: [{'ldap(dc=example)': [b]}], nobody%: [c]}}
auth.ldap.basedn: dc=example
auth.ldap.minion_stripdomains: [.example]
auth.ldap.uri: ldap://` + address + "\n"
	const (
		direct   = "auth.ldap.binddn: uid={{ username }},dc=example\n"
		searched = "auth.ldap.binddn: cn=search,dc=example\nauth.ldap.bindpw: finder\nauth.ldap.filter: uid={{username}}\n"
		secured  = direct + "auth.ldap.starttls: True\n"
		admins   = "[{'L@web1': ['b']}]"
	)
	for name, test := range map[string]struct{ settings, want string }{
		"direct":           {direct, "['a']"},
		"searched":         {searched, "['a']"},
		"anonymous":        {"auth.ldap.anonymous: True\nauth.ldap.auth_by_group_membership_only: True\nauth.ldap.filter: uid={{ username }}", "['a']"},
		"trusted":          {secured + "auth.ldap.ca_bundle: " + certificate, "['a']"},
		"untrusted":        {secured, ""},
		"unverified":       {secured + "auth.ldap.no_verify: True", "['a']"},
		"nameless":         {"auth.ldap.binddn: uid=ann,dc=example", ""},
		"active directory": {searched + "auth.ldap.activedirectory: True\nauth.ldap.accountattributename: uid\nauth.ldap.persontype: account\nauth.ldap.groupclass: groupOfNames", admins},
		"freeipa": {searched + "auth.ldap.freeipa: True\nauth.ldap.groupattribute: member\nauth.ldap.group_basedn: ou=Groups,dc=example\n" +
			"auth.ldap.group_filter: member=uid={{ username }},dc=example", admins},
	} {
		t.Run(name, func(t *testing.T) {
			s := service(t, common+test.settings)
			if got := grantsAfter(t, s, "ldap", "ann", "correct-horse"); got != test.want {
				log, _ := os.ReadFile(filepath.Join(s.cfg.Text("root_dir"), "log"))
				t.Errorf("ann is granted %q\n%s", got, log)
			}
			for _, wrong := range [][2]string{{"ann", "wrong"}, {"ann", ""}, {"a*", "correct-horse"}, {"bob", "correct-horse"}} {
				if got := grantsAfter(t, s, "ldap", wrong[0], wrong[1]); got != "" {
					t.Errorf("%q is granted %s", wrong, got)
				}
			}
		})
	}
}
