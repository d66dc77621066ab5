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

func TestDetectWide(t *testing.T) {
	for name, want := range map[string]string{
		"utf-8": "", "utf-16": "UTF-16", "utf-16-le": "UTF-16", "utf-16-be": "UTF-16", "utf-32": "UTF-32", "utf-32-le": "UTF-32", "utf-32-be": "UTF-32",
	} {
		if data, _ := Encode("é: {{ 1 }}\n", name, "strict"); DetectWide(data) != want {
			t.Errorf("text in %s is taken for %q", name, DetectWide(data))
		}
	}
	for _, binary := range []string{"", "a\x00", "\x00\x00\x01\x00\x01\x00\x10\x10", "\x00\x00\x00\x00"} {
		if got := DetectWide(binary); got != "" {
			t.Errorf("%q is taken for %s", binary, got)
		}
	}
}
