package agent

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/ssh/link"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/version"
	"github.com/brine-cm/brine/internal/wire"
)

func TestAnOrderIsRunUnlessItIsOfAnotherVersion(t *testing.T) {
	for controllerVersion, want := range map[string]string{version.Brine: "80", "0.0.0": "ssh_agents_dir"} {
		order := link.Order{
			Version: controllerVersion, Job: wire.NewJob(wire.NewCall("config.get", module.Positional("port"))),
			Settings: wire.Pack(value.DictOf("id", "box", "root_dir", t.TempDir())),
		}
		answers := map[string]any{string(link.Start): order, string(wire.Pillar): wire.PillarResponse{Pillar: wire.Pack(value.DictOf("port", 80))}}
		requests, toController := io.Pipe()
		input, toAgent := io.Pipe()
		go func() { toController.CloseWithError(Run(t.Context(), input, toController)) }()
		var delivery wire.Delivery
		for lines, sender := link.NewScanner(requests), (&link.Sender{Output: toAgent}); lines.Scan(); {
			request, _ := link.Parse(lines.Bytes())
			if request.Method == string(wire.Deliver) {
				_ = json.Unmarshal(request.Body, &delivery)
			}
			body, _ := json.Marshal(answers[request.Method])
			_ = sender.Send(link.Message{ID: request.ID, Body: body})
		}
		if got := value.String(delivery.Return.Shown()); !strings.Contains(got, want) {
			t.Errorf("version %s: got %s", controllerVersion, got)
		}
	}
}
