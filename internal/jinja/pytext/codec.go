package pytext

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// codec describes an encoding.
type codec struct {
	highest  rune // the last character that it can hold
	unitSize int  // bytes in a code unit; 0 for UTF-8
	big      bool // big-endian
	marked   bool // starts with a byte order mark
}

func findCodec(name string) (codec, error) {
	switch strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name)) {
	case "utf8", "":
		return codec{highest: unicode.MaxRune}, nil
	case "utf8sig":
		return codec{highest: unicode.MaxRune, marked: true}, nil
	case "ascii", "usascii":
		return codec{highest: unicode.MaxASCII, unitSize: 1}, nil
	case "latin1", "latin", "iso88591":
		return codec{highest: unicode.MaxLatin1, unitSize: 1}, nil
	case "utf16":
		return codec{highest: unicode.MaxRune, unitSize: 2, marked: true}, nil
	case "utf16le":
		return codec{highest: unicode.MaxRune, unitSize: 2}, nil
	case "utf16be":
		return codec{highest: unicode.MaxRune, unitSize: 2, big: true}, nil
	}
	return codec{}, fmt.Errorf("the encoding %q is not supported: use utf-8, utf-16, ascii or latin-1", name)
}

func (c codec) append(out []byte, r rune) []byte {
	switch c.unitSize {
	case 0:
		return utf8.AppendRune(out, r)
	case 1:
		return append(out, byte(r))
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		if c.big {
			out = binary.BigEndian.AppendUint16(out, unit)
		} else {
			out = binary.LittleEndian.AppendUint16(out, unit)
		}
	}
	return out
}

// Encode is str.encode. onError is one of Python's error handlers; "" is strict.
func Encode(text, encoding, onError string) (string, error) {
	c, err := findCodec(encoding)
	if err != nil || c.unitSize == 0 && !c.marked {
		return text, err
	}
	var out []byte
	if c.marked {
		out = c.append(out, '\uFEFF')
	}
	for _, r := range text {
		switch {
		case r <= c.highest:
			out = c.append(out, r)
		case onError == "replace":
			out = append(out, '?')
		case onError == "backslashreplace":
			out = append(out, escapeRune(r)...)
		case onError == "xmlcharrefreplace":
			out = append(out, "&#"+strconv.Itoa(int(r))+";"...)
		case onError != "ignore":
			return "", fmt.Errorf("'%s' codec can't encode character %q", encoding, r)
		}
	}
	return string(out), nil
}

func escapeRune(r rune) string {
	switch {
	case r <= 0xff:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}

// Decode is bytes.decode. onError is one of Python's error handlers; "" is strict.
func Decode(data, encoding, onError string) (string, error) {
	c, err := findCodec(encoding)
	if err != nil {
		return "", err
	}
	if c.marked {
		c.big = c.unitSize == 2 && strings.HasPrefix(data, "\xfe\xff")
		data = strings.TrimPrefix(data, string(c.append(nil, '\uFEFF')))
	}
	var out strings.Builder
	for at := 0; at < len(data); {
		r, size, valid := c.read(data[at:])
		switch {
		case valid:
			out.WriteRune(r)
		case onError == "replace":
			out.WriteRune(utf8.RuneError)
		case onError == "backslashreplace":
			out.WriteString(escapeRune(rune(data[at])))
		case onError == "surrogateescape":
			out.WriteByte(data[at])
		case onError != "ignore":
			return "", fmt.Errorf("'%s' codec can't decode byte 0x%02x in position %d", cmp.Or(encoding, "utf-8"), data[at], at)
		}
		at += size
	}
	return out.String(), nil
}

// read decodes the first character of data.
func (c codec) read(data string) (r rune, size int, valid bool) {
	switch {
	case c.unitSize == 0:
		r, size = utf8.DecodeRuneInString(data)
		return r, size, r != utf8.RuneError || size > 1
	case c.unitSize == 1 || len(data) == 1:
		return rune(data[0]), 1, c.unitSize == 1 && rune(data[0]) <= c.highest
	}
	unit := func(at int) rune {
		if c.big {
			return rune(data[at])<<8 | rune(data[at+1])
		}
		return rune(data[at+1])<<8 | rune(data[at])
	}
	if r = unit(0); utf16.IsSurrogate(r) && len(data) >= 4 {
		r = utf16.DecodeRune(r, unit(2))
		return r, 4, r != utf8.RuneError
	}
	return r, 2, !utf16.IsSurrogate(r)
}
