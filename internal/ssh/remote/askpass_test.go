package remote

import "testing"

func TestSecretsGoOnlyToWhoeverTheyAreFor(t *testing.T) {
	a := &answerer{login: Login{Password: "word", Passphrase: "phrase"}, account: "ann@inner"}
	for question, want := range map[string]string{
		"ann@inner's password: ":                         "word",
		"(ann@inner) Password: ":                         "word",
		"Enter passphrase for key '/k': ":                "phrase",
		"ann@gate's password: ":                          "",
		"(ann@gate) ann@inner's password: ":              "",
		"(ann@inner) Enter passphrase for key '/k': ":    "",
		"continue connecting (yes/no/[fingerprint])? ":   "no",
		"(ann@inner) Verification code from your token:": "",
	} {
		if got, ok := a.answer(t.Context(), question); ok != (want != "") || (ok && got != want) {
			t.Errorf("%q got %q, %v", question, got, ok)
		}
	}
}
