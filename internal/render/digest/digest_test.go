package digest_test

import (
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/render/digest"
	"github.com/brine-cm/brine/internal/value"
)

// The hashes were recorded from the C library's crypt.
func TestCrypt(t *testing.T) {
	for _, c := range []struct{ algorithm, password, salt, want string }{
		{"md5", "secret", "saltsaltsalt", "$1$saltsalt$9xy1btjgzLYfb7hivXtC//"},
		{"sha256", strings.Repeat("p", 70), "rounds=1000$abc", "$5$rounds=1000$abc$EfFewK.JPzTZtuGtY2NYqUx69lTd.QrJizetsQQJ61D"},
		{"sha512", "secret", "saltsalt", "$6$saltsalt$TVLlQcbpFVof5W3Yz4DTP6gRstiNuHwwTt6GLc1E5n0U0aDehy0S5knV8wiOQSpT0Y77vwPZN.Pq.H91p5hVO1"},
		{"blowfish", "secret", "", ""},
		{"sha512", "secret", "a:b", ""},
	} {
		if got, err := digest.Crypt(c.algorithm, c.password, c.salt); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s with %q: got %s, %v", c.algorithm, c.salt, got, err)
		}
	}
}

func TestDecodeBase64(t *testing.T) {
	for encoded, want := range map[string]string{"w6k=": "'é'", "YW\nJj": "'abc'", "/w==": `b'\xff'`, "": "''", "/w=": "None", "Y": "None"} {
		if got, err := digest.DecodeBase64(encoded); value.Repr(got) != want || (err != nil) != (want == "None") {
			t.Errorf("%q: got %s, %v", encoded, value.Repr(got), err)
		}
	}
}
