package pillar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

// fileTree is the file_tree source: the files under hosts/ID and
// nodegroups/NAME become values, and their folders dictionaries.
type fileTree struct {
	*compiler
	options *value.Dict
}

func (c *compiler) fromFileTree(ctx context.Context, settings value.Value) (*value.Dict, error) {
	options, isDict := settings.(*value.Dict)
	if !isDict {
		options = value.DictOf("root_dir", settings)
	}
	t := fileTree{c, options}
	roots, err := t.roots()
	if err != nil {
		return nil, err
	}
	data := value.NewDict()
	for _, root := range roots {
		for _, folder := range t.folders(ctx) {
			if folder = filepath.Join(root, folder); !c.env.Host.IsDir(folder) {
				continue
			}
			part, err := t.walk(ctx, folder, "")
			if err != nil {
				return nil, err
			}
			value.Merge(data, part, false)
		}
	}
	return data, nil
}

func (t fileTree) roots() ([]string, error) {
	known := []string{
		"root_dir", "follow_dir_links", "debug", "keep_newline", "template",
		"render_default", "renderer_blacklist", "renderer_whitelist",
	}
	for option := range t.options.Named() {
		if !slices.Contains(known, option) {
			return nil, fmt.Errorf("it has no option '%s'", option)
		}
	}
	switch root := t.options.Text("root_dir"); {
	case root == "":
		return nil, errors.New("root_dir is not set")
	case filepath.IsAbs(root) && !t.env.Host.IsDir(root):
		return nil, fmt.Errorf("root_dir %s is not a folder", root)
	case filepath.IsAbs(root):
		return []string{root}, nil
	case t.request.Pillarenv == "":
		return nil, errors.New("a relative root_dir needs a pillarenv")
	default:
		roots := value.Strings(t.env.Config.Dict("pillar_roots").Get(t.request.Pillarenv))
		for i := range roots {
			roots[i] = filepath.Join(roots[i], root)
		}
		return roots, nil
	}
}

// folders lists those of this minion, the strongest last.
func (t fileTree) folders(ctx context.Context) []string {
	var folders []string
	minion := match.NodeOf(ctx, t.env)
	for name := range minion.Nodegroups.Named() {
		if member, err := minion.Matches("nodegroup", value.Str(name)); err != nil {
			t.env.Log.ErrorContext(ctx, "file_tree: "+err.Error())
		} else if member {
			folders = append(folders, filepath.Join("nodegroups", name))
		}
	}
	slices.Sort(folders)
	if filepath.IsLocal(minion.ID) && minion.ID != "." && !strings.Contains(minion.ID, "/") {
		folders = append(folders, filepath.Join("hosts", minion.ID))
	}
	return folders
}

func (t fileTree) walk(ctx context.Context, top, folder string) (*value.Dict, error) {
	entries, err := t.env.Host.ReadDir(filepath.Join(top, folder))
	if err != nil {
		return nil, err
	}
	data := value.NewDict()
	for _, entry := range entries {
		relative := filepath.Join(folder, entry.Name())
		path := filepath.Join(top, relative)
		info, err := t.env.Host.Stat(path)
		var v value.Value
		switch {
		case errors.Is(err, fs.ErrNotExist), err == nil && !info.IsDir() && !info.Mode().IsRegular():
			t.env.Log.WarnContext(ctx, "file_tree: "+path+" is not a regular file")
			continue
		case err != nil: // this is also how a loop of links ends
		case !info.IsDir():
			v, err = t.file(ctx, path, relative)
		case entry.IsDir() || value.Truth(t.options.Get("follow_dir_links")):
			v, err = t.walk(ctx, top, relative)
		default:
			v = value.NewDict()
		}
		if err != nil {
			return nil, err
		}
		data.Set(entry.Name(), v)
	}
	return data, nil
}

func (t fileTree) file(ctx context.Context, path, relative string) (value.Value, error) {
	text, err := t.env.Host.ReadText(path)
	if err != nil {
		return nil, err
	}
	if !t.keepsNewline(relative) {
		text = strings.TrimSuffix(text, "\n")
	}
	if !value.Truth(t.options.Get("template")) {
		if utf8.ValidString(text) {
			return value.Str(text), nil
		}
		return value.Bytes(text), nil
	}
	env := *t.env
	env.Config = env.Config.With(value.DictOf(
		"renderer_blacklist", t.options.Get("renderer_blacklist"), "renderer_whitelist", t.options.Get("renderer_whitelist"),
	))
	pipeline := cmp.Or(t.options.Text("render_default"), env.Config.Text("renderer"))
	document, err := render.Data(ctx, &env, pipeline, render.Template{Name: path, Text: text, Saltenv: "base"})
	if err != nil {
		return nil, err
	}
	return document.Value, nil
}

func (t fileTree) keepsNewline(relative string) bool {
	setting := t.options.Get("keep_newline")
	if all, isBool := setting.(value.Bool); isBool {
		return bool(all)
	}
	return slices.ContainsFunc(value.Strings(setting), func(pattern string) bool {
		return match.Glob(pattern, relative) || match.Glob(pattern, "./"+relative)
	})
}
