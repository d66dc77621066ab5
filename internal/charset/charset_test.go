package charset

import "testing"

func TestEncode(t *testing.T) {
	for _, test := range []struct{ name, onError, want string }{
		{"", "strict", "é€"},
		{"cp1252", "strict", "\xe9\x80"},
		{"ISO-8859-15", "strict", "\xe9\xa4"},
		{"cp437", "replace", "\x82?"},
		{"ascii", "backslashreplace", `\xe9\u20ac`},
		{"utf-16", "strict", "\xff\xfe\xe9\x00\xac\x20"},
	} {
		got, err := Encode("é€", test.name, test.onError)
		if err != nil || got != test.want {
			t.Errorf("Encode in %s = %q, %v; want %q", test.name, got, err, test.want)
		}
		if back, err := Decode(got, test.name); test.onError == "strict" && back != "é€" {
			t.Errorf("Decode from %s = %q, %v", test.name, back, err)
		}
	}
	for _, name := range []string{"latin-1", "klingon"} {
		if got, err := Encode("€", name, "strict"); err == nil {
			t.Errorf("Encode in %s = %q", name, got)
		}
	}
}
