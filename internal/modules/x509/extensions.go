package x509

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/value"
)

// items are an extension's settings as in OpenSSL's files, such as "DNS:example.com".
type items []string

// itemsOf reads OpenSSL's text, a list or a mapping, and takes out the word critical.
func itemsOf(v value.Value) (all items, critical bool) {
	var add func(prefix string, v value.Value)
	add = func(prefix string, v value.Value) {
		if mapping, ok := v.(*value.Dict); ok {
			for key, inner := range mapping.Named() {
				add(prefix+key+":", inner)
			}
		} else if list, ok := value.Sequence(v); ok {
			for _, inner := range list {
				add(prefix, inner)
			}
		} else {
			all = append(all, prefix+strings.TrimSpace(value.Text(v)))
		}
	}
	if _, ok := v.(value.Str); ok {
		v = value.Of(value.CommaList(v))
	}
	add("", v)
	critical = slices.Contains(all, "critical") || slices.Contains(all, "critical:True")
	return slices.DeleteFunc(all, func(item string) bool { return item == "critical" || strings.HasPrefix(item, "critical:") }), critical
}

// cut parts an item at its first colon or semicolon.
func cut(item string) (key, rest string) {
	if i := strings.IndexAny(item, ":;"); i >= 0 {
		return strings.TrimSpace(item[:i]), strings.TrimSpace(item[i+1:])
	}
	return item, ""
}

// parties are what some extensions take their values from.
type parties struct {
	subjectKey crypto.PublicKey
	issuer     *x509.Certificate // nil for a request; for a self-signed certificate, only its key is set
}

type extensionKind struct {
	name, id string
	build    func(items, parties) (any, error) // returns something for asn1.Marshal
}

var extensionKinds = sync.OnceValue(func() []extensionKind {
	return []extensionKind{
		{"basicConstraints", "2.5.29.19", basicConstraints},
		{"keyUsage", "2.5.29.15", bitsNamed(keyUsages)},
		{"extendedKeyUsage", "2.5.29.37", extendedKeyUsage},
		{"subjectKeyIdentifier", "2.5.29.14", subjectKeyIdentifier},
		{"authorityKeyIdentifier", "2.5.29.35", authorityKeyIdentifier},
		{"issuerAltName", "2.5.29.18", alternativeNames},
		{"authorityInfoAccess", "1.3.6.1.5.5.7.1.1", authorityInfoAccess},
		{"subjectAltName", "2.5.29.17", alternativeNames},
		{"crlDistributionPoints", "2.5.29.31", distributionPoints},
		{"certificatePolicies", "2.5.29.32", certificatePolicies},
		{"policyConstraints", "2.5.29.36", policyConstraints},
		{"inhibitAnyPolicy", "2.5.29.54", number},
		{"nameConstraints", "2.5.29.30", nameConstraints},
		{"noCheck", "1.3.6.1.5.5.7.48.1.5", func(items, parties) (any, error) { return asn1.NullRawValue, nil }},
		{"tlsfeature", "1.3.6.1.5.5.7.1.24", tlsFeature},
		{"nsComment", "2.16.840.1.113730.1.13", comment},
		{"nsCertType", "2.16.840.1.113730.1.1", bitsNamed("client server email objsign reserved sslCA emailCA objCA")},
		{"freshestCRL", "2.5.29.46", distributionPoints},
	}
})

// extensionCalled finds a kind by its name, or by OpenSSL's long one such as "X509v3 Key Usage".
func extensionCalled(name string) (extensionKind, bool) {
	name = strings.NewReplacer("X509v3", "", " ", "", "Alternative", "Alt", "Netscape", "ns", "Certificate Type", "CertType").Replace(name)
	i := slices.IndexFunc(extensionKinds(), func(kind extensionKind) bool { return strings.EqualFold(kind.name, name) })
	if i < 0 {
		return extensionKind{}, false
	}
	return extensionKinds()[i], true
}

func extensionName(e pkix.Extension) string {
	for _, kind := range extensionKinds() {
		if kind.id == e.Id.String() {
			return kind.name
		}
	}
	return cmp.Or(map[string]string{"2.5.29.20": "cRLNumber", "2.5.29.21": "CRLReason"}[e.Id.String()], e.Id.String())
}

// buildExtensions makes those that settings name, in Salt's order.
func buildExtensions(settings *value.Dict, p parties) (extensions []pkix.Extension, err error) {
	for _, kind := range extensionKinds() {
		for name, setting := range settings.Named() {
			if named, _ := extensionCalled(name); named.id != kind.id || value.IsNone(setting) {
				continue
			}
			all, critical := itemsOf(setting)
			e := pkix.Extension{Id: oid(kind.id), Critical: critical}
			content, err := kind.build(all, p)
			if err == nil {
				e.Value, err = asn1.Marshal(content)
			}
			if err != nil {
				return nil, fmt.Errorf("Invalid %s: %w", kind.name, err)
			}
			extensions = append(extensions, e)
		}
	}
	return extensions, nil
}

// extensionDrift notes in changes how extensions differ from those that are wanted.
func extensionDrift(changes *value.Dict, current, wanted []pkix.Extension) {
	added, changed, removed := []string{}, []string{}, []string{}
	have := slices.Clone(current)
	for _, e := range wanted {
		i := slices.IndexFunc(have, func(other pkix.Extension) bool { return other.Id.Equal(e.Id) })
		if i < 0 {
			added = append(added, extensionName(e))
			continue
		}
		if have[i].Critical != e.Critical || !bytes.Equal(have[i].Value, e.Value) {
			changed = append(changed, extensionName(e))
		}
		have = slices.Delete(have, i, i+1)
	}
	for _, e := range have {
		removed = append(removed, extensionName(e))
	}
	if len(added)+len(changed)+len(removed) > 0 {
		changes.Set("extensions", value.DictOf("added", added, "changed", changed, "removed", removed))
	}
}

func unknown(item string) error { return fmt.Errorf("'%s' is not a setting that Brine knows", item) }

var errNoIssuer = errors.New("only a certificate can have it")
