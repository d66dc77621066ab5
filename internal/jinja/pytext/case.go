package pytext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// spelledOut returns the lower-case letters of a character whose capital is
// more than one letter, or "".
func spelledOut(r rune) string {
	switch {
	case r == 'ß':
		return "ss"
	case r == 'ŉ':
		return "ʼn"
	case r >= 'ﬀ' && r <= 'ﬆ':
		return [...]string{"ff", "fi", "fl", "ffi", "ffl", "st", "st"}[r-'ﬀ']
	}
	return ""
}

// IsCased reports whether r has a case.
func IsCased(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsTitle(r) }

type letterCase int

const (
	lower letterCase = iota
	upper
	title
)

// recase gives each character the case that choose picks from it and the one
// before it, which is -1 at the start.
func recase(text string, choose func(previous, r rune) letterCase) string {
	var out strings.Builder
	out.Grow(len(text))
	previous := rune(-1)
	for at, r := range text {
		wanted, letters := choose(previous, r), spelledOut(r)
		switch {
		case r == utf8.RuneError:
			_, size := utf8.DecodeRuneInString(text[at:])
			out.WriteString(text[at : at+size])
		case wanted == upper && letters != "":
			out.WriteString(strings.ToUpper(letters))
		case wanted == title && letters != "":
			out.WriteString(Capitalize(letters))
		case wanted == upper:
			out.WriteRune(unicode.ToUpper(r))
		case wanted == title:
			out.WriteRune(unicode.ToTitle(r))
		case r == 'İ':
			out.WriteString("i\u0307")
		case r == 'Σ' && IsCased(previous) && !startsCased(text[at+len("Σ"):]):
			out.WriteRune('ς')
		default:
			out.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return out.String()
}

func startsCased(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return IsCased(first)
}

// Upper is str.upper.
func Upper(text string) string {
	if IsASCII(text) {
		return strings.ToUpper(text)
	}
	return recase(text, func(_, _ rune) letterCase { return upper })
}

// Lower is str.lower.
func Lower(text string) string {
	if isLowerASCII(text) {
		return text
	}
	if IsASCII(text) {
		return strings.ToLower(text)
	}
	return recase(text, func(_, _ rune) letterCase { return lower })
}

// isLowerASCII reports whether text is ASCII without a capital, as most keys are.
func isLowerASCII(text string) bool {
	for i := range len(text) {
		if c := text[i]; c > unicode.MaxASCII || 'A' <= c && c <= 'Z' {
			return false
		}
	}
	return true
}

// Fold is str.casefold.
func Fold(text string) string { return strings.ReplaceAll(Lower(Upper(text)), "ς", "σ") }

// Capitalize is str.capitalize.
func Capitalize(text string) string {
	return recase(text, func(previous, _ rune) letterCase {
		if previous < 0 {
			return title
		}
		return lower
	})
}

// Title is str.title.
func Title(text string) string {
	return recase(text, func(previous, _ rune) letterCase {
		if IsCased(previous) {
			return lower
		}
		return title
	})
}

// TitleWords capitalizes each word, where separates tells what stands between words.
func TitleWords(text string, separates func(rune) bool) string {
	return recase(text, func(previous, _ rune) letterCase {
		if previous < 0 || separates(previous) {
			return upper
		}
		return lower
	})
}

// SwapCase is str.swapcase.
func SwapCase(text string) string {
	return recase(text, func(_, r rune) letterCase {
		if unicode.IsLower(r) {
			return upper
		}
		return lower
	})
}

// IsLower is str.islower.
func IsLower(text string) bool { return hasOnlyCase(text, unicode.IsLower) }

// IsUpper is str.isupper.
func IsUpper(text string) bool { return hasOnlyCase(text, unicode.IsUpper) }

func hasOnlyCase(text string, wanted func(rune) bool) bool {
	other := func(r rune) bool { return IsCased(r) && !wanted(r) }
	return strings.ContainsFunc(text, wanted) && !strings.ContainsFunc(text, other)
}

// IsTitle is str.istitle.
func IsTitle(text string) bool {
	inWord := false
	for _, r := range text {
		if IsCased(r) && unicode.IsLower(r) != inWord {
			return false
		}
		inWord = IsCased(r)
	}
	return strings.ContainsFunc(text, IsCased)
}
