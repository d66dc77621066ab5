package serial

import (
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

const plistHeader = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
`

var errBinaryPlist = errors.New("Brine does not support binary property lists, only those in XML: 'plutil -convert xml1' converts one")

// plistWriter writes an XML property list with the bytes of Python's plistlib.
type plistWriter struct {
	strings.Builder
	keepOrder bool
	skipKeys  bool // those that are not strings
}

func writePlist(v value.Value, options *value.Dict) (string, error) {
	if options.Text("fmt") == "FMT_BINARY" {
		return "", errBinaryPlist
	}
	w := plistWriter{
		keepOrder: options.Has("sort_keys") && !value.Truth(options.Get("sort_keys")),
		skipKeys:  value.Truth(options.Get("skipkeys")),
	}
	w.WriteString(plistHeader)
	if err := w.value(v, 0); err != nil {
		return "", err
	}
	return w.String() + "</plist>\n", nil
}

func (w *plistWriter) line(depth int, text string) {
	w.WriteString(strings.Repeat("\t", depth) + text + "\n")
}

func (w *plistWriter) element(depth int, name, text string) error {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\r", r) }) {
		return errors.New("a string in a property list cannot hold a control character")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
	w.line(depth, "<"+name+">"+text+"</"+name+">")
	return nil
}

func (w *plistWriter) value(v value.Value, depth int) error {
	if depth > value.MaxDepth {
		return errEndless
	}
	if date, ok := v.(moment); ok {
		return w.element(depth, "date", string(date))
	}
	switch v := value.Unwrap(v).(type) {
	case value.Str:
		return w.element(depth, "string", string(v))
	case value.Int, *value.BigInt:
		return w.element(depth, "integer", value.String(v))
	case value.Float:
		return w.element(depth, "real", value.String(v))
	case value.Bool:
		w.line(depth, "<"+strconv.FormatBool(bool(v))+"/>")
	case value.Bytes:
		w.data([]byte(v), depth)
	case *value.List, value.Tuple:
		return w.collection("array", value.Listify(v), depth, w.value)
	case *value.Dict:
		return w.dict(v, depth)
	default:
		return fmt.Errorf("a property list has no form for a value of type %s", value.TypeName(v))
	}
	return nil
}

func (w *plistWriter) data(data []byte, depth int) {
	const widest, narrowest, tabWidth = 76, 16, 8
	w.line(depth, "<data>")
	for piece := range slices.Chunk(data, max(narrowest, widest-depth*tabWidth)/4*3) {
		w.line(depth, base64.StdEncoding.EncodeToString(piece))
	}
	w.line(depth, "</data>")
}

func (w *plistWriter) collection(name string, members []value.Value, depth int, write func(value.Value, int) error) error {
	if len(members) == 0 {
		w.line(depth, "<"+name+"/>")
		return nil
	}
	w.line(depth, "<"+name+">")
	for _, member := range members {
		if err := write(member, depth+1); err != nil {
			return err
		}
	}
	w.line(depth, "</"+name+">")
	return nil
}

func (w *plistWriter) dict(dict *value.Dict, depth int) error {
	keys := slices.DeleteFunc(dict.Keys(), func(key value.Value) bool { return key.TypeName() != "str" })
	if len(keys) < dict.Len() && !w.skipKeys {
		return errors.New("the keys of a property list must be strings")
	}
	if !w.keepOrder {
		slices.SortFunc(keys, func(a, b value.Value) int { return strings.Compare(value.Text(a), value.Text(b)) })
	}
	return w.collection("dict", keys, depth, func(key value.Value, depth int) error {
		if err := w.element(depth, "key", value.Text(key)); err != nil {
			return err
		}
		return w.value(dict.Get(value.Text(key)), depth)
	})
}

// plistElement is any element of a property list. The decoder limits their depth.
type plistElement struct {
	XMLName  xml.Name
	Text     string         `xml:",chardata"`
	Children []plistElement `xml:",any"`
}

func readPlist(source *diag.Source, _ *value.Dict) (value.Value, error) {
	if strings.HasPrefix(source.Text, "bplist") {
		return nil, errBinaryPlist
	}
	var root plistElement
	if err := xml.Unmarshal([]byte(source.Text), &root); err != nil {
		return nil, fmt.Errorf("%s is not a property list: %w", source.Name, err)
	}
	if root.XMLName.Local != "plist" || len(root.Children) != 1 {
		return nil, fmt.Errorf("%s is not a property list: it must be a <plist> around one value", source.Name)
	}
	return root.Children[0].value(0)
}

func (e plistElement) value(depth int) (value.Value, error) {
	if depth > value.MaxDepth {
		return nil, errEndless
	}
	switch kind, text := e.XMLName.Local, strings.TrimSpace(e.Text); kind {
	case "array", "dict":
		return e.collection(depth)
	case "string", "key":
		return value.Str(e.Text), nil
	case "true", "false":
		return value.Bool(kind == "true"), nil
	case "date":
		return moment(text), nil
	case "integer":
		if number, ok := parseInteger(text); ok {
			return value.FromBig(number), nil
		}
	case "real":
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return value.Float(number), nil
		}
	case "data":
		if data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), "")); err == nil {
			return value.Bytes(data), nil
		}
	}
	return nil, fmt.Errorf("the property list has a <%s> that is not a valid value", e.XMLName.Local)
}

func parseInteger(text string) (*big.Int, bool) {
	if digits, isHex := strings.CutPrefix(strings.ToLower(text), "0x"); isHex {
		return new(big.Int).SetString(digits, 16)
	}
	return new(big.Int).SetString(text, 10)
}

func (e plistElement) collection(depth int) (_ value.Value, err error) {
	members := make([]value.Value, len(e.Children))
	for i, child := range e.Children {
		if members[i], err = child.value(depth + 1); err != nil {
			return nil, err
		}
	}
	if e.XMLName.Local == "array" {
		return value.NewList(members...), nil
	}
	dict := value.NewDictSize(len(members) / 2)
	for i := 0; i < len(members); i += 2 {
		if e.Children[i].XMLName.Local != "key" || i+1 == len(members) {
			return nil, errors.New("in a <dict> of a property list, each <key> must be followed by its value")
		}
		dict.Put(members[i], members[i+1])
	}
	return dict, nil
}
