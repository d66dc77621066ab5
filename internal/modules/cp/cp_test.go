package cp

import (
	"slices"
	"testing"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestReceiveInChunks(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Expect("cp.recv_chunked $DIR/a/f, YWI=, false, false, 33184", "True")
	n.Expect("cp.recv_chunked $DIR/a/f, Yw==, true, false", "True")
	n.Expect("cp.recv_chunked $DIR/a/f, Yw==, true", "error: EOF")
	n.Expect("cp.get_file_str $DIR/a/f", "'abc'")
	n.Expect("cp.stat_file $DIR/a/f", "'0640'")
	n.Expect("cp.recv {../../g: text}, $DIR/a", "{'"+n.Dir+"/a/g': True}")
}

func TestEmptyFolders(t *testing.T) {
	listing := module.Listing{Files: []string{"a/f", "top"}, Folders: []string{".", "a", "a/b", "a/b/c", "d"}}
	if got := emptyFolders(listing); !slices.Equal(got, []string{"a/b/c", "d"}) {
		t.Errorf("got %v", got)
	}
}
