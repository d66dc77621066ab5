package logrotate

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestSetFollowsIncludes(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("main", "include "+n.Dir+"/d\n")
	n.Write("d/app", "/log/a\n/log/b {\n  rotate 1\n}\n")
	n.Expect("logrotate.set /log/a, rotate, 3, $DIR/main", "True")
	n.Expect("logrotate.get /log/b, rotate, $DIR/d/app", "3")
	n.Expect("logrotate.set /log/a, 3, null, $DIR/main", "error: needs a directive")
}

func TestAPackageManagersCopyIsNotEdited(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("main", "include "+n.Dir+"/d\n")
	n.Write("d/app", "/log {\n  rotate 1\n}\n")
	n.Write("d/app.dpkg-dist", "/log {\n  rotate 2\n}\n")
	n.Expect("logrotate.get /log, rotate, $DIR/main", "1")
	n.Do("logrotate.set /log, rotate, 2, $DIR/main")
	n.Expect("logrotate.get /log, rotate, $DIR/d/app", "2")
}
