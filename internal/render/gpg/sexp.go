package gpg

import (
	"encoding/hex"
	"errors"
	"strconv"
	"strings"
)

var errKeyFile = errors.New("the file is not a key of gpg-agent")

// agentParameters returns the values of each flat (name value...) list in one of gpg-agent's key
// files. Those hold an S-expression, either bare or as the item "Key:".
func agentParameters(file []byte) (map[string][]string, error) {
	text := string(file)
	if !strings.HasPrefix(text, "(") {
		_, item, _ := strings.Cut("\n"+text, "\nKey:")
		text, _, _ = strings.Cut(strings.ReplaceAll(item, "\n ", ""), "\n")
	}
	parameters := map[string][]string{}
	var atoms []string // since the last parenthesis
	for depth := 0; ; {
		if text = strings.TrimLeft(text, " \t\r\n"); text == "" {
			return nil, errKeyFile
		}
		switch text[0] {
		case '(':
			depth, atoms, text = depth+1, nil, text[1:]
		case ')':
			if len(atoms) > 1 {
				parameters[atoms[0]] = atoms[1:]
			}
			depth, atoms, text = depth-1, nil, text[1:]
			if depth <= 0 {
				return parameters, nil
			}
		default:
			atom, rest, ok := readAtom(text)
			if !ok {
				return nil, errKeyFile
			}
			atoms, text = append(atoms, atom), rest
		}
	}
}

// readAtom reads #hex#, "quoted", length:bytes or a bare word.
func readAtom(text string) (atom, rest string, ok bool) {
	if digits, isHex := strings.CutPrefix(text, "#"); isHex {
		digits, rest, closed := strings.Cut(digits, "#")
		data, err := hex.DecodeString(strings.Join(strings.Fields(digits), ""))
		return string(data), rest, closed && err == nil
	}
	if text[0] == '"' {
		return readQuoted(text[1:])
	}
	prefix, rest, _ := strings.Cut(text, ":")
	if length, err := strconv.ParseUint(prefix, 10, 31); err == nil && int(length) <= len(rest) {
		return rest[:length], rest[length:], true
	}
	end := strings.IndexAny(text, "() \t\r\n")
	if end < 0 {
		return "", "", false
	}
	return text[:end], text[end:], true
}

func readQuoted(text string) (atom, rest string, ok bool) {
	var data []byte
	for text != "" && text[0] != '"' {
		if text[0] != '\\' {
			data, text = append(data, text[0]), text[1:]
		} else if after, isApostrophe := strings.CutPrefix(text, `\'`); isApostrophe {
			data, text = append(data, '\''), after
		} else if code, _, after, err := strconv.UnquoteChar(text, '"'); err == nil {
			data, text = append(data, byte(code)), after
		} else {
			return "", "", false
		}
	}
	rest, ok = strings.CutPrefix(text, `"`)
	return string(data), rest, ok
}
