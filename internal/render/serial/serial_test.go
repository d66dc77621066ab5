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
		"plist":        "{a: [1, 18446744073709551615, 1.5, false, ' <é> ', !!binary AP8=], b: {}}",
		"toml":         `{a: [1, x, [{b: "\x01\\x"}]], c: [{d: {}}, {e: [{f: 1.5}]}], '': {g.h: {i: true}}}`,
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
		{"ron", "", "", "'ron' is not available"},
		{"toml", "a = 1\na = 2", "", "input:2"},
		{"toml", "a = " + strings.Repeat("[", 1<<20), "", "limit of 100 "},
		{"toml", "a = 'x'\n" + strings.Repeat(`"a".`, 1<<20), "", "limit of 100 "},
		{"plist", "bplist00", "", "binary property lists"},
		{"plist", "<plist><dict><true/></dict></plist>", "", "followed by its value"},
		{"plist", "<plist><integer>x</integer></plist>", "", "<integer> that is not a valid"},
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

// The expected texts were made by toml 0.10.2 and by the plistlib of Python 3.
func TestBytesArePythons(t *testing.T) {
	const data = `{z: "a \"é\" <&>\n", gone: {}, l: [1, 1.0e-7, [true]], t: {u: {v: 1}, "w x": {y: 2}}, hosts: [{n: 1, o: {p: 2}}, {n: 2}]}`
	for format, want := range map[string]string{
		"toml": "z = \"a \\\"é\\\" <&>\\n\"\nl = [ 1, 1e-7, [ true,],]\n[[hosts]]\nn = 1\n\n[hosts.o]\np = 2\n[[hosts]]\nn = 2\n\n" +
			"[gone]\n\n[t.u]\nv = 1\n\n[t.\"w x\"]\ny = 2\n",
		"plist": "\t<key>gone</key>\n\t<dict/>\n\t<key>hosts</key>\n\t<array>\n\t\t<dict>\n\t\t\t<key>n</key>\n\t\t\t<integer>1</integer>\n",
	} {
		original, _ := yaml.LoadString(data)
		if got, err := serial.Write(format, original, nil); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, %v", format, got, err)
		}
	}
}

func TestOrderAndDatesSurviveARewrite(t *testing.T) {
	for format, text := range map[string]string{
		"toml":  "z = 1979-05-27\nb = 07:32:00\nm = 1979-05-27T07:32:00Z\n\n[y]\nk = \"[[[.\"\nc = 1979-05-27T07:32:00\n",
		"plist": "<plist version=\"1.0\">\n<array>\n\t<date>1979-05-27T07:32:00Z</date>\n\t<data>\n\tAP8=\n\t</data>\n</array>\n</plist>\n",
	} {
		data, err := serial.Read(format, &diag.Source{Text: "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")}, nil)
		if err != nil {
			t.Fatalf("%s: %v", format, err)
		}
		if got, err := serial.Write(format, value.DeepCopy(data), nil); err != nil || !strings.HasSuffix(got, text) {
			t.Errorf("%s: got %q, %v", format, got, err)
		}
	}
}

func TestWhatAFormatCannotHoldIsRefused(t *testing.T) {
	endless := value.NewDict()
	endless.Set("again", endless)
	for _, format := range []string{"toml", "plist"} {
		for want, data := range map[string]value.Value{"NoneType": value.DictOf("a", value.NewList(value.None)), "holds itself": endless} {
			if _, err := serial.Write(format, data, nil); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %s", format, err, want)
			}
		}
	}
}
