package pip

import "testing"

func TestVersionsSortAsPEP440Says(t *testing.T) {
	rising := []string{"0.9", "1.0.dev1", "1.0a1.dev1", "1.0a1", "1.0b2", "1.0rc1", "1.0", "1.0.post1.dev1", "1.0-1", "1.0.1", "1.10", "1!0.1"}
	for i, text := range rising[1:] {
		if parseVersion(rising[i]).compare(parseVersion(text)) >= 0 {
			t.Errorf("%s does not sort before %s", rising[i], text)
		}
	}
}

func TestRequirements(t *testing.T) {
	for _, c := range []struct{ text, name, admitted, refused string }{
		{"Django >= 1.6, <= 1.7", "Django", "1.7.0", "1.7.1"},
		{"demo[extra]~=1.4.2; python_version>'3'", "demo", "1.4.9", "1.5"},
		{"demo==2.*", "demo", "2.3", "20.1"},
		{"demo<2", "demo", "1.9", "2.0rc1"},
		{"demo!=1.0", "demo", "1.1", "1.0+local"},
		{"/srv/demo_app-1.0-py3-none-any.whl", "demo_app", "1.0", "2.0"},
		{"git+https://host/r.git@v1#egg=demo", "demo", "1", ""},
		{"demo @ https://host/demo.zip", "demo", "1", ""},
		{"/srv/project", "", "1", ""},
	} {
		r, err := parseRequirement(c.text)
		if err != nil || r.name != c.name || !r.admits(c.admitted) || c.refused != "" && r.admits(c.refused) {
			t.Errorf("%s: got %#v, %v", c.text, r, err)
		}
	}
	for _, text := range []string{"demo=1.0", "demo>>1", "--index-url=x"} {
		if _, err := parseRequirement(text); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}
