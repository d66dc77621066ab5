package tlsclient

import (
	"crypto/tls"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyATrustedServerIsAccepted(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	for options, accepted := range map[Options]bool{{}: false, {CABundle: bundle}: true, {SkipVerify: true}: true} {
		config, err := Config(options)
		if err != nil {
			t.Fatal(err)
		}
		connection, err := (&tls.Dialer{Config: config}).DialContext(t.Context(), "tcp", server.Listener.Addr().String())
		if (err == nil) != accepted {
			t.Errorf("with %+v: %v", options, err)
		}
		if err == nil {
			_ = connection.Close()
		}
	}
}
