package wire

import (
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

func TestCredentialsOfACloudCallAreMasked(t *testing.T) {
	for line, isMasked := range map[string]bool{
		"cloud.profile|small|web1|password=hunter2":                     true,
		"cloud.profile|small|web1|vm_overrides={ssh_password: hunter2}": true,
		"state.single|cloud.present|web1|key=hunter2":                   true,
		"grains.get|web1|key=hunter2":                                   false,
	} {
		words := strings.Split(line, "|")
		job := NewJob(NewCall(words[0], module.ParseArgs(words[1:], nil)))
		shown := value.Repr(job.Describe())
		whole := value.Repr(job.Unmasked())
		if strings.Contains(shown, "hunter2") == isMasked || !strings.Contains(shown, "web1") || !strings.Contains(whole, "hunter2") {
			t.Errorf("%s is shown as %s, and run as %s", line, shown, whole)
		}
	}
}
