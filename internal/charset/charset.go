// Package charset converts text to and from the encodings that Python names.
//
// It leaves out the East Asian ones, whose tables would add a megabyte to the agent.
package charset

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Encode returns text in an encoding; "" is UTF-8. onError is Python's errors
// argument: strict, ignore, replace, xmlcharrefreplace or backslashreplace.
func Encode(text, name, onError string) (string, error) {
	codec, err := find(name)
	if err != nil {
		return "", err
	}
	table, isTable := codec.(*charmap.Charmap)
	if !isTable {
		return codec.NewEncoder().String(text)
	}
	onlyASCII := isASCIIName(squeeze(name))
	var out strings.Builder
	for position, char := range []rune(text) {
		if code, ok := table.EncodeRune(char); ok && (!onlyASCII || char < utf8.RuneSelf) {
			out.WriteByte(code)
		} else if substitute, ok := substitute(char, onError); ok {
			out.WriteString(substitute)
		} else {
			return "", fmt.Errorf("the encoding %s has no character %U, which is at position %d", name, char, position)
		}
	}
	return out.String(), nil
}

// Decode returns data, which is in an encoding, as UTF-8.
func Decode(data, name string) (string, error) {
	codec, err := find(name)
	if err != nil {
		return "", err
	}
	return codec.NewDecoder().String(data)
}

func substitute(char rune, onError string) (string, bool) {
	switch {
	case onError == "ignore":
		return "", true
	case onError == "replace":
		return "?", true
	case onError == "xmlcharrefreplace":
		return fmt.Sprintf("&#%d;", char), true
	case onError != "backslashreplace":
		return "", false
	case char <= 0xff:
		return fmt.Sprintf(`\x%02x`, char), true
	case char <= 0xffff:
		return fmt.Sprintf(`\u%04x`, char), true
	}
	return fmt.Sprintf(`\U%08x`, char), true
}

// squeeze makes the spellings of one name equal.
func squeeze(name string) string {
	return strings.NewReplacer("ibm code page", "cp", "windows code page", "cp", "windows", "cp", "-", "", "_", "", " ", "").
		Replace(strings.ToLower(name))
}

func isASCIIName(squeezed string) bool { return squeezed == "ascii" || squeezed == "usascii" }

func find(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	squeezed := squeeze(name)
	switch squeezed {
	case "utf8":
		return encoding.Nop, nil
	case "utf8sig":
		return unicode.UTF8BOM, nil
	case "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), nil
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), nil
	case "utf32":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), nil
	case "utf32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), nil
	case "utf32be":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), nil
	case "latin1", "latin", "ascii", "usascii":
		return charmap.ISO8859_1, nil
	case "latin2":
		return charmap.ISO8859_2, nil
	case "latin9":
		return charmap.ISO8859_15, nil
	}
	for _, codec := range charmap.All {
		if table, ok := codec.(*charmap.Charmap); ok && squeeze(table.String()) == squeezed {
			return table, nil
		}
	}
	return nil, fmt.Errorf("the encoding %s is not supported: use a form of UTF, or a code page of one byte a character", name)
}
