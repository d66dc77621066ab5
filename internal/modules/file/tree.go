package file

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// selection says which files of the file server make up a tree.
type selection struct {
	Sources      []string `arg:"source,required" doc:"A salt:// folder, or a list of which the first that exists is taken."`
	IncludeEmpty bool     `arg:"include_empty" doc:"Create folders that hold no file too."`
	Include      []string `arg:"include_pat" doc:"Take only what matches: globs, or regular expressions after E@."`
	Exclude      []string `arg:"exclude_pat" doc:"Neither take nor clean what matches."`
	MaxDepth     *int     `arg:"maxdepth" doc:"How many levels of folders to go down."`
	KeepSymlinks bool     `arg:"keep_symlinks" doc:"Copy links as links."`
}

// selectionOf reads the arguments of another file.recurse state.
func selectionOf(data *value.Dict) selection {
	s := selection{
		Sources: value.Strings(data.Get("source")), Include: value.Strings(data.Get("include_pat")),
		Exclude:      value.Strings(data.Get("exclude_pat")),
		IncludeEmpty: value.Truth(data.Get("include_empty")), KeepSymlinks: value.Truth(data.Get("keep_symlinks")),
	}
	if depth, ok := value.AsInt(data.Get("maxdepth")); ok {
		s.MaxDepth = &depth
	}
	return s
}

// tree is a served folder, by the paths that its parts get on this machine.
type tree struct {
	source  source.Location
	root    string     // See [module.Listing.Root].
	files   []treeFile // Sorted by target, as the listing is.
	links   map[string]string
	folders map[string]bool // Those that hold a file, or are wanted empty.
}

type treeFile struct{ target, served string }

func (t tree) targets() []string {
	targets := slices.AppendSeq(slices.Collect(maps.Keys(t.links)), maps.Keys(t.folders))
	for _, file := range t.files {
		targets = append(targets, file.target)
	}
	return targets
}

func (t tree) hasFile(target string) bool {
	_, found := slices.BinarySearchFunc(t.files, target, func(f treeFile, target string) int { return strings.Compare(f.target, target) })
	return found
}

// displaces reports whether a path is in a folder that a file or a link is to replace.
// Cleaning it afterwards would go through that link.
func (t tree) displaces(target string) bool {
	for folder := filepath.Dir(target); folder != "/"; folder = filepath.Dir(folder) {
		if t.hasFile(folder) || t.links[folder] != "" {
			return true
		}
	}
	return false
}

func listTree(ctx context.Context, env *module.Env, root, saltenv string, s selection) (tree, error) {
	folder, listing, err := s.find(ctx, env, saltenv)
	t := tree{
		source: folder, root: listing.Root,
		files: make([]treeFile, 0, len(listing.Files)), links: map[string]string{}, folders: map[string]bool{},
	}
	if !s.KeepSymlinks {
		listing.Links = nil
	}
	if !s.IncludeEmpty {
		listing.Folders = nil
	}
	each := func(served []string, take func(served, target string)) {
		for _, name := range served {
			relative, admitted, filterErr := s.admits(folder.Path, name)
			if err = errors.Join(err, filterErr); err != nil {
				return
			}
			if admitted && !underLink(listing.Links, name) {
				take(name, filepath.Join(root, relative))
			}
		}
	}
	each(slices.Collect(maps.Keys(listing.Links)), func(served, target string) { t.links[target] = listing.Links[served] })
	each(listing.Files, func(served, target string) {
		if t.links[target] == "" {
			t.files = append(t.files, treeFile{target, served})
			t.folders[filepath.Dir(target)] = true
		}
	})
	each(listing.Folders, func(_, target string) {
		if t.links[target] == "" {
			t.folders[target] = true
		}
	})
	return t, err
}

// find lists the first of the sources that exists.
func (s selection) find(ctx context.Context, env *module.Env, saltenv string) (source.Location, module.Listing, error) {
	for _, address := range s.Sources {
		folder, err := source.Parse(address, saltenv)
		if err != nil || folder.Kind != source.Served {
			return folder, module.Listing{}, fmt.Errorf("Invalid source '%s' (must be a salt:// URI)", folder)
		}
		listing, err := env.Upstream.List(ctx, folder.Saltenv, strings.TrimPrefix(folder.Path+"/", "./"))
		if err != nil || len(listing.Folders) > 0 {
			return folder, listing, err
		}
	}
	return source.Location{}, module.Listing{}, fmt.Errorf("Recurse failed: none of the specified sources were found in saltenv '%s': %s",
		saltenv, strings.Join(s.Sources, ", "))
}

func (s selection) admits(folder, served string) (relative string, admitted bool, err error) {
	relative, err = filepath.Rel(folder, served)
	if err != nil || !filepath.IsLocal(relative) || s.MaxDepth != nil && strings.Count(relative, "/") > *s.MaxDepth {
		return "", false, err
	}
	admitted, err = source.Filter{Include: s.Include, Exclude: s.Exclude}.Admits(relative)
	return relative, admitted, err
}

func underLink(links map[string]string, served string) bool {
	for folder := path.Dir(served); len(links) > 0 && folder != "." && folder != "/"; folder = path.Dir(folder) {
		if links[folder] != "" {
			return true
		}
	}
	return false
}
