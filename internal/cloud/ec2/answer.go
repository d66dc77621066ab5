package ec2

import (
	"bytes"
	"context"
	"encoding/xml"
	"io"
	"net/http"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/brine-cm/brine/internal/value"
)

// Salt returns EC2's XML as data, under the XML's own names, which the SDK's structs lose. So the text of an answer is kept.

type transcriptKey struct{}

// recorder copies the body of a response to the buffer in its request's context.
type recorder struct{ client *http.Client }

func (r recorder) Do(request *http.Request) (*http.Response, error) {
	response, err := r.client.Do(request)
	if transcript, ok := request.Context().Value(transcriptKey{}).(*bytes.Buffer); ok && err == nil {
		transcript.Reset() // of an earlier attempt
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(response.Body, transcript), response.Body}
	}
	return response, err
}

// ask calls a method of the SDK, and returns EC2's answer as Salt would show it.
func ask[In, Out any](ctx context.Context, r *region, method func(context.Context, *In, ...func(*sdk.Options)) (*Out, error), input *In) (*value.Dict, error) {
	var transcript bytes.Buffer
	if _, err := method(context.WithValue(ctx, transcriptKey{}, &transcript), input); err != nil {
		return nil, r.explain(err)
	}
	var root element
	err := xml.Unmarshal(transcript.Bytes(), &root)
	answer, _ := root.value().(*value.Dict)
	return answer.Copy(), err
}

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// value is text, None, or a mapping in which a name that repeats holds a list.
func (e element) value() value.Value {
	if len(e.Children) == 0 {
		if strings.TrimSpace(e.Text) == "" {
			return value.None
		}
		return value.Str(e.Text)
	}
	fields := value.NewDict()
	for _, child := range e.Children {
		switch earlier := fields.Get(child.XMLName.Local).(type) {
		case nil:
			fields.Set(child.XMLName.Local, child.value())
		case *value.List:
			earlier.Append(child.value())
		default:
			fields.Set(child.XMLName.Local, value.NewList(earlier, child.value()))
		}
	}
	return fields
}

// items returns the members of one of EC2's sets.
func items(parent *value.Dict, set string) []*value.Dict {
	members := []*value.Dict{}
	for _, item := range value.Listify(parent.Dict(set).Get("item")) {
		if member, ok := item.(*value.Dict); ok {
			members = append(members, member)
		}
	}
	return members
}
