package pyrand_test

import (
	"testing"

	"github.com/brine-cm/brine/internal/render/pyrand"
	"github.com/brine-cm/brine/internal/value"
)

// The numbers were recorded from Python 3.10.
func TestSeededNumbersArePythons(t *testing.T) {
	for _, c := range []struct {
		seed        value.Value
		bound, want int
	}{
		{value.Str("node1"), 60, 36},
		{value.Str("web1.example.com"), 1000, 503},
		{value.Int(42), 1_000_000_000_001, 123005401501},
	} {
		numbers, err := pyrand.New(c.seed)
		if err != nil {
			t.Fatal(err)
		}
		if got := numbers.Below(c.bound); got != c.want {
			t.Errorf("seed %v: got %d, want %d", c.seed, got, c.want)
		}
	}
}
