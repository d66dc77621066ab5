// Package x509 makes and reads private keys, certificates, signing requests and revocation lists.
//
// Results have the shapes of Salt's x509_v2. The older module's arguments work too.
package x509

import "github.com/brine-cm/brine/internal/module"

// Module returns the x509 functions and states.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Action("x509.create_private_key", "Make a private key.", createKey),
			module.Action("x509.create_certificate", "Make a certificate.", createCertificate),
			module.Action("x509.create_csr", "Make a signing request.", createRequest),
			module.Action("x509.create_crl", "Make a revocation list.", createList),
			module.Action("x509.write_pem", "Write PEM text to a file.", writePEM),
			module.Query("x509.encode_private_key", "Give a private key another encoding or passphrase.", encodeKey),
			module.Query("x509.encode_certificate", "Give a certificate another encoding.", recode(certificateLabel)),
			module.Query("x509.encode_csr", "Give a signing request another encoding.", recode(requestLabel)),
			module.Query("x509.encode_crl", "Give a revocation list another encoding.", recode(listLabel)),
			module.Query("x509.get_pem_entry", "Return PEM text in its usual form.", pemEntry),
			module.Query("x509.get_pem_entries", "Map the files that match a pattern to their PEM text.", pemEntries),
			module.Query("x509.get_private_key_size", "Return a private key's size in bits.", privateKeySize),
			module.Query("x509.get_public_key", "Return the public key of a key, a certificate or a request.", publicKeyText),
			module.Query("x509.get_signing_policy", "Return a policy of x509_signing_policies.", getPolicy).Ordered("signing_policy ca_server"),
			module.Action("x509.sign_remote_certificate", "Sign a certificate for a peer that names this minion as its ca_server.", signForPeer),
			module.Query("x509.read_certificate", "Describe a certificate.", readCertificate),
			module.Query("x509.read_certificates", "Describe the certificates that match a pattern.", readCertificates),
			module.Query("x509.read_csr", "Describe a signing request.", readRequest),
			module.Query("x509.read_crl", "Describe a revocation list.", readList),
			module.Query("x509.expires", "Tell whether a certificate ends within some days.", expires),
			module.Query("x509.expired", "Report whether a certificate has ended.", expiryReport("expired")),
			module.Query("x509.will_expire", "Report whether a certificate ends within some days.", expiryReport("will_expire")),
			module.Query("x509.verify_private_key", "Tell whether a private key belongs to a public one.", verifyPrivateKey),
			module.Query("x509.verify_signature", "Tell whether a key has signed a certificate.", verifySignature),
			module.Query("x509.verify_crl", "Tell whether a certificate's key has signed a revocation list.", verifyList),
		},
		States: []*module.State{
			module.DefineState("x509.private_key_managed", "Keep a private key.", planKey),
			module.DefineState("x509.certificate_managed", "Keep a certificate, and renew it in time.", planCertificate),
			module.DefineState("x509.csr_managed", "Keep a signing request.", planRequest),
			module.DefineState("x509.crl_managed", "Keep a revocation list, and renew it in time.", planList),
			module.DefineState("x509.pem_managed", "Keep PEM text in a file.", planPEM),
		},
	}
}
