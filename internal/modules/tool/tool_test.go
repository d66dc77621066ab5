package tool

import "testing"

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"fatal: 'https://me:p@ss@host/r.git' not found": "fatal: 'https://<redacted>@host/r.git' not found",
		"git+https://token@host/r@v1":                   "git+https://<redacted>@host/r@v1",
		"ftp://me:secret@host/":                         "ftp://<redacted>@host/",
		"https://host/r@v1 ssh://git@host:22/r":         "https://host/r@v1 ssh://git@host:22/r",
	} {
		if got := Redact(text); got != want {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}
