package gem

import "testing"

func TestMeets(t *testing.T) {
	for _, c := range []struct{ requirements, met, unmet string }{
		{"1.2", "default: 1.2.0", "1.2.1"},
		{">= 1.10", "1.10 x86_64-linux", "1.9"},
		{"> 1.0.rc1", "1.0", "1.0.beta"},
		{"~> 1.2, != 1.3", "1.9", "1.3"},
		{"~> 1.2.3", "1.2.9", "1.3"},
		{"~> 1", "1.9", "2"},
	} {
		if !meets(c.met, c.requirements) || meets(c.unmet, c.requirements) {
			t.Errorf("%q must admit %s and not %s", c.requirements, c.met, c.unmet)
		}
	}
}
