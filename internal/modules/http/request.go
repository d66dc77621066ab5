package http

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/tlsclient"
	"github.com/brine-cm/brine/internal/value"
)

// request is the arguments that the functions and the states share.
type request struct {
	module.Lenient
	Method     string        `arg:"method" default:"GET" doc:"The HTTP method."`
	Params     *value.Dict   `arg:"params" doc:"Fields to add to the address's query."`
	Data       value.Value   `arg:"data" doc:"The body: text, or a mapping to send as a form."`
	DataFile   string        `arg:"data_file" doc:"A file that holds the body."`
	HeaderDict *value.Dict   `arg:"header_dict" doc:"Headers, as a mapping."`
	HeaderList []string      `arg:"header_list" doc:"Headers, as lines."`
	HeaderFile string        `arg:"header_file" doc:"A file of headers."`
	Username   string        `arg:"username" doc:"The user for basic authentication."`
	Password   module.Secret `arg:"password" doc:"That user's password."`
	Auth       []string      `arg:"auth" doc:"The user and the password, as a pair."`
	Agent      string        `arg:"agent" doc:"The User-Agent header."`

	DataRender     bool        `arg:"data_render" doc:"Render data_file."`
	DataRenderer   string      `arg:"data_renderer" doc:"The renderers for data_file, such as jinja."`
	HeaderRender   bool        `arg:"header_render" doc:"Render header_file."`
	HeaderRenderer string      `arg:"header_renderer" doc:"The renderers for header_file."`
	Variables      *value.Dict `arg:"template_dict" doc:"Variables for those templates."`

	FormData  bool   `arg:"formdata" doc:"Send data as a file in a multipart form."`
	FormField string `arg:"formdata_fieldname" doc:"The name of that form's field."`
	FormFile  string `arg:"formdata_filename" doc:"The name of that file."`

	VerifySSL *bool       `arg:"verify_ssl" doc:"Verify the server's certificate. It is on unless the configuration says otherwise."`
	CABundle  string      `arg:"ca_bundle" doc:"A file of the certificate authorities to trust."`
	Cert      []string    `arg:"cert" doc:"The client's certificate file, or that and its key file."`
	Opts      *value.Dict `arg:"opts" doc:"Settings that replace the configuration's, such as proxy_host."`
	TestURL   string      `arg:"test_url" doc:"Where a dry run sends the request."`

	answerOptions
	_ struct{} `arg:"backend,inert"`
	_ struct{} `arg:"node,inert"`
	_ struct{} `arg:"port,inert"`
	_ struct{} `arg:"hide_fields,inert"`
	_ struct{} `arg:"cookies,unsupported"`
	_ struct{} `arg:"cookie_jar,inert"`
	_ struct{} `arg:"cookie_format,inert"`
	_ struct{} `arg:"persist_session,unsupported"`
	_ struct{} `arg:"session_cookie_jar,inert"`
	_ struct{} `arg:"stream,unsupported"`
	_ struct{} `arg:"handle,unsupported"`
}

// send makes the request. That the server cannot be reached, or refuses, is an answer and no error.
// Without w, the answer is saved nowhere.
func (r request) send(ctx context.Context, env *module.Env, w *host.Writer, address string) (*value.Dict, error) {
	client, err := r.client(env)
	if err != nil {
		return nil, err
	}
	message, err := r.build(ctx, env, address)
	if err != nil {
		return nil, err
	}
	response, err := source.Send(client, message)
	if err != nil {
		return r.failure(err), nil
	}
	defer response.Body.Close()
	return r.read(w, response)
}

// rehearse is send for a dry run.
func (r request) rehearse(ctx context.Context, env *module.Env) (*value.Dict, error) {
	if r.TestURL == "" {
		return value.NewDict(), nil
	}
	answer, err := r.send(ctx, env, nil, r.TestURL)
	if err == nil {
		answer.Set("test", value.True)
	}
	return answer, err
}

func (r request) client(env *module.Env) (*http.Client, error) {
	cfg := env.Config.With(r.Opts)
	security := tlsclient.Options{CABundle: r.CABundle, SkipVerify: cfg.Get("verify_ssl") == value.False}
	if r.VerifySSL != nil {
		security.SkipVerify = !*r.VerifySSL
	}
	if len(r.Cert) > 0 {
		security.Cert, security.Key = r.Cert[0], r.Cert[len(r.Cert)-1]
	}
	return source.HTTPClient(cfg, security)
}

func (r request) build(ctx context.Context, env *module.Env, address string) (*http.Request, error) {
	target, err := source.ParseURL(address)
	if err != nil {
		return nil, err
	}
	if r.Params.Len() > 0 {
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&"+encodeForm(r.Params), "&")
	}
	body, contentType, err := r.body(ctx, env)
	if err != nil {
		return nil, err
	}
	message, err := http.NewRequestWithContext(ctx, strings.ToUpper(r.Method), target.String(), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	message.Header.Set("User-Agent", cmp.Or(r.Agent, source.UserAgent))
	if contentType != "" && (r.FormData || message.Method == http.MethodPost) {
		message.Header.Set("Content-Type", contentType)
	}
	switch {
	case len(r.Auth) == 2:
		message.SetBasicAuth(r.Auth[0], r.Auth[1])
	case len(r.Auth) > 0:
		return nil, errors.New("auth must be a list of the user and the password")
	case r.Username != "":
		message.SetBasicAuth(r.Username, string(r.Password))
	}
	return message, r.addHeaders(ctx, env, message)
}

func (r request) body(ctx context.Context, env *module.Env) (body, contentType string, err error) {
	data := r.Data
	if r.DataFile != "" {
		if data, err = r.load(ctx, env, r.DataFile, r.DataRender, r.DataRenderer); err != nil {
			return "", "", err
		}
	}
	body = value.Text(data)
	if r.FormData {
		return r.multipart(body)
	}
	if fields, isForm := data.(*value.Dict); isForm {
		body = encodeForm(fields)
	}
	return body, "application/x-www-form-urlencoded", nil
}

func (r request) multipart(content string) (body, contentType string, err error) {
	if r.FormField == "" {
		return "", "", errors.New("formdata_fieldname is required when formdata=True")
	}
	var buffer bytes.Buffer
	form := multipart.NewWriter(&buffer)
	part, err := form.CreateFormFile(r.FormField, r.FormFile)
	if err == nil {
		_, err = part.Write([]byte(content))
	}
	err = errors.Join(err, form.Close())
	return buffer.String(), form.FormDataContentType(), err
}

func (r request) addHeaders(ctx context.Context, env *module.Env, message *http.Request) error {
	headers, lines := r.HeaderDict.Copy(), r.HeaderList
	if r.HeaderFile != "" {
		loaded, err := r.load(ctx, env, r.HeaderFile, r.HeaderRender, r.HeaderRenderer)
		if err != nil {
			return err
		}
		if mapping, ok := loaded.(*value.Dict); ok {
			headers.Update(mapping)
		} else {
			lines = sysfile.Parse(r.HeaderFile, value.Text(loaded)).Lines
		}
	}
	for _, line := range lines {
		if name, text, ok := strings.Cut(line, ":"); ok {
			headers.Set(strings.TrimSpace(name), value.Str(text))
		}
	}
	for name, text := range headers.Named() {
		message.Header.Set(name, strings.TrimSpace(value.Text(text)))
	}
	message.Host = cmp.Or(message.Header.Get("Host"), message.Host)
	return nil
}

// load reads a file, and runs it through renderers if asked to.
func (r request) load(ctx context.Context, env *module.Env, path string, renders bool, renderers string) (value.Value, error) {
	text, err := env.Host.ReadFile(path)
	if err != nil || !renders {
		return value.Str(text), err
	}
	document, err := render.Data(ctx, env, renderers, render.Template{Name: path, Text: string(text), Saltenv: env.Saltenv(), Context: r.Variables})
	if err != nil {
		return nil, err
	}
	return document.Value, nil
}

// encodeForm keeps the order of the fields, which url.Values would not.
func encodeForm(fields *value.Dict) string {
	var pairs []string
	for name, content := range fields.Named() {
		pairs = append(pairs, url.QueryEscape(name)+"="+url.QueryEscape(value.String(content)))
	}
	return strings.Join(pairs, "&")
}
