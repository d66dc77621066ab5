package x509

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

func TestKeyOpensOnlyWithItsPassphraseEvenOnOneLine(t *testing.T) {
	text, err := keyOptions{Algorithm: "ec", Passphrase: "secret"}.content(nil)
	if err != nil {
		t.Fatal(err)
	}
	h := &host.New().Reader
	key := material(strings.ReplaceAll(text, "\n", " "))
	if _, err := key.privateKey(h, "secret"); err != nil {
		t.Error(err)
	}
	if _, err := key.privateKey(h, "wrong"); !errors.Is(err, errPassphrase) || strings.Contains(err.Error(), "BEGIN") {
		t.Errorf("got %v", err)
	}
}

func TestExtensionsReadAlikeInEveryStyle(t *testing.T) {
	asText, err := buildExtensions(value.DictOf("X509v3 Basic Constraints", "critical, CA:true, pathlen:1", "subjectAltName", "DNS:a, IP:::1"), parties{})
	asData, other := buildExtensions(value.DictOf("basicConstraints", value.DictOf("critical", true, "ca", true, "pathlen", 1),
		"subjectAltName", value.NewList(value.DictOf("dns", "a"), value.Str("IP:::1"))), parties{})
	if err != nil || other != nil || len(asText) != 2 {
		t.Fatal(asText, err, other)
	}
	for i, e := range asText {
		if e.Critical != asData[i].Critical || !bytes.Equal(e.Value, asData[i].Value) {
			t.Errorf("%s differs", extensionName(e))
		}
	}
}

func TestNoPartOfASubjectIsDropped(t *testing.T) {
	for _, p := range []profile{{Subject: value.DictOf("Cn", "web")}, {Fields: value.DictOf("2.5.4.12", "chief")}} {
		if p.check() == nil {
			t.Errorf("%v was accepted", p)
		}
	}
	if err := (profile{Subject: value.DictOf("commonName", "web", "2.5.4.10", "Acme")}).check(); err != nil {
		t.Error(err)
	}
}
