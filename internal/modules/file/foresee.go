package file

import (
	"context"
	"errors"
	"slices"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// Foresee returns the contents that a file.managed or file.recurse state would give
// to files, by path. It reads the tree only: other sources give no content.
func Foresee(ctx context.Context, env *module.Env, chunk *module.Chunk) (map[string]*manage.Content, error) {
	data := chunk.Data.Copy()
	for name := range chunk.Data.Named() {
		if name != "name" && name != "check_cmd" && module.IsEngineKeyword(name) {
			data.Delete(name)
		}
	}
	if chunk.Function == "recurse" {
		a, err := module.BindAs[recurseArgs](chunk.FullName(), data)
		if err != nil {
			return nil, err
		}
		return foreseeTree(ctx, env, a)
	}
	a, err := module.BindAs[managedArgs](chunk.FullName(), data)
	if err == nil {
		err = a.validate()
	}
	isElsewhere := func(item value.Value) bool {
		location, err := source.Parse(value.Text(item), "")
		return err != nil || location.Kind != source.Served
	}
	if err != nil || (value.Truth(a.Source) && slices.ContainsFunc(value.Listify(a.Source), isElsewhere)) {
		return nil, err
	}
	a.Replace, a.Signature = true, nil
	m := &managedFile{managedArgs: a, env: env, path: a.Name, saltenv: env.Saltenv()}
	if err := m.findContent(ctx); err != nil || m.content == nil {
		return nil, err
	}
	return map[string]*manage.Content{a.Name: m.content}, nil
}

func foreseeTree(ctx context.Context, env *module.Env, a recurseArgs) (map[string]*manage.Content, error) {
	t, err := listTree(ctx, env, a.Name, env.Saltenv(), a.selection)
	contents, problems := map[string]*manage.Content{}, []error{err}
	for _, file := range t.files {
		m, err := a.managedFile(ctx, env, file.target, t.source.In(file.served))
		problems = append(problems, err)
		if err == nil {
			contents[file.target] = m.content
		}
	}
	return contents, errors.Join(problems...)
}
