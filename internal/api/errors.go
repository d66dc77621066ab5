package api

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// statusError is an error with the status that it deserves.
type statusError struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return statusError{status, fmt.Errorf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, format, args...)
}

func (s *server) fail(x *exchange, err error) {
	refusal, isRefusal := errors.AsType[statusError](err)
	switch {
	case x.isStreaming:
		s.log.DebugContext(x.request.Context(), "A stream ended: "+err.Error())
		return
	case isRefusal:
		x.status = refusal.status
	case errors.Is(err, control.ErrDenied):
		x.status = http.StatusUnauthorized
	case errors.Is(err, control.ErrThrottled):
		x.w.Header().Set("Retry-After", "60")
		x.status = http.StatusTooManyRequests
	case errors.Is(err, control.ErrUnreachable):
		x.status = http.StatusServiceUnavailable
		err = errors.New("Salt Master is not available.")
	default:
		x.status = http.StatusInternalServerError
		s.log.ErrorContext(x.request.Context(), x.request.Pattern+" failed: "+err.Error())
	}
	x.write(cmp.Or(x.format(), jsonType), value.DictOf("status", x.status, "return", module.RedactURLs(err.Error())))
}
