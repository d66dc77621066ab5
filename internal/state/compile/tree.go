package compile

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
)

// tree is the files of a run, and what went wrong in reading them.
type tree struct {
	*render.Tree
	env      *module.Env
	failures []error
}

func newTree(env *module.Env) *tree {
	t := &tree{env: env}
	t.Tree = render.NewTree(env, func(_ string, err error) { t.failures = append(t.failures, err) })
	return t
}
