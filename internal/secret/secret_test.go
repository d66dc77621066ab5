package secret

import (
	"slices"
	"testing"

	"github.com/brine-cm/brine/internal/value"
)

func TestMask(t *testing.T) {
	defer Scope()()
	Note(value.Of([]any{"hunter2", "hunter2-long", `it's "odd" & é`, "first line\nsecond line\n", "abc", true}))
	for text, want := range map[string]string{
		"a hunter2 b hunter2-long":                "a " + Mark + " b " + Mark,
		"aHVudGVyMg==":                            Mark,
		`"it\u0027s \"odd\" \u0026 \u00e9"`:       `"` + Mark + `"`,
		"  first line\n  second line":             "  " + Mark + "\n  " + Mark,
		"abc abcd True":                           Mark + " abcd True",
		"it&#39;s\n+  \\\\\\\"odd":                Mark,
		"@@ -1 +1 @@\n-k=old\n-n=1\n+k=hunter2\n": "@@ -1 +1 @@\n-k=" + Mark + "\n-n=1\n+k=" + Mark + "\n",
		"@@ -1 +1 @@\n-k=old\n+key=hunter2\n":     "@@ -1 +1 @@\n-" + Mark + "\n+key=" + Mark + "\n",
	} {
		if got := Mask(text); got != want {
			t.Errorf("%q became %q, not %q", text, got, want)
		}
	}
}

func TestMaskValueLeavesItsArgumentAlone(t *testing.T) {
	defer Scope()()
	Note(value.Int(123456))
	data := value.DictOf("pin", []int{123456, 7}, "user", "app")
	masked, isMasked := MaskValue(data)
	if got := value.Repr(masked); !isMasked || got != "{'pin': ['"+Mark+"', 7], 'user': 'app'}" || value.Repr(data.Get("pin")) != "[123456, 7]" {
		t.Errorf("got %s from %s", got, value.Repr(data))
	}
}

func TestWithinTellsOnlyOfWhatIsHandedOver(t *testing.T) {
	end := Scope()
	Note(value.Str("another minion's"))
	end()
	defer Scope()()
	Note(value.Of([]string{"handed over", "only used"}))
	if got := Within(value.Of([]string{"x:handed over", "another minion's"})); !slices.Equal(got, []string{"handed over"}) {
		t.Errorf("got %q", got)
	}
}

func TestAShortSecretSparesWhatBrineItselfSays(t *testing.T) {
	defer Scope()()
	Note(value.Int(1))
	masked, _ := MaskValue(value.DictOf("retcode", 1, "pin", 1, "port", 10, "diff", "@@ -1 +1 @@\n+pin 1 of 10\n"))
	if got := value.Repr(masked); got != `{'retcode': 1, 'pin': '**********', 'port': 10, 'diff': '@@ -1 +1 @@\n+pin ********** of 10\n'}` {
		t.Error(got)
	}
}

func TestKeysAreMaskedAndStayApart(t *testing.T) {
	defer Scope()()
	Note(value.Of([]string{"hunter2", "hunter3", "result"}))
	masked, _ := MaskValue(value.DictOf("result", true, "echo hunter2", 1, "echo hunter3", 2))
	if got := value.Repr(masked); got != "{'result': True, 'echo "+Mark+"': 1, 'echo "+Mark+"*': 2}" {
		t.Error(got)
	}
}
