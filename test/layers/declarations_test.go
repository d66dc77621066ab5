package layers

import (
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
)

// Signatures are read on first use, so a malformed one would otherwise show only in a user's run.
func TestDeclarationsAreWholeAndDocumented(t *testing.T) {
	table := module.NewTable(node.Modules()...)
	var declarations []*module.Declaration
	for _, f := range table.Functions() {
		declarations = append(declarations, &f.Declaration)
	}
	for _, s := range table.States() {
		declarations = append(declarations, &s.Declaration)
		if s.Signature().Param("name") == nil {
			t.Errorf("the state %s has no argument 'name'", s.Name)
		}
	}
	for _, d := range declarations {
		if strings.Count(d.Name, ".") != 1 || d.Doc == "" {
			t.Errorf("%s needs a name such as module.function, and a doc", d.Name)
		}
		for _, p := range d.Signature().Documented() {
			if p.Doc == "" {
				t.Errorf("the argument %s of %s has no doc", p.Name, d.Name)
			}
		}
	}
}
