package charset

import "strings"

// DetectWide returns "UTF-16" or "UTF-32" if data starts as text in that encoding does, and else "".
// Without a byte order mark, it goes by the zeros around the first few characters.
func DetectWide(data string) string {
	switch {
	case strings.HasPrefix(data, "\xff\xfe\x00\x00"), strings.HasPrefix(data, "\x00\x00\xfe\xff"):
		return "UTF-32"
	case strings.HasPrefix(data, "\xff\xfe"), strings.HasPrefix(data, "\xfe\xff"):
		return "UTF-16"
	case startsPadded(data, 2, 0), startsPadded(data, 2, 1):
		return "UTF-16"
	case startsPadded(data, 4, 0), startsPadded(data, 4, 3):
		return "UTF-32"
	}
	return ""
}

// startsPadded reports whether the first units of the given width are zero but for a character at position.
func startsPadded(data string, width, position int) bool {
	const sampleUnits = 4
	if len(data) < 2*width || len(data)%width != 0 {
		return false
	}
	for i := range min(len(data), sampleUnits*width) {
		c := data[i]
		if isText := c >= ' ' || c == '\t' || c == '\n' || c == '\r'; i%width == position && !isText || i%width != position && c != 0 {
			return false
		}
	}
	return true
}
