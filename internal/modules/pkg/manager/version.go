package manager

import (
	"cmp"
	"strings"
)

// evr is a version in the form [epoch:]version[-release].
type evr struct{ epoch, version, release string }

func splitEVR(text string) evr {
	var v evr
	if epoch, rest, ok := strings.Cut(text, ":"); ok && leading(epoch, isDigit) == epoch {
		v.epoch, text = epoch, rest
	}
	v.version = text
	if i := strings.LastIndexByte(text, '-'); i >= 0 {
		v.version, v.release = text[:i], text[i+1:]
	}
	return v
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func leading(text string, belongs func(byte) bool) string {
	for i := range len(text) {
		if !belongs(text[i]) {
			return text[:i]
		}
	}
	return text
}

// compareDigits orders two numbers of any length.
func compareDigits(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// compareDebian follows section 5.6.12 of the Debian Policy.
func compareDebian(a, b string) int {
	x, y := splitEVR(a), splitEVR(b)
	return cmp.Or(compareDigits(x.epoch, y.epoch), compareDebianPart(x.version, y.version), compareDebianPart(x.release, y.release))
}

func compareDebianPart(a, b string) int {
	notDigit := func(c byte) bool { return !isDigit(c) }
	for a != "" || b != "" {
		x, y := leading(a, notDigit), leading(b, notDigit)
		for i := range max(len(x), len(y)) {
			if order := cmp.Compare(debianRank(x, i), debianRank(y, i)); order != 0 {
				return order
			}
		}
		a, b = a[len(x):], b[len(y):]
		x, y = leading(a, isDigit), leading(b, isDigit)
		if order := compareDigits(x, y); order != 0 {
			return order
		}
		a, b = a[len(x):], b[len(y):]
	}
	return 0
}

// debianRank puts a tilde before the end of the text, and letters before all else.
func debianRank(text string, i int) int {
	switch {
	case i >= len(text):
		return 0
	case text[i] == '~':
		return -1
	case isLetter(text[i]):
		return int(text[i])
	}
	return int(text[i]) + 256
}

// compareRPM follows rpm-version(7). A version without a release equals any of its releases.
func compareRPM(a, b string) int {
	x, y := splitEVR(a), splitEVR(b)
	order := cmp.Or(compareDigits(x.epoch, y.epoch), compareSegments(x.version, y.version))
	if order != 0 || x.release == "" || y.release == "" {
		return order
	}
	return compareSegments(x.release, y.release)
}

func compareSegments(a, b string) int {
	for {
		x, xRank, xRest := nextSegment(a)
		y, yRank, yRest := nextSegment(b)
		order := cmp.Compare(xRank, yRank)
		if order == 0 && xRank == digitsRank {
			order = compareDigits(x, y)
		} else if order == 0 {
			order = strings.Compare(x, y)
		}
		if order != 0 || xRank == endRank {
			return order
		}
		a, b = xRest, yRest
	}
}

// The kinds of segment, lowest first.
const (
	tildeRank = iota
	endRank
	caretRank
	lettersRank
	digitsRank
)

func nextSegment(text string) (segment string, rank int, rest string) {
	text = text[len(leading(text, func(c byte) bool { return !isDigit(c) && !isLetter(c) && c != '~' && c != '^' })):]
	switch {
	case text == "":
		return "", endRank, ""
	case text[0] == '~':
		segment, rank = "~", tildeRank
	case text[0] == '^':
		segment, rank = "^", caretRank
	case isDigit(text[0]):
		segment, rank = leading(text, isDigit), digitsRank
	default:
		segment, rank = leading(text, isLetter), lettersRank
	}
	return segment, rank, text[len(segment):]
}

// markPrereleases rewrites letters that directly follow a digit, as in "1.0rc1",
// so that rpm's order puts them before the release.
func markPrereleases(version string) string {
	var marked strings.Builder
	for i := range len(version) {
		if i > 0 && isLetter(version[i]) && isDigit(version[i-1]) {
			marked.WriteByte('~')
		}
		marked.WriteByte(version[i])
	}
	return marked.String()
}
