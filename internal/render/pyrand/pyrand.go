// Package pyrand draws the same numbers from a seed as Python's random module.
// Trees seed with a minion's id to spread work over time, so a minion must keep
// its numbers. They are not fit for secrets.
package pyrand

import (
	"crypto/sha512"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/brine-cm/brine/internal/value"
)

// Random is a source of numbers.
type Random struct{ next func() uint32 }

// New is random.Random(seed). With None the numbers differ on every run.
func New(seed value.Value) (Random, error) {
	var key []byte // a big-endian number
	switch seed := value.Unwrap(seed).(type) {
	case nil, value.NoneType:
		return Random{rand.Uint32}, nil
	case value.Str, value.Bytes:
		sum := sha512.Sum512([]byte(value.Text(seed)))
		key = new(big.Int).SetBytes(append([]byte(value.Text(seed)), sum[:]...)).Bytes()
	default:
		number, isWhole := value.AsBig(seed)
		if !isWhole {
			return Random{}, fmt.Errorf("a seed must be a string or an integer, not %s", seed.TypeName())
		}
		key = number.Bytes()
	}
	slices.Reverse(key)
	for len(key) == 0 || len(key)%4 != 0 {
		key = append(key, 0)
	}
	var words []uint32
	for word := range slices.Chunk(key, 4) {
		words = append(words, binary.LittleEndian.Uint32(word))
	}
	return Random{newTwister(words).next}, nil
}

// Below returns a number from 0 to n-1. n must be positive.
func (r Random) Below(n int) int {
	width := bits.Len(uint(n))
	for {
		var drawn uint64
		for have := 0; have < width; have += 32 {
			drawn |= uint64(r.next()>>max(0, 32-(width-have))) << have
		}
		if drawn < uint64(n) {
			return int(drawn)
		}
	}
}

// Sample picks size of the items, in random order, as Salt's random_sample does with the given seed.
func Sample(items []value.Value, size int, seed value.Value) (value.Value, error) {
	if size < 0 || size > len(items) {
		return nil, fmt.Errorf("cannot take a sample of %d from %d items", size, len(items))
	}
	if !value.IsNone(seed) {
		sum := sha512.Sum512([]byte(value.Text(seed)))
		seed = value.Str(hex.EncodeToString(sum[:]))
	}
	r, err := New(seed)
	if err != nil {
		return nil, err
	}
	// Python switches method where remembering the picks is cheaper than copying the items.
	threshold := 21
	if size > 5 {
		threshold += 1 << (2 * int(math.Ceil(math.Log(float64(3*size))/math.Log(4))))
	}
	if len(items) <= threshold {
		return r.drawFrom(slices.Clone(items), size), nil
	}
	sample, taken := value.NewList(), map[int]bool{}
	for sample.Len() < size {
		if at := r.Below(len(items)); !taken[at] {
			taken[at] = true
			sample.Append(items[at])
		}
	}
	return sample, nil
}

func (r Random) drawFrom(pool []value.Value, size int) *value.List {
	sample := value.NewList()
	for range size {
		at, last := r.Below(len(pool)), len(pool)-1
		sample.Append(pool[at])
		pool[at], pool = pool[last], pool[:last]
	}
	return sample
}
