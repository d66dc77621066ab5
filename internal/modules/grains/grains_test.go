package grains_test

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/grains"
)

func newNode(t *testing.T) *moduletest.Node {
	t.Helper()
	const custom = "roles: [web]\nsite: {rack: 12}\n"
	n := moduletest.New(t, grains.Module())
	n.Write("grains", custom)
	n.Fill(n.Grains, custom+"os_family: Debian\nserialnumber: ABCD1234")
	return n
}

func expectFile(t *testing.T, n *moduletest.Node, want string) {
	t.Helper()
	if got, err := n.Host.ReadText(n.Dir + "/grains"); got != want || err != nil {
		t.Errorf("the grains file holds %q, %v; want %q", got, err, want)
	}
}

func TestReading(t *testing.T) {
	n := newNode(t)
	n.Expect("grains.get site:rack", "12")
	n.Expect("grains.get nope", "''")
	n.Expect("grains.get nope, null", "None")
	n.Expect("grains.equals site:rack, '12'", "True")
	n.Expect("grains.item serialnumber, =: {sanitize: true}", "{'serialnumber': 'ABCD12XX'}")
	n.Expect("grains.ls", "['os_family', 'roles', 'serialnumber', 'site']")
	n.Expect("grains.filter_by {Debian: {a: 1}}, =: {merge: {b: 2}}", "{'a': 1, 'b': 2}")
	n.Expect("grains.filter_by {RedHat: 1}", "None")
}

func TestChanging(t *testing.T) {
	n := newNode(t)
	n.Expect("grains.append roles, [db, mail]", "{'roles': ['web', 'db', 'mail']}")
	n.Expect("grains.append roles, db", "'The val db was already in the list roles'")
	n.Expect("grains.remove roles, web", "{'roles': ['db', 'mail']}")
	n.Expect("grains.set site:row, 7", "{'comment': '', 'changes': {'site': {'rack': 12, 'row': 7}}, 'result': True}")
	n.Expect("grains.delkey site:rack", "{'comment': '', 'changes': {'site': {'row': 7}}, 'result': True}")
	expectFile(t, n, "roles:\n- db\n- mail\nsite:\n  row: 7\n")
}

func TestABrokenFileIsNotOverwritten(t *testing.T) {
	n := newNode(t)
	n.Write("grains", "roles: [web")
	n.Expect("grains.setval a, 1", "error: never closed")
	n.Expect("grains.has_value a", "False")
	expectFile(t, n, "roles: [web")
}

func TestStatesPredictChangeAndSettle(t *testing.T) {
	for _, c := range []struct{ call, dry, first, second string }{
		{
			"grains.present name: site|row, delimiter: '|', value: 7",
			"None | Grain site:row is set to be added | {'new': 'site:row'}",
			"True | Set grain site:row to 7 | {'site': {'rack': 12, 'row': 7}}",
			"True | Grain is already set | {}",
		},
		{
			"grains.absent name: site:rack",
			"None | Value for grain site:rack is set to be deleted (None) | {'grain': 'site:rack', 'value': None}",
			"True | Value for grain site:rack was set to None | {'grain': 'site:rack', 'value': None}",
			"True | Grain is already set | {}",
		},
		{
			"grains.list_present name: roles, value: db",
			"None | Value db is set to be appended to grain roles | {'new': ['web']}",
			"True | Append value db to grain roles | {'new': {'roles': ['web', 'db']}}",
			"True | Value db is already in grain roles | {}",
		},
		{
			"grains.list_absent name: roles, value: web",
			"None | Value web in grain roles is set to be deleted | {'deleted': ['web']}",
			"True | Value web was deleted from grain roles | {'deleted': ['web']}",
			"True | Grain roles does not exist | {}",
		},
		{
			"grains.append name: site:rack, value: 13, convert: true",
			"None | Grain site:rack is set to be converted to list and value 13 will be added | {'added': 13}",
			"True | Value 13 was added to grain site:rack | {'added': 13}",
			"True | Value 13 is already in the list for grain site:rack | {}",
		},
	} {
		n := newNode(t)
		n.ExpectDryRun(c.call, c.dry)
		expectFile(t, n, "roles: [web]\nsite: {rack: 12}\n")
		n.ExpectState(c.call, c.first)
		n.ExpectState(c.call, c.second)
	}
}

func TestStatesRefuse(t *testing.T) {
	n := newNode(t)
	n.ExpectState("grains.exists name: nope", "error: does not exist")
	n.ExpectState("grains.list_present name: site, value: x", "error: not a valid list")
	n.ExpectState("grains.present name: roles, value: x",
		"False | The key 'roles' exists but is a dict or a list. Use 'force=True' to overwrite. | {}")
}
