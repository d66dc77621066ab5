package minion

import (
	"slices"
	"testing"
)

func TestOnlyUnchangedPagesOfFilesAreLetGo(t *testing.T) {
	const smaps = `1000-2000 r-xp 0 fe:01 7 /usr/bin/brine
Anonymous: 0 kB
Swap: 0 kB
2000-3000 r--p 0 fe:01 7 /usr/bin/brine
Anonymous: 4 kB
Swap: 0 kB
3000-4000 r--p 0 fe:01 7 /usr/bin/brine
Anonymous: 0 kB
Swap: 4 kB
4000-5000 rw-p 0 fe:01 7 /usr/bin/brine
Anonymous: 0 kB
Swap: 0 kB
5000-6000 r-xp 0 00:00 0 [vdso]
Anonymous: 0 kB
Swap: 0 kB
`
	if got := cleanSpans(smaps); !slices.Equal(got, []span{{0x1000, 0x2000}}) {
		t.Errorf("got %x", got)
	}
	tidy() // The process must live on.
}
