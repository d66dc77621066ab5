// Package xmldata reads an XML document as the mappings that Salt's functions give for one.
package xmldata

import (
	"encoding/xml"

	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// element is any part of a document.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// Items returns a mapping for each child of the document's root. Attributes are left out.
func Items(document []byte) (*value.List, error) {
	var root element
	if err := xml.Unmarshal(document, &root); err != nil {
		return nil, err
	}
	items := value.NewList()
	for _, child := range root.Children {
		if len(child.Children) == 0 {
			items.Append(value.DictOf(child.XMLName.Local, child.value()))
		} else {
			items.Append(child.value())
		}
	}
	return items, nil
}

// value is an element's text, or else a mapping of its children, in which a name that repeats has a list.
func (e element) value() value.Value {
	if len(e.Children) == 0 {
		return tool.OrNone(e.Text)
	}
	children := value.NewDict()
	for _, child := range e.Children {
		switch earlier := children.Get(child.XMLName.Local).(type) {
		case nil:
			children.Set(child.XMLName.Local, child.value())
		case *value.List:
			earlier.Append(child.value())
		default:
			children.Set(child.XMLName.Local, value.NewList(earlier, child.value()))
		}
	}
	return children
}
