package pyre

import (
	"cmp"
	"slices"
	"unicode"
)

type runeRange struct{ low, high rune }

// charSet is a character class. Unicode's word characters stay symbolic, as
// their hundreds of ranges are slow to compile.
type charSet struct {
	ranges        []runeRange
	word, notWord bool
	negated       bool
}

func asciiWord() []runeRange { return []runeRange{{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}} }

// addRange adds low to high, and their other cases under IgnoreCase.
func (s *charSet) addRange(low, high rune, flags Flags) {
	s.ranges = append(s.ranges, runeRange{low, high})
	if !flags.has(IgnoreCase) {
		return
	}
	lastCased := rune(unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi)
	if flags.asciiOnly() {
		lastCased = 'z'
	}
	for char := low; char <= min(high, lastCased); char++ {
		for _, other := range otherCases(char) {
			if (other < low || other > high) && (!flags.asciiOnly() || other <= 'z') {
				s.ranges = append(s.ranges, runeRange{other, other})
			}
		}
	}
}

func otherCases(char rune) []rune {
	switch char {
	case 'i', 'I', 'İ', 'ı': // Python folds the Turkish forms too.
		return []rune{'i', 'I', 'İ', 'ı'}
	}
	var others []rune
	for other := unicode.SimpleFold(char); other != char; other = unicode.SimpleFold(other) {
		others = append(others, other)
	}
	return others
}

// addCategory adds the class of \d, \s, \w or their capitals.
func (s *charSet) addCategory(letter rune, flags Flags) {
	var ranges []runeRange
	switch lower := unicode.ToLower(letter); {
	case lower == 'w' && flags.asciiOnly():
		ranges = asciiWord()
	case lower == 'w':
		s.word = s.word || letter == 'w'
		s.notWord = s.notWord || letter == 'W'
		return
	case lower == 'd' && flags.asciiOnly():
		ranges = []runeRange{{'0', '9'}}
	case lower == 'd':
		ranges = digitRanges()
	case flags.asciiOnly():
		ranges = []runeRange{{'\t', '\r'}, {' ', ' '}}
	default:
		ranges = []runeRange{
			{'\t', '\r'}, {0x1c, ' '}, {0x85, 0x85}, {0xa0, 0xa0}, {0x1680, 0x1680}, {0x2000, 0x200a},
			{0x2028, 0x2029}, {0x202f, 0x202f}, {0x205f, 0x205f}, {0x3000, 0x3000},
		}
	}
	if unicode.IsUpper(letter) {
		ranges = complement(ranges)
	}
	s.ranges = append(s.ranges, ranges...)
}

func digitRanges() []runeRange {
	var ranges []runeRange
	for _, r := range unicode.Nd.R16 {
		ranges = append(ranges, runeRange{rune(r.Lo), rune(r.Hi)})
	}
	for _, r := range unicode.Nd.R32 {
		ranges = append(ranges, runeRange{rune(r.Lo), rune(r.Hi)})
	}
	return ranges
}

// asciiRanges returns the ASCII characters of the set.
func (s *charSet) asciiRanges() []runeRange {
	ranges := slices.Clone(s.ranges)
	if s.word {
		ranges = append(ranges, asciiWord()...)
	}
	if s.notWord {
		ranges = append(ranges, complement(asciiWord())...)
	}
	if !s.negated {
		ranges = complement(ranges)
	}
	return complement(append(ranges, runeRange{unicode.MaxASCII + 1, unicode.MaxRune}))
}

// complement returns, sorted and merged, the characters that no range holds.
func complement(ranges []runeRange) []runeRange {
	sorted := slices.SortedFunc(slices.Values(ranges), func(a, b runeRange) int { return cmp.Compare(a.low, b.low) })
	var gaps []runeRange
	next := rune(0)
	for _, r := range sorted {
		if r.low > next {
			gaps = append(gaps, runeRange{next, r.low - 1})
		}
		next = max(next, r.high+1)
	}
	if next <= unicode.MaxRune {
		gaps = append(gaps, runeRange{next, unicode.MaxRune})
	}
	return gaps
}
