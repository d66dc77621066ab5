package api

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/coder/websocket"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// stream sends part of a stream of server-sent events.
func (x *exchange) stream(text string) error {
	if !x.isStreaming {
		x.isStreaming = true
		x.w.Header().Set("Content-Type", "text/event-stream;charset=utf-8")
		x.w.Header().Set("X-Accel-Buffering", "no")
	}
	response := http.NewResponseController(x.w)
	_ = response.SetWriteDeadline(time.Now().Add(peerPatience))
	defer func() { _ = response.SetWriteDeadline(time.Time{}) }()
	if _, err := io.WriteString(x.w, text); err != nil {
		return err
	}
	return response.Flush()
}

func dataLines(event wire.Event) string {
	return "data: " + asJSON(value.DictOf("tag", event.Tag, "data", event.Data.Dict())) + "\n\n"
}

func (s *server) streamEvents(x *exchange) error {
	oneLine := strings.NewReplacer("\n", " ", "\r", " ")
	ready := func() { _ = x.stream("retry: 400\n") } // if the client has gone, the context ends
	return s.master.Listen(x.request.Context(), "*", ready, func(event wire.Event) error {
		return x.stream("tag: " + oneLine.Replace(event.Tag) + "\n" + dataLines(event))
	})
}

func (s *server) socketEvents(x *exchange) error {
	x.isStreaming = true
	// Any origin may connect, since tokenOf takes no cookie from another.
	socket, err := websocket.Accept(x.w, x.request, &websocket.AcceptOptions{OriginPatterns: []string{"*"}})
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close(websocket.StatusNormalClosure, "") }()
	ctx, cancel := context.WithCancel(x.request.Context())
	defer cancel()
	go func() {
		defer cancel()
		for err := error(nil); err == nil; { // clients say "websocket client ready"
			_, _, err = socket.Read(ctx)
		}
	}()
	send := func(message string) error {
		ctx, cancel := context.WithTimeout(ctx, peerPatience)
		defer cancel()
		return socket.Write(ctx, websocket.MessageText, []byte(message))
	}
	if !x.request.URL.Query().Has("format_events") {
		return s.master.Listen(ctx, "*", nil, func(event wire.Event) error { return send(dataLines(event)) })
	}
	summary := newOverview()
	go summary.tell(ctx, send) // a write that fails closes the socket
	return s.master.Listen(ctx, "salt/*", nil, summary.hear)
}

func (s *server) fireHook(x *exchange) error {
	tag := strings.TrimRight("salt/netapi/hook/"+x.request.PathValue("tag"), "/")
	if strings.ContainsFunc(tag, unicode.IsControl) {
		return badRequest("The path holds a control character")
	}
	text, data, err := x.body()
	if err = cmp.Or(err, x.checkFormat()); err != nil {
		return err
	}
	if value.IsNone(data) {
		data = value.NewDict()
	}
	headers := value.DictOf("Remote-Addr", addressOf(x.request), "Host", x.request.Host)
	for _, name := range slices.Sorted(maps.Keys(x.request.Header)) {
		if !headers.Has(name) && name != tokenHeader && name != "Cookie" { // whoever hears the event could use the token
			headers.Set(name, value.Str(strings.Join(x.request.Header[name], ", ")))
		}
	}
	// Users cannot fire events; the API does, and only under this prefix.
	if err := s.master.Fire(control.WithBearer(x.request.Context(), nil), tag, value.DictOf("body", text, "post", data, "headers", headers)); err != nil {
		return err
	}
	return x.reply(value.DictOf("success", true))
}
