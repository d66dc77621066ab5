package http

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestStatesAskOnlyInARealRun(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	n := moduletest.New(t, Module())
	args := " status: 200, name: '" + server.URL + "'"
	n.ExpectDryRun("http.query"+args, "None | Status 200 was not found. (TEST MODE) | {}")
	n.ExpectState("http.query"+args, "False | Status 200 was not found. HTTP 503: Service Unavailable | {}")
	n.ExpectState("http.wait_for_successful_query"+args, "True | Status 200 was found. | {}")
	if requests.Load() != 3 {
		t.Errorf("there were %d requests", requests.Load())
	}
}

func TestBodiesFromFilesAndForms(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := r.Body
		if file, _, err := r.FormFile("upload"); err == nil {
			body = file
		}
		fmt.Fprint(w, r.Header.Get("X-Note"))
		_, _ = io.Copy(w, body)
	}))
	defer server.Close()
	n := moduletest.New(t, Module())
	call := "http.query '" + server.URL + "', PUT, =: "
	n.Write("body", "{{ a }}")
	n.Write("headers", "X-Note: a:b\r\n")
	n.Expect(call+"{data_file: $DIR/body, data_render: true, data_renderer: jinja, template_dict: {a: 1}, header_file: $DIR/headers}", "{'body': 'a:b1'}")
	n.Expect(call+"{data: text, formdata: true, formdata_fieldname: upload, formdata_filename: f}", "{'body': 'text'}")
}

func TestHeadersAndLoginsAreNeverDropped(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("X-Team")) }))
	defer server.Close()
	n := moduletest.New(t, Module())
	n.Write("headers", "\ufeffX-Team: red\r\n")
	n.Expect("http.query '"+server.URL+"', =: {header_file: $DIR/headers}", "{'body': 'red'}")
	n.Expect("http.query '"+server.URL+"', =: {auth: 'ann:word'}", "error: auth must be a list")
}
