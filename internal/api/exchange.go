package api

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

const (
	jsonType = "application/json"
	yamlType = "application/x-yaml"
	formType = "application/x-www-form-urlencoded"

	openBodyLimit = 64 << 10 // of a login, and of any request's headers
	peerPatience  = time.Minute
)

// exchange is a request and its response.
type exchange struct {
	w           http.ResponseWriter
	request     *http.Request    // its context has the bearer
	session     *control.Session // nil unless the route needs a token
	status      int
	bodyLimit   int // 0 means none
	isStreaming bool
}

// showToken makes what is asked of the master from now on the token's request.
func (x *exchange) showToken(token string) {
	bearer := &control.Bearer{Token: module.Secret(token), Address: addressOf(x.request)}
	x.request = x.request.WithContext(control.WithBearer(x.request.Context(), bearer))
}

// parameter is a part of the path, or else of the query.
func (x *exchange) parameter(name string) string {
	return cmp.Or(x.request.PathValue(name), x.request.URL.Query().Get(name))
}

func (x *exchange) user() string {
	if x.session == nil {
		return "-"
	}
	return x.session.User
}

// format returns the type that the client likes best of JSON and YAML, or "" if it takes neither.
func (x *exchange) format() (best string) {
	offers := map[string]string{"*/*": jsonType, "application/*": jsonType, jsonType: jsonType, yamlType: yamlType}
	var bestWeight float64
	for choice := range strings.SplitSeq(cmp.Or(strings.Join(x.request.Header.Values("Accept"), ","), "*/*"), ",") {
		kind, parameters, _ := mime.ParseMediaType(choice)
		weight, _ := strconv.ParseFloat(cmp.Or(parameters["q"], "1"), 64)
		if offers[kind] != "" && weight > 0 && (weight > bestWeight || (weight == bestWeight && kind == yamlType)) {
			best, bestWeight = offers[kind], weight
		}
	}
	return best
}

func (x *exchange) checkFormat() error {
	if x.format() == "" {
		return refuse(http.StatusNotAcceptable, "The answer can be %s or %s", jsonType, yamlType)
	}
	return nil
}

func (x *exchange) reply(answer value.Value) error {
	err := x.checkFormat()
	if err == nil {
		x.write(x.format(), answer)
	}
	return err
}

func (x *exchange) write(format string, answer value.Value) {
	var text string
	if format == yamlType {
		text = yaml.Dump(answer, yaml.DumpOptions{})
	} else {
		text = asJSON(answer)
	}
	x.w.Header().Set("Content-Type", format)
	x.w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	x.w.WriteHeader(x.status)
	_, _ = io.WriteString(x.w, text) // the client may have gone
}

func asJSON(v value.Value) string {
	text, err := pyjson.Dump(v, pyjson.Options{ASCII: true, Default: value.String})
	if err != nil {
		return asJSON(value.Str("This has no form in JSON: " + err.Error()))
	}
	return text
}

// body returns the request's text, and the data in it: nil if there is none.
func (x *exchange) body() (text string, data value.Value, err error) {
	reader, timer := x.request.Body, http.NewResponseController(x.w)
	if x.bodyLimit > 0 {
		reader = http.MaxBytesReader(x.w, reader, int64(x.bodyLimit))
	}
	var raw []byte
	if x.bodyLimit > 0 && x.request.ContentLength > int64(x.bodyLimit) {
		err = &http.MaxBytesError{}
	} else {
		_ = timer.SetReadDeadline(time.Now().Add(peerPatience))
		raw, err = io.ReadAll(reader)
	}
	if _, isLarge := errors.AsType[*http.MaxBytesError](err); isLarge {
		return "", nil, refuse(http.StatusRequestEntityTooLarge, "The body is over %d bytes (max_request_body_size)", x.bodyLimit)
	} else if err != nil {
		return "", nil, badRequest("The body could not be read: %w", err)
	}
	_ = timer.SetReadDeadline(time.Time{}) // or it would end a long job
	if len(raw) == 0 {
		return "", nil, nil
	}
	data, err = parseBody(x.contentType(), strings.TrimPrefix(string(raw), "\ufeff"))
	return string(raw), data, err
}

func (x *exchange) contentType() string {
	kind, _, _ := mime.ParseMediaType(x.request.Header.Get("Content-Type"))
	return cmp.Or(kind, formType)
}

// parseBody leaves the parser's own words out of its errors, since they could quote a password.
func parseBody(kind, text string) (data value.Value, err error) {
	switch kind {
	case formType:
		return parseForm(text), nil
	case jsonType:
		if data, err = pyjson.LoadString(text); err != nil {
			return nil, badRequest("Invalid JSON document")
		}
	case yamlType, "text/yaml", "application/yaml":
		if data, err = yaml.LoadString(text); err != nil {
			return nil, badRequest("Invalid YAML document")
		}
	case "text/plain":
		if data, err = pyjson.LoadString(text); err != nil {
			data = value.Str(text)
		}
	default:
		return nil, refuse(http.StatusNotAcceptable, "Content type not supported: %s", kind)
	}
	return data, nil
}

// parseForm takes what curl -d sends unescaped, such as ";" and "50%", which [url.ParseQuery] refuses.
// A name that is repeated gives a list, and arg, kwarg and ret_kwargs are read as on the command line.
func parseForm(text string) *value.Dict {
	unescape := func(part string) string {
		if plain, err := url.QueryUnescape(part); err == nil {
			return plain
		}
		return strings.ReplaceAll(part, "+", " ")
	}
	lists := value.NewDict()
	for pair := range strings.SplitSeq(text, "&") {
		name, given, _ := strings.Cut(pair, "=")
		name, given = unescape(name), unescape(given)
		if given == "" {
			continue
		}
		item := value.Value(value.Str(given))
		if name == "arg" || name == "kwarg" || name == "ret_kwargs" {
			item = module.ParseArg(given)
		}
		if list, isRepeated := lists.Get(name).(*value.List); isRepeated {
			list.Append(item)
		} else {
			lists.Set(name, value.NewList(item))
		}
	}
	form := lists.Copy()
	for name, list := range lists.Named() {
		if items := value.Listify(list); len(items) == 1 && name != "arg" {
			form.Set(name, items[0])
		}
	}
	return form
}

// chunks returns the body as Salt's lowstate: one mapping for each thing to do.
func (x *exchange) chunks() (chunks []*value.Dict, err error) {
	if err := x.checkFormat(); err != nil { // before anything is done
		return nil, err
	}
	_, data, err := x.body()
	if err != nil {
		return nil, err
	}
	for _, item := range value.Listify(data) {
		chunk, _ := item.(*value.Dict)
		chunks = append(chunks, chunk)
	}
	if len(chunks) == 0 || slices.Contains(chunks, nil) {
		return nil, badRequest("Lowstates must be a list of mappings, or one mapping")
	}
	return chunks, nil
}
