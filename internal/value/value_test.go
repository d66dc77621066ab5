package value

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestReprIsPythons(t *testing.T) {
	loop := NewList()
	loop.Append(loop)
	for want, v := range map[string]Value{
		"None":                     nil,
		`"it's"`:                   Str("it's"),
		`'\'"\n\x00é\u200b\udcff'`: Str("'\"\n\x00é\u200b\xff"),
		`b'\xc3\xa9'`:              Bytes("é"),
		"(1.0,)":                   Tuple{Float(1)},
		"[1e+16, 1e-05, 0.0001]":   Of([]float64{1e16, 1e-5, 1e-4}),
		"{'a': [True], 'b': ()}":   DictOf("a", []bool{true}, "b", Tuple{}),
		"set()":                    NewSet(),
		"[[...]]":                  loop,
		"18446744073709551615":     Of(uint64(math.MaxUint64)),
	} {
		if got := Repr(v); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNumbersAreEqualAcrossTypes(t *testing.T) {
	huge := FromBig(new(big.Int).Lsh(big.NewInt(1), 70))
	for _, same := range [][2]Value{{Int(1), True}, {Int(1), Float(1)}, {huge, Float(1 << 70)}, {Tuple{Int(1)}, Tuple{True}}} {
		if !Equal(same[0], same[1]) || hashOf(same[0]) != hashOf(same[1]) {
			t.Errorf("%s and %s differ", Repr(same[0]), Repr(same[1]))
		}
	}
	for _, different := range [][2]Value{{Int(1<<53 + 1), Float(1 << 53)}, {Str("1"), Int(1)}, {Float(math.NaN()), Float(math.NaN())}, {Tuple{}, NewList()}, {None, False}} {
		if Equal(different[0], different[1]) {
			t.Errorf("%s equals %s", Repr(different[0]), Repr(different[1]))
		}
	}
	if _, err := Compare(Str("a"), Int(1)); err == nil {
		t.Error("a str and an int were ordered")
	}
}

// A dict changes its representation as it grows and shrinks, so it is held to a plain model.
func TestDictKeepsInsertionOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	d, model := NewDict(), []Value{}
	for step := range 5000 {
		var key Value = Int(random.IntN(20))
		if random.IntN(2) == 0 {
			key = Str(strconv.Itoa(random.IntN(20)))
		}
		at, growing := slices.Index(model, key), step/500%2 == 0
		if (random.IntN(8) > 0) == growing {
			d.Put(key, Int(step))
			if at < 0 {
				model = append(model, key)
			}
			if got, _ := d.Copy().Lookup(key); got != Int(step) {
				t.Fatalf("step %d: %s holds %v", step, Repr(key), got)
			}
		} else if d.Remove(key); at >= 0 {
			model = slices.Delete(model, at, at+1)
		}
		if !slices.Equal(d.Keys(), model) || d.Len() != len(model) {
			t.Fatalf("step %d: keys are %v, want %v", step, d.Keys(), model)
		}
	}
}

func TestLazyValueIsComputedOnceAndOnlyWhenRead(t *testing.T) {
	calls, d := 0, NewDict()
	d.SetLazy("slow", func() Value { calls++; return NewList() })
	shallow, deep := d.Copy(), DeepCopy(d)
	if calls != 0 || !d.Has("slow") {
		t.Fatalf("%d calls before any read", calls)
	}
	if shallow.Get("slow") != d.Get("slow") || deep.Get("slow") == d.Get("slow") || calls != 1 {
		t.Errorf("copies share wrongly, after %d calls", calls)
	}
}

func TestTraverse(t *testing.T) {
	ports := NewDict()
	ports.Put(Int(80), Str("http"))
	data := DictOf("ports", ports, "list", []any{"first", DictOf("key", "found")})
	for path, want := range map[string]Value{
		"ports:80": Str("http"), "list:0": Str("first"), "list:-2": Str("first"), "list:key": Str("found"), "list:2": nil, "ports:80:x": nil,
	} {
		if got := Traverse(data, path, ":"); got != want {
			t.Errorf("%s gave %v, want %v", path, got, want)
		}
	}
}

func TestMerge(t *testing.T) {
	for mergeLists, want := range map[bool]string{false: "{'d': {'a': 1, 'l': [2, 3]}}", true: "{'d': {'a': 1, 'l': [1, 2, 3]}}"} {
		merged := Merge(DictOf("d", DictOf("a", 1, "l", []int{1, 2})), DictOf("d", DictOf("l", []int{2, 3})), mergeLists)
		if got := Repr(merged); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func BenchmarkStateSizedDict(b *testing.B) {
	var keys []Value
	for i := range 14 {
		keys = append(keys, Str("argument"+strconv.Itoa(i)))
	}
	b.ReportAllocs()
	for b.Loop() {
		d := NewDictSize(len(keys))
		for _, key := range keys {
			d.Put(key, None)
		}
		if d.Has("onlyif") {
			b.Fatal("found a key that was never set")
		}
	}
}
