package x509

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// reasons are in the order of their codes, of which 7 is unused.
const reasons = "unspecified keyCompromise cACompromise affiliationChanged superseded cessationOfOperation certificateHold - removeFromCRL privilegeWithdrawn aACompromise"

type listOptions struct {
	signer
	Revoked        []value.Value `arg:"revoked" doc:"Mappings of certificate, or serial_number and not_after; revocation_date; and reason or extensions:CRLReason."`
	IncludeExpired bool          `arg:"include_expired" doc:"List certificates that have ended too."`
	DaysValid      int           `arg:"days_valid" default:"100" doc:"Days until the next list is due."`
	Digest         string        `arg:"digest" default:"sha256" doc:"sha256, sha384 or sha512."`
	Extensions     *value.Dict   `arg:"extensions" doc:"cRLNumber (a number, or auto), issuerAltName, authorityInfoAccess and freshestCRL."`
	format
}

type revocation struct {
	Certificate material    `arg:"certificate"`
	Serial      value.Value `arg:"serial_number"`
	NotAfter    string      `arg:"not_after"`
	Date        string      `arg:"revocation_date"`
	Reason      string      `arg:"reason"`
	Extensions  *value.Dict `arg:"extensions"`
}

func parseRevocation(v value.Value) (revocation, error) {
	if _, inner, ok := value.OnlyEntry(v); ok { // The older module names each entry.
		if _, isList := value.Sequence(inner); isList {
			v = inner
		}
	}
	settings, err := module.AsDict(v)
	if err != nil {
		return revocation{}, err
	}
	r, err := module.BindAs[revocation]("An item of revoked", settings)
	if !only(r.Extensions, "CRLReason") {
		return r, errors.New("Of a revoked certificate's extensions, Brine supports only CRLReason")
	}
	r.Reason = cmp.Or(r.Reason, r.Extensions.Text("CRLReason"), "unspecified")
	return r, err
}

// entry returns the list's entry, and when the certificate ends.
func (r revocation) entry(h *host.Reader) (e x509.RevocationListEntry, end time.Time, err error) {
	e.ReasonCode = slices.IndexFunc(strings.Fields(reasons), func(reason string) bool { return strings.EqualFold(reason, r.Reason) })
	if e.ReasonCode < 0 {
		return e, end, unknown(r.Reason)
	}
	if e.RevocationTime, err = parseTime(r.Date, time.Now()); err != nil {
		return e, end, err
	}
	if r.Certificate != "" {
		certificate, err := r.Certificate.certificate(h)
		if err == nil {
			e.SerialNumber, end = certificate.SerialNumber, certificate.NotAfter
		}
		return e, end, err
	}
	if e.SerialNumber, err = parseSerial(r.Serial); err == nil {
		end, err = parseTime(r.NotAfter, inDays(1))
	}
	return e, end, err
}

func (o listOptions) entries(h *host.Reader) (entries []x509.RevocationListEntry, err error) {
	for _, item := range o.Revoked {
		r, err := parseRevocation(item)
		if err != nil {
			return nil, err
		}
		entry, end, err := r.entry(h)
		if err != nil {
			return nil, err
		}
		if o.IncludeExpired || end.After(time.Now()) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// draft makes the list that follows previous, which may be nil.
func (o listOptions) draft(h *host.Reader, previous *x509.RevocationList) (list x509.RevocationList, a authority, err error) {
	if o.SigningCert == "" {
		return list, a, errors.New("A revocation list needs a signing_cert")
	}
	if a, err = o.load(h, o.Digest); err != nil {
		return list, a, err
	}
	list = x509.RevocationList{SignatureAlgorithm: a.algorithm, ThisUpdate: time.Now(), NextUpdate: inDays(o.DaysValid), Number: big.NewInt(1)}
	if number, ok := value.AsBig(o.Extensions.Get("cRLNumber")); ok {
		list.Number = number
	} else if previous != nil && previous.Number != nil {
		list.Number.Add(list.Number, previous.Number)
	}
	// crypto/x509 always writes these two, as RFC 5280 demands.
	others := o.Extensions.Copy()
	others.Delete("cRLNumber")
	others.Delete("authorityKeyIdentifier")
	if !only(others, "issuerAltName", "authorityInfoAccess", "freshestCRL") {
		return list, a, fmt.Errorf("Brine does not support all of these extensions of a revocation list: %s", value.Repr(value.Tuple(others.Keys())))
	}
	if list.ExtraExtensions, err = buildExtensions(others, parties{issuer: a.certificate}); err == nil {
		list.RevokedCertificateEntries, err = o.entries(h)
	}
	return list, a, err
}

func (o listOptions) content(h *host.Reader, previous *x509.RevocationList) (string, error) {
	list, a, err := o.draft(h, previous)
	if err != nil {
		return "", err
	}
	issuer := *a.certificate
	issuer.KeyUsage = cmp.Or(issuer.KeyUsage, x509.KeyUsageCRLSign) // Without the extension, all is allowed.
	if issuer.SubjectKeyId == nil {
		issuer.SubjectKeyId = keyID(issuer.PublicKey)
	}
	der, err := x509.CreateRevocationList(rand.Reader, &list, &issuer, a.key)
	return o.encode(listLabel, der), err
}

type createListArgs struct {
	listOptions
	delivery
}

func createList(_ context.Context, env *module.Env, w *host.Writer, a createListArgs) (value.Value, error) {
	content, err := a.content(env.Host, nil)
	if err != nil {
		return nil, err
	}
	return a.deliver(w, a.format, "CRL", content)
}

type listStateArgs struct {
	file
	DaysRemaining int `arg:"days_remaining" default:"30" doc:"Renew it when fewer days than this are left; 0 for never."`
	listOptions
}

func planList(ctx context.Context, env *module.Env, a listStateArgs) (module.Plan, error) {
	current, _ := material(a.Name).list(env.Host) // What is no list gets replaced.
	compare := func(changes *value.Dict) error { return a.compare(env.Host, current, changes) }
	return a.plan(ctx, env, "certificate revocation list", compare, func(*host.Writer, *value.Dict) (string, error) { return a.content(env.Host, current) })
}

func (a listStateArgs) compare(h *host.Reader, current *x509.RevocationList, changes *value.Dict) error {
	wanted, issuer, err := a.draft(h, current)
	if err != nil || current == nil {
		changes.Set("replaced", value.Str(a.Name))
		return err
	}
	a.signatureDrift(h, changes, a.format, current.SignatureAlgorithm == wanted.SignatureAlgorithm, a.Digest)
	if a.DaysRemaining != 0 && current.NextUpdate.Before(inDays(a.DaysRemaining)) {
		changes.Set("expiration", value.True)
	}
	if !sameName(current.RawIssuer, issuer.certificate.RawSubject) {
		changes.Set("issuer_name", value.Str(nameText(issuer.certificate.RawSubject)))
	}
	if issuer.certificate.CheckSignature(current.SignatureAlgorithm, current.RawTBSRevocationList, current.Signature) != nil {
		changes.Set("public_key", value.True)
	}
	revocationDrift(changes, current.RevokedCertificateEntries, wanted.RevokedCertificateEntries)
	number := a.Extensions.Get("cRLNumber")
	rightNumber := !value.IsNumber(number) || current.Number != nil && current.Number.Cmp(wanted.Number) == 0
	extensionDrift(changes, slices.DeleteFunc(slices.Clone(current.Extensions), func(e pkix.Extension) bool {
		return extensionName(e) == "authorityKeyIdentifier" || extensionName(e) == "cRLNumber"
	}), wanted.ExtraExtensions)
	if !rightNumber {
		changes.Child("extensions").Set("changed", value.Of(append(value.Strings(changes.Dict("extensions").Get("changed")), "cRLNumber")))
	}
	return nil
}

func revocationDrift(changes *value.Dict, current, wanted []x509.RevocationListEntry) {
	have := make(map[string]int, len(current))
	for _, e := range current {
		have[serialText(e.SerialNumber)] = e.ReasonCode
	}
	added, changed := []string{}, []string{}
	for _, e := range wanted {
		serial := serialText(e.SerialNumber)
		if reason, listed := have[serial]; !listed {
			added = append(added, serial)
		} else if reason != e.ReasonCode {
			changed = append(changed, serial)
		}
		delete(have, serial)
	}
	if len(added)+len(changed)+len(have) > 0 {
		changes.Set("revocations", value.DictOf("added", added, "changed", changed, "removed", slices.Sorted(maps.Keys(have))))
	}
}
