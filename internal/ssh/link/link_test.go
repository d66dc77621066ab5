package link

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/brine-cm/brine/internal/bus"
)

func TestAnswersFindTheirRequestsAmidNoise(t *testing.T) {
	requests, toController := io.Pipe()
	answers, toAgent := io.Pipe()
	lost := make(chan struct{})
	client := NewClient(answers, toController, func() { close(lost) })
	go func() {
		sender := Sender{Output: toAgent}
		for lines := NewScanner(requests); lines.Scan(); {
			request, _ := Parse(lines.Bytes())
			fmt.Fprintln(toAgent, "a banner\n"+prefix+"{cut short")
			switch request.Method {
			case "echo":
				_ = sender.Send(Message{ID: request.ID + 1})
				_ = sender.Send(Message{ID: request.ID, Body: request.Body})
			case "refuse":
				_ = sender.Send(Message{ID: request.ID, Error: "no"})
			default:
				_ = toAgent.Close()
			}
		}
	}()
	if got, err := client.Request(t.Context(), "echo", []byte(`"a\nb"`)); err != nil || string(got) != `"a\nb"` {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := client.Request(t.Context(), "refuse", nil); !errors.As(err, new(*bus.RemoteError)) {
		t.Errorf("a refusal gave %v", err)
	}
	if _, err := client.Request(t.Context(), "hang up", nil); !errors.Is(err, ErrLost) {
		t.Errorf("a lost connection gave %v", err)
	}
	<-lost
}
