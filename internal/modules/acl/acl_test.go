package acl

import (
	"testing"

	"github.com/brine-cm/brine/internal/value"
)

func TestParseLists(t *testing.T) {
	lists := parseLists("# file: /a\\012b\n# owner: root\n# flags: -s-\nuser::rwx\ndefault:group:domain\\040users:r-x\n\n# file: /c\nother::---\n\n")
	var inherited kind
	if err := inherited.BindValue(value.Str("d:g")); err != nil || len(lists) != 2 {
		t.Fatalf("%v, %v", lists, err)
	}
	if first := lists[0]; first.path() != "/a\nb" || first.permsOf(inherited, "domain users") != "r-x" || !first.describe().Has("sgid") {
		t.Errorf("the first list is %s", value.Repr(first.describe()))
	}
	if spec := inherited.spec("a,o::rwx"); spec != `default:group:a\054o\072\072rwx` {
		t.Errorf("a name became further entries: %s", spec)
	}
}
