package pyre

import (
	"fmt"
	"strconv"
	"strings"
)

// Flags change how a pattern matches. The values are Python's, so Flags(n)
// converts a number that a user gave.
type Flags int

// The flags of Python's re module.
const (
	IgnoreCase Flags = 2
	Locale     Flags = 4
	Multiline  Flags = 8
	DotAll     Flags = 16
	Unicode    Flags = 32
	Verbose    Flags = 64
	Debug      Flags = 128
	ASCII      Flags = 256

	// Bytes treats pattern and text as Python's bytes: each byte is a
	// character, and classes and case cover ASCII only.
	Bytes Flags = 1 << 16
)

// ParseFlags combines flags given by name ("IGNORECASE", "m") or by number ("8").
func ParseFlags(names ...string) (Flags, error) {
	var flags Flags
	for _, name := range names {
		if number, err := strconv.Atoi(name); err == nil && number >= 0 {
			flags |= Flags(number)
			continue
		}
		flag := namedFlag(strings.ToUpper(name))
		if flag == 0 {
			return 0, fmt.Errorf("%q is not a regular expression flag", name)
		}
		flags |= flag
	}
	return flags, nil
}

func namedFlag(name string) Flags {
	switch name {
	case "I", "IGNORECASE":
		return IgnoreCase
	case "L", "LOCALE":
		return Locale
	case "M", "MULTILINE":
		return Multiline
	case "S", "DOTALL":
		return DotAll
	case "U", "UNICODE":
		return Unicode
	case "X", "VERBOSE":
		return Verbose
	case "A", "ASCII":
		return ASCII
	case "DEBUG":
		return Debug
	}
	return 0
}

// inlineFlag returns the flag of a letter in (?imsx), or 0.
func inlineFlag(letter rune) Flags {
	if !strings.ContainsRune("aiLmsux", letter) {
		return 0
	}
	return namedFlag(strings.ToUpper(string(letter)))
}

func (f Flags) has(flag Flags) bool { return f&flag != 0 }

func (f Flags) asciiOnly() bool { return f.has(ASCII | Bytes) }
