package random_test

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/random"
)

func TestRandom(t *testing.T) {
	n := moduletest.New(t, random.Module())
	n.Expect("random.seed 60, node1", "36")
	n.Expect("random.rand_int 0, 59, backup", "54")
	n.Expect("random.rand_int 5, 4", "error: is empty")
	n.Expect("random.shuffle [1, 2, 3, 4], a", "[2, 4, 1, 3]")
	n.Expect("random.sample [1], 2", "error: sample of 2")
	n.Expect("random.get_str 3, é", "'ééé'")
	n.Expect("random.get_str 3, null, false, false, false, false", "error: no characters")
	n.Expect("random.hash abc, md5", "'900150983cd24fb0d6963f7d28e17f72'")
	n.Expect("random.str_encode abc", "'YWJj'")
	n.Expect("random.shadow_hash saltsalt, secret, md5", "'$1$saltsalt$9xy1btjgzLYfb7hivXtC//'")
}
