package wire

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/value"
)

func sample() value.Value {
	d := value.DictOf("z", 1, "a", value.NewList(value.None, value.True, value.Float(1.5), value.Bytes("\xff\x00"), value.Str("é")))
	d.Put(value.Int(-7), value.FromBig(new(big.Int).Lsh(big.NewInt(1), 100)))
	return d
}

func TestDataKeepsTypesAndOrder(t *testing.T) {
	got, err := Pack(sample()).Unpack()
	if err != nil || value.Repr(got) != value.Repr(sample()) {
		t.Errorf("got %s, %v", value.Repr(got), err)
	}
}

func TestHostileDataIsRefused(t *testing.T) {
	for name, data := range map[string]string{
		"a huge list": "\xdd\xff\xff\xff\xff", "a huge string": "\xdb\x7f\xff\xff\xff", "deep nesting": strings.Repeat("\x91", 1<<20),
	} {
		if _, err := Data(data).Unpack(); err == nil {
			t.Errorf("%s was taken", name)
		}
	}
}

func FuzzUnpack(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		data := Pack(sample())
		data[random.IntN(len(data))] = byte(random.Uint32())
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if v, err := Data(data).Unpack(); err == nil {
			if _, err := Pack(v).Unpack(); err != nil {
				t.Errorf("what was unpacked cannot be sent on: %v", err)
			}
		}
	})
}

func TestIDsAreSafeAsFileNames(t *testing.T) {
	for _, text := range []string{"", "..", "../x", "/etc/x", "a\x00", "a\n", strings.Repeat("a", 256), "2026010100000000000/"} {
		_, minionErr := ParseMinionID(text)
		if _, jobErr := ParseJobID(text); minionErr == nil || jobErr == nil {
			t.Errorf("%q was taken", text)
		}
	}
	if _, err := ParseMinionID("wéb 1.example.test"); err != nil {
		t.Error(err)
	}
}
