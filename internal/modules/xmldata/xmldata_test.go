package xmldata

import (
	"testing"

	"github.com/brine-cm/brine/internal/value"
)

func TestItems(t *testing.T) {
	items, err := Items([]byte(`<r><a>1</a><empty/><b><c>2</c><c>3</c><c><d>4</d></c></b></r>`))
	const want = "[{'a': '1'}, {'empty': None}, {'c': ['2', '3', {'d': '4'}]}]"
	if err != nil || value.Repr(items) != want {
		t.Errorf("got %s, %v", value.Repr(items), err)
	}
}
