package npm

import (
	"testing"

	"github.com/brine-cm/brine/internal/value"
)

func TestSatisfier(t *testing.T) {
	installed := summary("a script's {noise}\n" + `{"@scope/a": {"version": "1.0.0"}, "b": {"version": "2.0.0", "resolved": "https://host/b.tgz"}, "c": {"missing": true}}`)
	for specification, want := range map[string]string{
		"@scope/a": "@scope/a@1.0.0", "@scope/a@1.0.0": "@scope/a@1.0.0", "@scope/a@1.1.0": "", "https://host/b.tgz": "b@2.0.0", "c": "",
	} {
		if got := satisfier(specification, installed.(*value.Dict)); got != want {
			t.Errorf("%s is satisfied by %q, want %q", specification, got, want)
		}
	}
}
