package manage

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/value"
)

func apply(t *testing.T, env *module.Env, file File) module.Outcome {
	t.Helper()
	plan, err := file.Plan(t.Context(), env)
	if err != nil {
		t.Fatal(err)
	}
	return plan.Apply(t.Context(), host.New())
}

func TestLargeFilesStream(t *testing.T) {
	const size = 96 << 20
	n := moduletest.New(t)
	from := filepath.Join(n.Dir, "from")
	to := filepath.Join(n.Dir, "to")
	for _, name := range []string{"from", "to"} {
		n.Write(name, strings.Repeat(name+"\n", 1000))
		if err := os.Truncate(filepath.Join(n.Dir, name), size); err != nil {
			t.Fatal(err)
		}
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	first := apply(t, n.Env, File{Path: to, Content: CopyOf(from)})
	second := apply(t, n.Env, File{Path: to, Content: CopyOf(from)})
	runtime.ReadMemStats(&after)
	if !strings.Contains(first.Changes.Text("diff"), "too large") || second.Changes.Len() > 0 {
		t.Errorf("the changes were %s, then %s", value.Repr(first.Changes), value.Repr(second.Changes))
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > size*2/3 {
		t.Errorf("%d MiB were allocated", used>>20)
	}
}

func TestRefusedContentLeavesNoTrace(t *testing.T) {
	n := moduletest.New(t)
	for name, file := range map[string]File{
		"check_cmd": {Check: Check{Commands: []string{"false"}, Folder: n.Dir}},
		"no user":   {Permissions: Permissions{User: Named("no-such-user")}},
	} {
		file.Path = filepath.Join(n.Dir, "new", "file")
		file.Content = Text("x")
		file.MakeDirs = true
		out := apply(t, n.Env, file)
		if left, _ := os.ReadDir(n.Dir); out.Result != module.Failed || out.Changes.Len() > 0 || len(left) > 0 {
			t.Errorf("%s: %+v left %v", name, out, left)
		}
	}
}

func TestAwaited(t *testing.T) {
	env := moduletest.New(t).Env
	var required []*module.Chunk
	foreseen := map[module.Thing]bool{
		Unexplored("/no/link"): true, {Kind: module.FolderThing, Name: "/no/folder"}: true, {Kind: module.PackageThing, Name: "nginx"}: true,
	}
	env.Turn = &module.Turn{
		Foreseen:   func(thing module.Thing) bool { return foreseen[thing] },
		Requisites: func(string) []*module.Chunk { return required },
	}
	for _, test := range []struct {
		path, module string
		data         *value.Dict
		want         bool
	}{
		{"/no/link/file", "file", nil, true},
		{"/no/folder", "file", nil, true},
		{"/no/folder/file", "file", nil, false},
		{"/no/folder/file", "git", nil, true},
		{"/no/file", "pkg", value.DictOf("pkgs", []any{value.DictOf("nginx", "1")}), true},
		{"/no/file", "pkg", value.DictOf("name", "vim"), false},
		{"/no/file", "cmd", value.DictOf("creates", "/no/file"), true},
	} {
		required = []*module.Chunk{{Module: test.module, Data: test.data}}
		if Awaited(env, test.path) != test.want {
			t.Errorf("%s after %s %s is not %v", test.path, test.module, value.Repr(test.data), test.want)
		}
	}
}
