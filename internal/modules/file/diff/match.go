package diff

import "slices"

// span is a range of lines, and region a span of each side.
type (
	span   struct{ start, end int }
	region struct{ a, b span }
)

func (s span) len() int { return s.end - s.start }

// maxSteps bounds the search for matches, which is quadratic at worst. Past it
// the diff is still correct, but may be longer than difflib's.
const maxSteps = 200_000_000

// matcher finds what two sequences share by the method of Ratcliff and
// Obershelp: the longest common run, then the same on each side of it.
type matcher struct {
	a, b      []int   // The lines, as numbers.
	positions [][]int // Where each line occurs in b; nil for one too common to anchor a run.
	runs      []run   // By position in b, the latest run that ends there.
	row       int     // Counts the lines of a that were tried, to tell which runs are current.
	steps     int
}

type run struct{ row, length int }

// compare returns the regions that differ, in order.
func compare(before, after []string) []region {
	m := newMatcher(before, after)
	var changes []region
	pending := []region{{span{0, len(before)}, span{0, len(after)}}}
	for len(pending) > 0 {
		within := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if within.a.len() == 0 && within.b.len() == 0 {
			continue
		}
		match := m.longest(within)
		if match.a.len() == 0 {
			changes = append(changes, within)
			continue
		}
		pending = append(pending,
			region{span{match.a.end, within.a.end}, span{match.b.end, within.b.end}},
			region{span{within.a.start, match.a.start}, span{within.b.start, match.b.start}})
	}
	return changes
}

func newMatcher(before, after []string) *matcher {
	numbers := make(map[string]int, len(after))
	number := func(lines []string) []int {
		numbered := make([]int, len(lines))
		for i, line := range lines {
			n, known := numbers[line]
			if !known {
				n = len(numbers)
				numbers[line] = n
			}
			numbered[i] = n
		}
		return numbered
	}
	m := &matcher{a: number(before), b: number(after), runs: make([]run, len(after))}
	m.positions = make([][]int, len(numbers))
	for j, line := range m.b {
		m.positions[line] = append(m.positions[line], j)
	}
	// In 200 lines or more, difflib passes over those that make up more than 1%.
	for line, positions := range m.positions {
		if len(after) >= 200 && len(positions) > len(after)/100+1 {
			m.positions[line] = nil
		}
	}
	return m
}

// longest returns the longest common run in a region; of several, the earliest.
func (m *matcher) longest(within region) region {
	best := region{span{within.a.start, within.a.start}, span{within.b.start, within.b.start}}
	m.row++ // No run of an earlier search may continue.
	for i := within.a.start; i < within.a.end && m.steps < maxSteps; i++ {
		m.row++
		positions := m.positions[m.a[i]]
		low, _ := slices.BinarySearch(positions, within.b.start)
		high, _ := slices.BinarySearch(positions, within.b.end)
		m.steps += 1 + high - low
		// Backwards, so that each run is read before this row overwrites it.
		for _, j := range slices.Backward(positions[low:high]) {
			length := 1
			if j > 0 && m.runs[j-1].row == m.row-1 {
				length += m.runs[j-1].length
			}
			m.runs[j] = run{m.row, length}
			if length > best.a.len() || length == best.a.len() && best.a.end == i+1 {
				best = region{span{i + 1 - length, i + 1}, span{j + 1 - length, j + 1}}
			}
		}
	}
	for best.a.start > within.a.start && best.b.start > within.b.start && m.a[best.a.start-1] == m.b[best.b.start-1] {
		best.a.start--
		best.b.start--
	}
	for best.a.end < within.a.end && best.b.end < within.b.end && m.a[best.a.end] == m.b[best.b.end] {
		best.a.end++
		best.b.end++
	}
	return best
}
