package x509

import (
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// oid reads a dotted identifier. It returns nil for any other text.
func oid(dotted string) (id asn1.ObjectIdentifier) {
	for part := range strings.SplitSeq(dotted, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		id = append(id, n)
	}
	return id
}

// attribute is a part of a distinguished name.
type attribute struct {
	names string // the short one first
	id    string
	tag   int
}

// attributes are in the order in which Salt puts them into a name.
var attributes = [...]attribute{
	{"C countryName", "2.5.4.6", asn1.TagPrintableString},
	{"ST stateOrProvinceName SP", "2.5.4.8", asn1.TagUTF8String},
	{"L localityName", "2.5.4.7", asn1.TagUTF8String},
	{"STREET streetAddress", "2.5.4.9", asn1.TagUTF8String},
	{"O organizationName", "2.5.4.10", asn1.TagUTF8String},
	{"OU organizationUnitName organizationalUnitName", "2.5.4.11", asn1.TagUTF8String},
	{"CN commonName", "2.5.4.3", asn1.TagUTF8String},
	{"MAIL Email emailAddress", "1.2.840.113549.1.9.1", asn1.TagIA5String},
	{"SN surname", "2.5.4.4", asn1.TagUTF8String},
	{"GN givenName", "2.5.4.42", asn1.TagUTF8String},
	{"UID userId", "0.9.2342.19200300.100.1.1", asn1.TagUTF8String},
	{"SERIALNUMBER serialNumber", "2.5.4.5", asn1.TagPrintableString},
	{"DC domainComponent", "0.9.2342.19200300.100.1.25", asn1.TagIA5String},
}

func (a attribute) short() string { return strings.Fields(a.names)[0] }

func attributeCalled(name string) (attribute, bool) {
	i := slices.IndexFunc(attributes[:], func(a attribute) bool { return a.id == name || slices.Contains(strings.Fields(a.names), name) })
	if i < 0 {
		return attribute{name, name, asn1.TagUTF8String}, len(oid(name)) > 1
	}
	return attributes[i], true
}

// hasPlace reports whether an attribute is among those whose order is known, which alone a mapping can give.
func hasPlace(name string) bool {
	a, _ := attributeCalled(name)
	return slices.Contains(attributes[:], a)
}

func (a attribute) with(text string) pkix.RelativeDistinguishedNameSET {
	return pkix.RelativeDistinguishedNameSET{{Type: oid(a.id), Value: asn1.RawValue{Tag: a.tag, Bytes: []byte(text)}}}
}

// splitEscaped cuts RFC 4514 text at its commas, and drops the backslashes.
func splitEscaped(text string) []string {
	parts := []string{""}
	for i := 0; i < len(text); i++ {
		if text[i] == ',' {
			parts = append(parts, "")
			continue
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		parts[len(parts)-1] += text[i : i+1]
	}
	return parts
}

// encodeName reads a mapping of attributes, a list of NAME=value, or RFC 4514 text.
func encodeName(v value.Value) ([]byte, error) {
	var name pkix.RDNSequence
	if mapping, ok := v.(*value.Dict); ok {
		for _, a := range attributes {
			for key, text := range mapping.Named() {
				if known, _ := attributeCalled(key); known == a && !value.IsNone(text) {
					name = append(name, a.with(value.Text(text)))
				}
			}
		}
		return asn1.Marshal(name)
	}
	parts := value.Strings(v)
	if text, ok := v.(value.Str); ok {
		parts = splitEscaped(string(text))
		slices.Reverse(parts)
	}
	for _, part := range parts {
		key, text, _ := strings.Cut(strings.TrimSpace(part), "=")
		a, ok := attributeCalled(key)
		if !ok {
			return nil, fmt.Errorf("'%s' is no attribute of a distinguished name", key)
		}
		name = append(name, a.with(text))
	}
	return asn1.Marshal(name)
}

// decodeName returns the pairs of short name and text.
func decodeName(der []byte) (pairs [][2]string) {
	var name pkix.RDNSequence
	_, _ = asn1.Unmarshal(der, &name) // It was checked when it was parsed or made.
	for _, part := range slices.Concat(name...) {
		a, _ := attributeCalled(part.Type.String())
		pairs = append(pairs, [2]string{a.short(), fmt.Sprint(part.Value)})
	}
	return pairs
}

// sameName passes over the order and the string types, in which Salt's two modules differ.
func sameName(a, b []byte) bool {
	sorted := func(der []byte) [][2]string {
		return slices.SortedFunc(slices.Values(decodeName(der)), func(x, y [2]string) int { return slices.Compare(x[:], y[:]) })
	}
	return slices.Equal(sorted(a), sorted(b))
}

// nameText gives a name as in RFC 4514.
func nameText(der []byte) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "+", `\+`, ",", `\,`, ";", `\;`, "<", `\<`, ">", `\>`)
	var parts []string
	for _, pair := range slices.Backward(decodeName(der)) {
		if a, _ := attributeCalled(pair[0]); slices.Contains([]string{"MAIL", "SN", "GN", "SERIALNUMBER"}, pair[0]) {
			pair[0] = a.id // The RFC has no name for it.
		}
		parts = append(parts, pair[0]+"="+escape.Replace(pair[1]))
	}
	return strings.Join(parts, ",")
}

func nameMapping(der []byte) *value.Dict {
	mapping := value.NewDict()
	for _, pair := range decodeName(der) {
		if !mapping.Has(pair[0]) {
			mapping.Set(pair[0], value.Str(pair[1]))
		}
	}
	return mapping
}
