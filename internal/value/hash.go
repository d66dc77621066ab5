package value

import (
	"fmt"
	"math"
	"math/big"
	"strings"
)

// hashKey is the same for two hashable values exactly when they are [Equal].
type hashKey struct {
	kind   byte
	number int64
	text   string
}

// CheckHashable refuses what Python refuses as a dict key or a set member.
func CheckHashable(v Value) error { return checkHashable(v, 0) }

func checkHashable(v Value, depth int) error {
	if depth > MaxDepth {
		return fmt.Errorf("a key cannot nest more than %d levels deep", MaxDepth)
	}
	switch v := v.(type) {
	case *List, *Dict, *Set:
		return fmt.Errorf("unhashable type: '%s'", v.TypeName())
	case Tuple:
		for _, item := range v {
			if err := checkHashable(item, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func hashOf(v Value) hashKey {
	switch v := Unwrap(v).(type) {
	case Str:
		return hashKey{kind: 's', text: string(v)}
	case Bool, Int:
		n, _ := smallInt(v)
		return hashKey{kind: 'i', number: n}
	case *BigInt:
		return hashKey{kind: 'b', text: v.n.String()}
	case Float:
		if f := float64(v); f == math.Trunc(f) && !math.IsInf(f, 0) {
			whole, _ := big.NewFloat(f).Int(nil)
			return hashOf(FromBig(whole))
		}
	case Tuple:
		var text strings.Builder
		for _, item := range v {
			h := hashOf(item)
			fmt.Fprintf(&text, "%c%d,%d:%s", h.kind, h.number, len(h.text), h.text)
		}
		return hashKey{kind: 't', text: text.String()}
	}
	return hashKey{kind: 'r', text: Repr(v)}
}
