package cloudcall

import (
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/value"
)

func TestSecretsAreHiddenAtAnyDepth(t *testing.T) {
	settings := value.DictOf("keyname", "shop", "key", "s3cret", "hosts", value.NewList(value.DictOf("sudo_password", "s3cret")))
	if shown := value.Repr(Redacted(settings)); strings.Contains(shown, "s3cret") || !strings.Contains(shown, "shop") || settings.Text("key") != "s3cret" {
		t.Error(shown)
	}
}
