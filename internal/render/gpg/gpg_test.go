package gpg_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/render/gpg"
)

// home is a folder for the real GnuPG.
type home struct {
	t    *testing.T
	path string
}

func newHome(t *testing.T, files map[string]string) home {
	t.Helper()
	if _, err := exec.LookPath("gpg"); err != nil && os.Getenv("CI") == "" {
		t.Skip("gpg is not installed")
	}
	path, err := os.MkdirTemp("", "gpg") // short, because the agent's socket lives here
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = exec.Command("gpgconf", "--homedir", path, "--kill", "gpg-agent").Run()
		_ = os.RemoveAll(path)
	})
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(path, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return home{t, path}
}

func (h home) gpg(input string, args ...string) string {
	h.t.Helper()
	var complaints strings.Builder
	command := exec.Command("gpg", append([]string{"--homedir", h.path, "--batch", "--pinentry-mode", "loopback", "--passphrase", ""}, args...)...)
	command.Stdin = strings.NewReader(input)
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		h.t.Fatalf("gpg %v: %v\n%s", args, err, &complaints)
	}
	return string(output)
}

// encrypt makes a key from the given parameters, and a message to it.
func (h home) encrypt(parameters, text string) string {
	h.t.Helper()
	h.gpg(strings.ReplaceAll(parameters, ", ", "\n")+"\nName-Email: a@example.com\n%transient-key\n", "--generate-key")
	return h.gpg(text, "--armor", "--encrypt", "--recipient", "a@example.com")
}

func decrypt(folder, message string) string {
	keys, err := gpg.Open(&host.New().Reader, folder)
	if err == nil {
		message, err = keys.Decrypt(message)
	}
	if err != nil {
		return err.Error()
	}
	return message
}

const curve25519 = "Key-Type: eddsa, Key-Curve: ed25519, Subkey-Type: ecdh, Subkey-Curve: cv25519"

func TestKindsOfKeyAndFolder(t *testing.T) {
	const secret = "s3cret\r\n\xff"
	for name, c := range map[string]struct {
		parameters string
		files      map[string]string
	}{
		"curve25519":  {curve25519, nil},
		"nist":        {"Key-Type: ecdsa, Key-Curve: nistp256, Subkey-Type: ecdh, Subkey-Curve: nistp384", nil},
		"elgamal":     {"Key-Type: dsa, Key-Length: 1024, Subkey-Type: ELG-E, Subkey-Length: 1024", nil},
		"rsa":         {"Key-Type: rsa, Key-Length: 2048", nil},
		"old formats": {"Key-Type: rsa, Key-Length: 2048", map[string]string{"pubring.gpg": "", "gpg-agent.conf": "disable-extended-key-format\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			generated, imported := newHome(t, c.files), newHome(t, nil)
			message := generated.encrypt(c.parameters+", %no-protection", secret)
			exported := generated.gpg("", "--export-secret-keys")
			imported.gpg(exported, "--import")
			for origin, h := range map[string]home{"generated": generated, "imported": imported, "GnuPG 1": newHome(t, map[string]string{"secring.gpg": exported})} {
				if got := decrypt(h.path, message); got != secret {
					t.Errorf("%s: got %q", origin, got)
				}
			}
		})
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	locked := newHome(t, map[string]string{"gpg-agent.conf": "s2k-count 65536\n"})
	message := locked.encrypt(curve25519+", Passphrase: long-enough-1", "s3cret")
	for want, got := range map[string]string{
		"has a passphrase":  decrypt(locked.path, message),
		"has no secret key": decrypt(t.TempDir(), message),
		"gpg_keydir":        decrypt(locked.path+"/absent", message),
		"armor is damaged":  decrypt(locked.path, strings.ReplaceAll(message, "\n", " ")),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
