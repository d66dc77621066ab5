package pyre

import (
	"fmt"
	"strconv"
	"strings"
)

// templatePart is literal text, or a group's number if group is not negative.
type templatePart struct {
	text  string
	group int
}

func expand(out *strings.Builder, parts []templatePart, text string, spans []int) {
	for _, part := range parts {
		if part.group < 0 {
			out.WriteString(part.text)
		} else if start := spans[2*part.group]; start >= 0 {
			out.WriteString(text[start:spans[2*part.group+1]])
		}
	}
}

func (re *Regexp) parseTemplate(template string) ([]templatePart, error) {
	parts := make([]templatePart, 0, 4)
	for pos := 0; ; {
		length := strings.IndexByte(template[pos:], '\\')
		if length < 0 {
			return append(parts, templatePart{template[pos:], -1}), nil
		}
		if length > 0 {
			parts = append(parts, templatePart{template[pos : pos+length], -1})
		}
		pos += length
		part, size, problem := re.templateEscape(template[pos:])
		if problem == "" && part.group > re.NumGroups() {
			problem = fmt.Sprintf("invalid group reference %d", part.group)
			pos++
		}
		if problem != "" {
			return nil, &Error{Msg: problem, Pattern: template, Pos: pos}
		}
		parts = append(parts, part)
		pos += size
	}
}

// templateEscape reads the escape at the start of text, and returns its length or what is wrong with it.
func (re *Regexp) templateEscape(text string) (part templatePart, size int, problem string) {
	if len(text) < 2 {
		return part, 0, "bad escape (end of pattern)"
	}
	letter := rune(text[1])
	switch {
	case letter == 'g':
		return re.templateGroup(text)
	case isDigit(letter):
		return re.templateNumber(text)
	case letter == 'b':
		return templatePart{"\b", -1}, 2, ""
	case letter == '\\':
		return templatePart{`\`, -1}, 2, ""
	}
	if control, ok := controlEscape(letter); ok {
		return templatePart{string(control), -1}, 2, ""
	}
	if isASCIILetter(letter) {
		return part, 0, "bad escape " + text[:2]
	}
	return templatePart{text[:2], -1}, 2, ""
}

func (re *Regexp) templateGroup(text string) (part templatePart, size int, problem string) {
	rest, ok := strings.CutPrefix(text, `\g<`)
	if !ok {
		return part, 0, "missing <"
	}
	name, _, ok := strings.Cut(rest, ">")
	switch {
	case name == "":
		return part, 0, "missing group name"
	case !ok:
		return part, 0, "missing >, unterminated name"
	}
	group, err := strconv.Atoi(name)
	if isIdentifier(name) {
		if group = re.GroupIndex(name); group < 0 {
			return part, 0, fmt.Sprintf("unknown group name '%s'", name)
		}
	} else if err != nil || group < 0 {
		return part, 0, fmt.Sprintf("bad character in group name '%s'", name)
	}
	return templatePart{group: group}, len(`\g<>`) + len(name), ""
}

// templateNumber reads \0 or three octal digits as a character, and other digits as a group.
func (re *Regexp) templateNumber(text string) (part templatePart, size int, problem string) {
	octalEnd := 1
	for octalEnd < min(4, len(text)) && isOctal(rune(text[octalEnd])) {
		octalEnd++
	}
	if text[1] == '0' || octalEnd == 4 {
		code, err := strconv.ParseUint(text[1:octalEnd], 8, 8)
		if err != nil {
			return part, 0, fmt.Sprintf("octal escape value %s outside of range 0-0o377", text[:octalEnd])
		}
		if re.flags.has(Bytes) {
			return templatePart{string([]byte{byte(code)}), -1}, octalEnd, ""
		}
		return templatePart{string(rune(code)), -1}, octalEnd, ""
	}
	group := int(text[1] - '0')
	if len(text) > 2 && isDigit(rune(text[2])) {
		return templatePart{group: 10*group + int(text[2]-'0')}, 3, ""
	}
	return templatePart{group: group}, 2, ""
}
