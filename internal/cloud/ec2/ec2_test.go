package ec2

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/value"
)

// serve stands in for what moto cannot be made to do. answers has the XML for each action.
func serve(t *testing.T, settings *value.Dict, answers map[string]string) driver.Driver {
	t.Helper()
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<%sResponse>%s</%[1]sResponse>", r.FormValue("Action"), answers[r.FormValue("Action")])
	}))
	t.Cleanup(server.Close)
	whole := value.DictOf("endpoint", server.Listener.Addr().String(), "id", "id", "key", "key", "verify_ssl", false, "request_attempts", 1)
	whole.Update(settings)
	session, err := open(t.Context(), driver.Provider{Settings: whole})
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func TestAnInstanceThatDiesIsNamed(t *testing.T) {
	const instance = `<instancesSet><item><instanceId>i-1</instanceId><instanceState><name>terminated</name></instanceState>
<stateReason><message>no capacity</message></stateReason></item></instancesSet>`
	session := serve(t, nil, map[string]string{
		"DescribeImages": "<imagesSet><item><imageId>ami-1</imageId></item></imagesSet>", "RunInstances": instance,
		"DescribeInstances": "<reservationSet><item>" + instance + "</item></reservationSet>",
	})
	order := driver.Order{Name: "web1", Settings: value.DictOf("image", "ami-1", "size", "t3.micro"), Announce: func(string, string, *value.Dict) {}}
	blueprint, err := session.Plan(t.Context(), order)
	if err != nil {
		t.Fatal(err)
	}
	if machine, err := blueprint.Build(t.Context()); !machine.IsGone || err == nil || !strings.Contains(err.Error(), "i-1: no capacity") {
		t.Errorf("got %v, %v", machine, err)
	}
}

func TestWhatCannotBeTrustedIsRefused(t *testing.T) {
	for want, settings := range map[string]*value.Dict{"certificate": value.DictOf("verify_ssl", true), "AWS_EC2_METADATA_DISABLED": value.DictOf("id", fromRole)} {
		if _, err := serve(t, settings, nil).List(t.Context(), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}
