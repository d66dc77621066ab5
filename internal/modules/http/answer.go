package http

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/modules/xmldata"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// maxBody is the largest answer, which is held in memory.
const maxBody = 256 << 20

// answerOptions say what to return of a response.
type answerOptions struct {
	Decode     bool   `arg:"decode" doc:"Parse the body, and return it as dict."`
	DecodeType string `arg:"decode_type" default:"auto" doc:"How: json, yaml, xml or plain; with auto, by the content type."`
	DecodeBody bool   `arg:"decode_body" default:"true" doc:"Return the body as text rather than bytes."`
	Headers    bool   `arg:"headers" doc:"Return the headers too."`
	Text       bool   `arg:"text" doc:"Return the body as text too."`
	RaiseError bool   `arg:"raise_error" default:"true" doc:"Treat a status other than 2xx as an error."`
	TextOut    string `arg:"text_out" doc:"A file to save the body in."`
	DecodeOut  string `arg:"decode_out" doc:"With decode, another file to save the body in."`
	HeadersOut string `arg:"headers_out" doc:"A file to save the headers in."`

	wantStatus bool
}

// failure is the answer when there is no response.
func (o answerOptions) failure(err error) *value.Dict {
	if o.wantStatus {
		return value.DictOf("status", 0, "error", err.Error())
	}
	return value.DictOf("error", err.Error())
}

func (o answerOptions) read(w *host.Writer, response *http.Response) (*value.Dict, error) {
	text, err := readBody(response)
	if err != nil {
		return o.failure(err), nil
	}
	body := value.Value(value.Str(text))
	if !o.DecodeBody {
		body = value.Bytes(text)
	}
	if o.RaiseError && response.StatusCode/100 != 2 {
		return value.DictOf("status", response.StatusCode, "error", "HTTP "+strings.Replace(response.Status, " ", ": ", 1), "body", body), nil
	}
	answer := value.DictOf("body", body)
	if o.wantStatus {
		answer.Set("status", value.Int(response.StatusCode))
	}
	if o.Headers {
		answer.Set("headers", headersOf(response))
	}
	if o.Decode {
		data, err := parse(text, o.DecodeType, response.Header.Get("Content-Type"))
		if err != nil {
			return nil, fmt.Errorf("decode the answer: %w", err)
		}
		o.Text = o.Text || data == nil
		if data != nil {
			answer.Set("dict", data)
		}
	}
	if o.Text {
		answer.Set("text", body)
	}
	return answer, o.save(w, response, text)
}

func readBody(response *http.Response) (_ string, err error) {
	body := io.Reader(response.Body)
	if response.Header.Get("Content-Encoding") == "gzip" && response.Request.Method != http.MethodHead {
		if body, err = gzip.NewReader(body); err != nil {
			return "", err
		}
	}
	var text strings.Builder
	if size, err := io.Copy(&text, io.LimitReader(body, maxBody+1)); size <= maxBody {
		return text.String(), err
	}
	return "", fmt.Errorf("the answer is larger than %d MiB: fetch it with cp.get_url or file.managed", maxBody>>20)
}

func headersOf(response *http.Response) *value.Dict {
	headers := value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(response.Header)) {
		headers.Set(name, value.Str(strings.Join(response.Header[name], ",")))
	}
	return headers
}

func (o answerOptions) save(w *host.Writer, response *http.Response, body string) (err error) {
	var headers strings.Builder
	_ = response.Header.Write(&headers) // A Builder takes everything.
	if !o.Decode {
		o.DecodeOut = ""
	}
	for _, file := range [][2]string{{o.TextOut, body}, {o.DecodeOut, body}, {o.HeadersOut, headers.String()}} {
		if file[0] != "" && w != nil {
			err = errors.Join(err, w.WriteText(file[0], file[1], host.Attributes{}))
		}
	}
	return err
}

// parse returns nil for plain text.
func parse(text, format, contentType string) (data value.Value, err error) {
	is := func(name string) bool {
		return format == name || format == "auto" && strings.Contains(cmp.Or(contentType, "json"), name)
	}
	switch {
	case is("xml"):
		return xmldata.Items([]byte(text))
	case is("json"):
		return pyjson.LoadString(text)
	case is("yaml"):
		return yaml.LoadString(text)
	case format != "auto" && format != "plain":
		err = fmt.Errorf("decode_type must be auto, json, xml, yaml or plain, not %s", format)
	}
	return data, err
}
