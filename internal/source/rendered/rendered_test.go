package rendered

import (
	"path/filepath"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

func TestOnlyAnEngineRenders(t *testing.T) {
	n := moduletest.New(t)
	n.Write("t", "{{ a }}\n")
	for engine, want := range map[string]string{"": "{{ a }}\n", "jinja": "1\n"} {
		file, err := Source(t.Context(), n.Env, engine, source.Location{}, filepath.Join(n.Dir, "t"), value.DictOf("a", 1))
		inline, inlineErr := Inline(t.Context(), n.Env, engine, "t", "base", file.Template, value.DictOf("a", 1))
		if file.Text != want || inline != want {
			t.Errorf("engine %q gave %q (%v) and %q (%v)", engine, file.Text, err, inline, inlineErr)
		}
	}
}
