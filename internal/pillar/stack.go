package pillar

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// stack is PillarStack: each configuration is a template that lists YAML
// templates, and each of those sees the data of the ones before it.
type stack struct {
	*compiler
	pillar *value.Dict // what the files and the earlier sources gave
	data   *value.Dict
}

func (c *compiler) fromStack(ctx context.Context, settings value.Value, pillar *value.Dict) (*value.Dict, error) {
	s := stack{c, pillar, value.NewDict()}
	configurations, err := s.configurations(settings)
	if err != nil {
		return nil, err
	}
	for _, configuration := range configurations {
		if !c.env.Host.IsFile(configuration) {
			c.env.Log.WarnContext(ctx, "PillarStack's configuration "+configuration+" does not exist")
		} else if err := s.addConfiguration(ctx, configuration); err != nil {
			return nil, err
		}
	}
	return s.data, nil
}

// configurations reads the settings: paths, or tables of paths under keys such as "grains:role".
func (s *stack) configurations(settings value.Value) ([]string, error) {
	tables, isDict := settings.(*value.Dict)
	if !isDict {
		return value.Strings(settings), nil
	}
	var paths []string
	for selector := range tables.Named() {
		kind, key, _ := strings.Cut(selector, ":")
		source, known := map[string]*value.Dict{"pillar": s.pillar, "grains": s.env.Grains, "opts": s.env.Config.Opts}[kind]
		if !known {
			return nil, fmt.Errorf("'%s' must be a key of pillar, grains or opts, as in grains:role", selector)
		}
		table := tables.Dict(selector)
		selected := value.OrNone(value.Traverse(source, key, ":"))
		chosen, _ := table.Lookup(selected)
		if table.Has(dynamicEnv) && value.Text(selected) == s.activeEnv() {
			chosen = table.Get(dynamicEnv)
		}
		for _, path := range value.Strings(chosen) {
			paths = append(paths, strings.ReplaceAll(path, dynamicEnv, s.activeEnv()))
		}
	}
	return paths, nil
}

func (s *stack) addConfiguration(ctx context.Context, configuration string) error {
	listing, err := s.render(ctx, configuration, configuration)
	if err != nil {
		return err
	}
	patterns := pytext.Lines(listing, false)
	if loaded, err := yaml.LoadString(listing); err == nil && loaded.TypeName() == "list" {
		patterns = value.Strings(loaded)
	}
	for _, pattern := range patterns {
		for _, path := range s.matchingFiles(filepath.Dir(configuration), strings.TrimSpace(pattern)) {
			if err := s.addFile(ctx, configuration, path); err != nil {
				return err
			}
		}
	}
	return nil
}

// matchingFiles is a shell's glob, in which a wildcard passes over hidden files.
// It stays within folder, since a pattern may hold the minion's own grains.
func (s *stack) matchingFiles(folder, pattern string) []string {
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(folder, pattern)
	}
	isHidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	paths := slices.DeleteFunc(s.env.Host.Glob(strings.ReplaceAll(pattern, "[!", "[^")), func(path string) bool {
		relative, err := filepath.Rel(folder, path)
		return err != nil || !filepath.IsLocal(relative) || isHidden(path) && !isHidden(pattern) || !s.env.Host.IsFile(path)
	})
	slices.Sort(paths)
	return paths
}

func (s *stack) addFile(ctx context.Context, configuration, path string) error {
	text, err := s.render(ctx, configuration, path)
	if err != nil {
		return err
	}
	loaded, err := yaml.Load(&diag.Source{Name: path, Text: text})
	if err != nil {
		return err
	}
	if data, isDict := loaded.(*value.Dict); isDict {
		if s.data, err = stackDicts(s.data, data); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	} else if value.Truth(loaded) {
		s.env.Log.WarnContext(ctx, "PillarStack skips "+path+", which is not a dictionary")
	}
	return nil
}

// render uses Jinja's own defaults, whatever the settings for states say.
func (s *stack) render(ctx context.Context, configuration, path string) (string, error) {
	text, err := s.env.Host.ReadText(path)
	if err != nil {
		return "", err
	}
	env := *s.env
	env.Config = env.Config.With(value.DictOf(
		"allow_undefined", true, "jinja_env", nil, "jinja_trim_blocks", false, "jinja_lstrip_blocks", false,
	))
	env.Upstream = stackFolder{s.env.Upstream, s.env, filepath.Dir(configuration)}
	return render.Text(ctx, &env, "jinja", render.Template{Name: path, Text: strings.TrimPrefix(text, "\ufeff"), Context: value.DictOf(
		"stack", s.data, "pillar", s.pillar, "ymlpath", path,
		"minion_id", env.Config.ID(), "pillarenv", env.Config.Get("pillarenv"),
		"__opts__", s.env.Config.Opts, "__grains__", env.Grains, "__salt__", render.Functions(s.env),
		"__stack__", value.DictOf("traverse", object.Define("traverse(data, key, default?, delimiter?)", traverse), "cfg_path", configuration),
	)})
}

func traverse(c *object.Call) value.Value {
	return cmp.Or(value.Traverse(c.Value(0), c.Text(1), cmp.Or(value.Text(c.Raw(3)), ":")), c.Raw(2))
}

// stackFolder makes a template's imports start from the folder of its configuration.
type stackFolder struct {
	module.Upstream
	env  *module.Env
	path string
}

func (f stackFolder) Fetch(_ context.Context, _, name string) (module.File, error) {
	local := filepath.Join(f.path, name)
	if !filepath.IsLocal(name) || !f.env.Host.IsFile(local) {
		return module.File{}, fmt.Errorf("%s: %w", local, fs.ErrNotExist)
	}
	return module.File{Local: local}, nil
}
