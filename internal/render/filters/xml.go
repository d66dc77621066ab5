package filters

import (
	"strings"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

// toXML writes a dict as an XML document. A scalar in a dict is an attribute,
// a dict is an element, and a list repeats its key's element.
func toXML(c *object.Call) value.Value {
	entries := c.Items(0)
	if dict, ok := c.Raw(0).(*value.Dict); ok {
		entries = object.Pairs(dict)
	}
	if len(entries) == 0 {
		return c.Fail("xml(): the value has no root element")
	}
	root, err := object.Unpack(c.State, entries[len(entries)-1], 2)
	if !c.Check(err) {
		return nil
	}
	w := xmlWriter{call: c, escape: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")}
	w.WriteString("<?xml version=\"1.0\" ?>\n")
	w.element(value.String(root[0]), root[1], 0)
	return object.Markup(w.String())
}

type xmlWriter struct {
	strings.Builder
	call   *object.Call
	escape *strings.Replacer
}

func (w *xmlWriter) element(name string, content value.Value, depth int) {
	if depth > value.MaxDepth {
		w.call.Fail("xml(): the value nests deeper than the limit of %d levels", value.MaxDepth)
	}
	if !w.call.Check(w.call.CheckText(w.Len())) {
		return
	}
	margin := strings.Repeat(" ", depth)
	switch content := content.(type) {
	case *value.List:
		for _, item := range content.Items {
			if _, nested := item.(*value.List); nested {
				w.call.Fail("xml(): a list directly inside a list has no form in XML")
				return
			}
			w.element(name, item, depth)
		}
	case *value.Dict:
		w.parent(name, content, depth)
	default:
		if text := value.Text(content); text == "" {
			w.WriteString(margin + "<" + name + "/>\n")
		} else {
			w.WriteString(margin + "<" + name + ">" + w.escape.Replace(text) + "</" + name + ">\n")
		}
	}
}

func (w *xmlWriter) parent(name string, members *value.Dict, depth int) {
	margin, children := strings.Repeat(" ", depth), value.NewDict()
	w.WriteString(margin + "<" + name)
	for key, member := range members.Named() {
		switch member.(type) {
		case *value.Dict, *value.List:
			children.Set(key, member)
		default:
			w.WriteString(" " + key + `="` + w.escape.Replace(value.String(member)) + `"`)
		}
	}
	if children.Len() == 0 {
		w.WriteString("/>\n")
		return
	}
	w.WriteString(">\n")
	for key, child := range children.Named() {
		w.element(key, child, depth+1)
	}
	w.WriteString(margin + "</" + name + ">\n")
}
