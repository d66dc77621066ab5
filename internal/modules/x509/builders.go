package x509

import (
	"cmp"
	"encoding/asn1"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/value"
)

// This file builds the values of extensions, as RFC 5280 defines them.

const keyUsages = "digitalSignature nonRepudiation keyEncipherment dataEncipherment keyAgreement keyCertSign cRLSign encipherOnly decipherOnly"

var purposes = [...][2]string{
	{"serverAuth", "1.3.6.1.5.5.7.3.1"}, {"clientAuth", "1.3.6.1.5.5.7.3.2"}, {"codeSigning", "1.3.6.1.5.5.7.3.3"},
	{"emailProtection", "1.3.6.1.5.5.7.3.4"}, {"timeStamping", "1.3.6.1.5.5.7.3.8"}, {"OCSPSigning", "1.3.6.1.5.5.7.3.9"},
	{"ipsecIKE", "1.3.6.1.5.5.7.3.17"}, {"pkInitKDC", "1.3.6.1.5.2.3.5"}, {"msSmartcardLogin", "1.3.6.1.4.1.311.20.2.2"},
	{"msCodeInd", "1.3.6.1.4.1.311.2.1.21"}, {"msCodeCom", "1.3.6.1.4.1.311.2.1.22"},
	{"msCTLSign", "1.3.6.1.4.1.311.10.3.1"}, {"msEFS", "1.3.6.1.4.1.311.10.3.4"},
	{"OCSP", "1.3.6.1.5.5.7.48.1"}, {"caIssuers", "1.3.6.1.5.5.7.48.2"},
}

// purpose reads a name of purposes, or a dotted identifier.
func purpose(item string) (asn1.ObjectIdentifier, error) {
	for _, pair := range purposes {
		if pair[0] == item {
			return oid(pair[1]), nil
		}
	}
	if id := oid(item); len(id) > 1 {
		return id, nil
	}
	return nil, unknown(item)
}

// each converts every item.
func each[T any](all items, convert func(string) (T, error)) (converted []T, err error) {
	for _, item := range all {
		one, err := convert(item)
		if err != nil {
			return nil, err
		}
		converted = append(converted, one)
	}
	return converted, nil
}

type constraints struct {
	IsCA    bool `asn1:"optional"`
	PathLen int  `asn1:"optional,default:-1"`
}

func basicConstraints(all items, _ parties) (_ any, err error) {
	c := constraints{PathLen: -1}
	for _, item := range all {
		switch key, text := cut(strings.ToLower(item)); {
		case key == "ca":
			c.IsCA = text == "true"
		case key != "pathlen":
			return nil, unknown(item)
		case text != "":
			c.PathLen, err = strconv.Atoi(text)
		}
	}
	return c, err
}

func bitsNamed(names string) func(items, parties) (any, error) {
	return func(all items, _ parties) (any, error) {
		bits := asn1.BitString{Bytes: make([]byte, 2)}
		for _, item := range all {
			i := slices.Index(strings.Fields(names), item)
			if i < 0 {
				return nil, unknown(item)
			}
			bits.Bytes[i/8] |= 0x80 >> (i % 8)
			bits.BitLength = max(bits.BitLength, i+1)
		}
		bits.Bytes = bits.Bytes[:(bits.BitLength+7)/8]
		return bits, nil
	}
}

func extendedKeyUsage(all items, _ parties) (any, error) { return each(all, purpose) }

func subjectKeyIdentifier(all items, p parties) (any, error) {
	if slices.Equal(all, items{"hash"}) {
		return keyID(p.subjectKey), nil
	}
	return hex.DecodeString(strings.ReplaceAll(strings.Join(all, ""), ":", ""))
}

type authorityKey struct {
	ID     []byte          `asn1:"optional,tag:0"`
	Issuer []asn1.RawValue `asn1:"optional,tag:1"`
	Serial *big.Int        `asn1:"optional,tag:2"`
}

func authorityKeyIdentifier(all items, p parties) (any, error) {
	if p.issuer == nil {
		return nil, errNoIssuer
	}
	var key authorityKey
	if slices.ContainsFunc(all, func(item string) bool { return strings.HasPrefix(item, "keyid") }) {
		if key.ID = p.issuer.SubjectKeyId; key.ID == nil {
			key.ID = keyID(p.issuer.PublicKey)
		}
	}
	if (key.ID == nil || slices.Contains(all, "issuer:always")) && p.issuer.SerialNumber != nil {
		key.Issuer = []asn1.RawValue{tagged(directoryTag, true, p.issuer.RawIssuer)}
		key.Serial = p.issuer.SerialNumber
	}
	return key, nil
}

// The tags of the kinds of general names.
const (
	emailTag      = 1
	dnsTag        = 2
	directoryTag  = 4
	uriTag        = 6
	addressTag    = 7
	registeredTag = 8
)

func tagged(tag int, compound bool, content []byte) asn1.RawValue {
	return asn1.RawValue{Class: asn1.ClassContextSpecific, Tag: tag, IsCompound: compound, Bytes: content}
}

func generalName(item string) (asn1.RawValue, error) {
	kind, text := cut(item)
	kind = strings.ToLower(kind)
	switch kind {
	case "dns", "email", "uri":
		if utf8.RuneCountInString(text) != len(text) {
			return asn1.RawValue{}, fmt.Errorf("'%s' must be ASCII; write a domain in its xn-- form", text)
		}
		return tagged(map[string]int{"dns": dnsTag, "email": emailTag, "uri": uriTag}[kind], false, []byte(text)), nil
	case "ip", "ip address":
		if network, err := netip.ParsePrefix(text); err == nil {
			return tagged(addressTag, false, append(network.Addr().AsSlice(), net.CIDRMask(network.Bits(), network.Addr().BitLen())...)), nil
		}
		address, err := netip.ParseAddr(text)
		return tagged(addressTag, false, address.AsSlice()), err
	case "dirname":
		name, err := encodeName(value.Str(text))
		return tagged(directoryTag, true, name), err
	case "rid":
		var parsed asn1.RawValue
		der, err := asn1.MarshalWithParams(oid(text), "tag:"+strconv.Itoa(registeredTag))
		parsed.FullBytes = der
		return parsed, err
	}
	return asn1.RawValue{}, unknown(item)
}

func alternativeNames(all items, _ parties) (any, error) { return each(all, generalName) }

func authorityInfoAccess(all items, _ parties) (any, error) {
	type access struct {
		Method   asn1.ObjectIdentifier
		Location asn1.RawValue
	}
	return each(all, func(item string) (access, error) {
		name, rest := cut(item)
		method, invalid := purpose(name)
		location, err := generalName(rest)
		return access{method, location}, cmp.Or(invalid, err)
	})
}

func distributionPoints(all items, _ parties) (any, error) {
	type fullName struct {
		Names []asn1.RawValue `asn1:"tag:0"`
	}
	type point struct {
		Name fullName `asn1:"tag:0"`
	}
	return each(all, func(item string) (point, error) {
		name, err := generalName(strings.TrimPrefix(item, "fullname:"))
		return point{fullName{[]asn1.RawValue{name}}}, err
	})
}

func certificatePolicies(all items, _ parties) (any, error) {
	type policy struct{ ID asn1.ObjectIdentifier }
	return each(all, func(item string) (policy, error) {
		id, err := purpose(item)
		return policy{id}, err
	})
}

func policyConstraints(all items, _ parties) (_ any, err error) {
	limits := struct {
		Explicit int `asn1:"optional,tag:0,default:-1"`
		Mapping  int `asn1:"optional,tag:1,default:-1"`
	}{-1, -1}
	for _, item := range all {
		key, text := cut(item)
		limit := map[string]*int{"requireExplicitPolicy": &limits.Explicit, "inhibitPolicyMapping": &limits.Mapping}[key]
		if limit == nil {
			return nil, unknown(item)
		}
		if *limit, err = strconv.Atoi(text); err != nil {
			return nil, err
		}
	}
	return limits, nil
}

func number(all items, _ parties) (any, error) {
	return strconv.Atoi(strings.TrimPrefix(strings.Join(all, ""), "value:"))
}

func nameConstraints(all items, _ parties) (any, error) {
	type subtree struct{ Base asn1.RawValue }
	var trees struct {
		Permitted []subtree `asn1:"optional,tag:0"`
		Excluded  []subtree `asn1:"optional,tag:1"`
	}
	for _, item := range all {
		scope, rest := cut(item)
		list := map[string]*[]subtree{"permitted": &trees.Permitted, "excluded": &trees.Excluded}[scope]
		name, err := generalName(rest)
		if list == nil || err != nil {
			return nil, cmp.Or(err, unknown(item))
		}
		*list = append(*list, subtree{name})
	}
	if len(all) == 0 {
		return nil, errors.New("it needs at least one name")
	}
	return trees, nil
}

func tlsFeature(all items, _ parties) (any, error) {
	return each(all, func(item string) (int, error) {
		if feature := map[string]int{"status_request": 5, "status_request_v2": 17}[item]; feature != 0 {
			return feature, nil
		}
		return 0, unknown(item)
	})
}

func comment(all items, _ parties) (any, error) {
	return asn1.RawValue{Tag: asn1.TagIA5String, Bytes: []byte(strings.Join(all, ", "))}, nil
}
