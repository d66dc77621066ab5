// Package tlsclient makes the TLS settings of every client that talks to a
// third party's server. They verify the server unless told not to, and nothing
// else in Brine may turn that off.
package tlsclient

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// Options are what a user may change. The zero value trusts the system's authorities.
type Options struct {
	CABundle   string // A PEM file of the authorities to trust in place of the system's.
	Cert, Key  string // PEM files that identify the client. Without Key, Cert holds both.
	SkipVerify bool   // Trust any server: the user wrote verify_ssl: False.
}

// Config returns the settings for a client.
func Config(options Options) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: options.SkipVerify}
	if options.CABundle != "" {
		bundle, err := os.ReadFile(options.CABundle)
		if err != nil {
			return nil, fmt.Errorf("read the CA bundle: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(bundle) {
			return nil, fmt.Errorf("the CA bundle %s holds no PEM certificate", options.CABundle)
		}
	}
	if options.Cert != "" {
		identity, err := tls.LoadX509KeyPair(options.Cert, cmp.Or(options.Key, options.Cert))
		if err != nil {
			return nil, fmt.Errorf("read the client certificate %s: %w", options.Cert, err)
		}
		config.Certificates = []tls.Certificate{identity}
	}
	return config, nil
}
