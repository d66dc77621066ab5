package match

import (
	"strings"
	"unicode/utf8"
)

// IsGlob reports whether pattern has any character that [Glob] treats specially.
func IsGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

// Glob is Python's fnmatch: "*" and "?" match slashes and dots too, "[!a-c]"
// negates, an unclosed "[" is itself, and a backslash escapes nothing.
func Glob(pattern, name string) bool {
	// Only the latest star ever needs to take more, which keeps this from being exponential.
	var afterStar, retry string
	hasStar := false
	for name != "" {
		if strings.HasPrefix(pattern, "*") {
			pattern = pattern[1:]
			afterStar, retry, hasStar = pattern, name, true
			continue
		}
		r, size := utf8.DecodeRuneInString(name)
		if rest, ok := matchOne(pattern, r); ok {
			pattern, name = rest, name[size:]
			continue
		}
		if !hasStar {
			return false
		}
		_, size = utf8.DecodeRuneInString(retry)
		retry = retry[size:]
		pattern, name = afterStar, retry
	}
	return strings.Trim(pattern, "*") == ""
}

// matchOne matches r against the first element of pattern, and returns the elements after it.
func matchOne(pattern string, r rune) (rest string, ok bool) {
	if pattern == "" {
		return "", false
	}
	first, size := utf8.DecodeRuneInString(pattern)
	if first == '[' {
		body, negated := strings.CutPrefix(pattern[1:], "!")
		// A "]" that comes first is a member.
		if end := strings.IndexByte(body[min(1, len(body)):], ']') + 1; end > 0 {
			return body[end+1:], inClass([]rune(body[:end]), r) != negated
		}
	}
	return pattern[size:], first == '?' || first == r
}

func inClass(class []rune, r rune) bool {
	for len(class) > 0 {
		low, high, used := class[0], class[0], 1
		if len(class) > 2 && class[1] == '-' {
			high, used = class[2], 3
		}
		if low <= r && r <= high {
			return true
		}
		class = class[used:]
	}
	return false
}
