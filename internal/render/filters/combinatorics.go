package filters

import (
	"slices"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

func addCombinatorics(filters object.Library) {
	filters.Add("zip(first, *, **)", func(c *object.Call) value.Value {
		columns := allItems(c)
		strict := value.Truth(onlyKeyword(c, "strict"))
		shortest := slices.MinFunc(columns, byLength)
		longest := slices.MaxFunc(columns, byLength)
		if strict && len(shortest) != len(longest) {
			return c.Fail("zip(): the arguments differ in length")
		}
		return zip(c, columns, len(shortest), nil)
	})
	filters.Add("zip_longest(first, *, **)", func(c *object.Call) value.Value {
		columns := allItems(c)
		return zip(c, columns, len(slices.MaxFunc(columns, byLength)), value.OrNone(onlyKeyword(c, "fillvalue")))
	})
	filters.Add("compress(data, selectors)", func(c *object.Call) value.Value {
		var kept []value.Value
		selectors := c.Items(1)
		for i, item := range c.Items(0) {
			if i < len(selectors) && value.Truth(selectors[i]) {
				kept = append(kept, item)
			}
		}
		return c.GenerateItems(kept)
	})
	filters.Add("product(first, *, **)", product)
	filters.Add("permutations(iterable, r?)", func(c *object.Call) value.Value {
		return arrangements(c, func(chosen []int, candidate int) bool { return !slices.Contains(chosen, candidate) })
	})
	filters.Add("combinations(iterable, r)", func(c *object.Call) value.Value {
		return arrangements(c, func(chosen []int, candidate int) bool { return len(chosen) == 0 || candidate > chosen[len(chosen)-1] })
	})
	filters.Add("combinations_with_replacement(iterable, r)", func(c *object.Call) value.Value {
		return arrangements(c, func(chosen []int, candidate int) bool { return len(chosen) == 0 || candidate >= chosen[len(chosen)-1] })
	})
}

func byLength(a, b []value.Value) int { return len(a) - len(b) }

func allItems(c *object.Call) [][]value.Value {
	columns := make([][]value.Value, len(c.All().Positional))
	for i := range columns {
		columns[i] = slices.Clone(c.Items(i))
	}
	return columns
}

// onlyKeyword returns the one keyword argument that a function with "*" takes, or nil.
func onlyKeyword(c *object.Call, name string) (found value.Value) {
	for _, keyword := range c.Rest().Keywords {
		found = keyword.Value
		if keyword.Name != name {
			c.Fail("there is no argument '%s' here, only '%s'", keyword.Name, name)
		}
	}
	return found
}

func zip(c *object.Call, columns [][]value.Value, length int, filler value.Value) value.Value {
	rows := make([]value.Value, length)
	for i := range rows {
		row := make(value.Tuple, len(columns))
		for j, column := range columns {
			row[j] = filler
			if i < len(column) {
				row[j] = column[i]
			}
		}
		rows[i] = row
	}
	return c.GenerateItems(rows)
}

func product(c *object.Call) value.Value {
	pools, repeat := allItems(c), 1
	if given := onlyKeyword(c, "repeat"); given != nil {
		repeat, _ = value.AsInt(given)
	}
	if repeat < 0 || repeat > value.MaxDepth {
		return c.Fail("product(): repeat must be from 0 to %d", value.MaxDepth)
	}
	return enumerate(c.State, slices.Repeat(pools, repeat), func([]int, int) bool { return true })
}

// A rule says whether a candidate index may follow those chosen so far.
type rule func(chosen []int, candidate int) bool

// arrangements yields the tuples of r items that allowed permits.
func arrangements(c *object.Call, allowed rule) value.Value {
	items := slices.Clone(c.Items(0))
	length := c.Size(1, len(items))
	if length < 0 {
		return c.Fail("r must not be negative")
	}
	if repeats := allowed([]int{0}, 0); length > len(items) && !repeats {
		return c.GenerateItems(nil)
	}
	return enumerate(c.State, slices.Repeat([][]value.Value{items}, length), allowed)
}

// enumerate yields, in order, each way to take one item from every pool.
func enumerate(s *object.State, pools [][]value.Value, allowed rule) value.Value {
	var chosen []int
	candidate, members, exhausted := 0, 0, false
	backtrack := func() {
		if exhausted = len(chosen) == 0; !exhausted {
			chosen, candidate = chosen[:len(chosen)-1], chosen[len(chosen)-1]+1
		}
	}
	return s.Generate(func() (value.Value, error) {
		for !exhausted && len(chosen) < len(pools) {
			if err := s.Tick(); err != nil {
				return nil, err
			}
			switch {
			case candidate == len(pools[len(chosen)]):
				backtrack()
			case allowed(chosen, candidate):
				chosen, candidate = append(chosen, candidate), 0
			default:
				candidate++
			}
		}
		if exhausted {
			return nil, nil
		}
		members += len(pools)
		if err := s.CheckItems(members); err != nil {
			return nil, err
		}
		tuple := make(value.Tuple, len(pools))
		for i, index := range chosen {
			tuple[i] = pools[i][index]
		}
		backtrack()
		return tuple, nil
	})
}
