package serial_test

import (
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/render/serial"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

func TestWhatIsWrittenReadsBack(t *testing.T) {
	const nested = "{a: [1, -200, 18446744073709551615, 1.5, null, true], b: {c: é}}"
	for format, text := range map[string]string{
		"json": nested, "yaml": nested, "yamlex": nested, "msgpack": nested,
		"keyvalue":     "{a: b=c, d: ''}",
		"configparser": `{s: {key: "one\n\ntwo", n: '1'}, empty: {}}`,
	} {
		original, _ := yaml.LoadString(text)
		written, err := serial.Write(format, original, nil)
		if err != nil {
			t.Fatalf("%s: %v", format, err)
		}
		if read, err := serial.Read(format, &diag.Source{Text: written}, nil); err != nil || !value.Equal(read, original) {
			t.Errorf("%s: %q read back as %s, %v", format, written, value.Repr(read), err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ format, text, option, want string }{
		{"toml", "", "", "'toml' is not available"},
		{"json", "1", "indnet", "no option 'indnet'"},
		{"python", "1", "", "cannot deserialize"},
		{"msgpack", "\xdd\xff\xff\xff\xff", "", "not valid MessagePack"},
		{"msgpack", strings.Repeat("\x91", 5000), "", "limit of 1000"},
		{"configparser", "a = 1", "", "line 1 of input comes before any [section]"},
		{"keyvalue", "a=1\nsecret", "", "line 2 of input has no '='"},
	} {
		options := value.NewDict()
		if c.option != "" {
			options.Set(c.option, value.True)
		}
		if _, err := serial.Read(c.format, &diag.Source{Name: "input", Text: c.text}, options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.format, err, c.want)
		}
	}
}
