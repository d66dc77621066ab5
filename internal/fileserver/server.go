package fileserver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/fileserver/gitrepo"
	"github.com/brine-cm/brine/internal/module"
)

// Server serves the backends that fileserver_backend lists. The first that has a file wins.
type Server struct {
	roots    *Roots
	backends []*gitfs // nil stands for the roots
}

// New returns the file server that cfg describes. It fetches nothing until it is asked for something.
func New(cfg *config.Config, log *slog.Logger) (*Server, error) {
	roots, err := NewRoots(cfg, "file_roots")
	if err != nil {
		return nil, err
	}
	s := &Server{roots: roots}
	for _, name := range cfg.Strings("fileserver_backend") {
		switch name {
		case "roots":
			s.backends = append(s.backends, nil)
		case "git", "gitfs":
			remotes, err := gitrepo.Parse(cfg, "gitfs", cfg.Get("gitfs_remotes"))
			if err != nil {
				return nil, err
			}
			for _, remote := range remotes {
				s.backends = append(s.backends, &gitfs{remote, cfg, log, time.Now()})
			}
		default:
			return nil, fmt.Errorf("Brine does not support the fileserver_backend '%s'; there are roots and gitfs", name)
		}
	}
	return s, nil
}

// Update fetches every remote now.
func (s *Server) Update(ctx context.Context) (err error) {
	for _, backend := range s.backends {
		if backend != nil {
			err = errors.Join(err, backend.Update(ctx))
		}
	}
	return err
}

// Envs implements [module.Files].
func (s *Server) Envs(ctx context.Context) (all []string, err error) {
	for _, backend := range s.backends {
		names := s.roots.envs
		if backend != nil {
			if names, err = backend.envs(ctx); err != nil {
				return nil, err
			}
		}
		for _, name := range names {
			if !slices.Contains(all, name) {
				all = append(all, name)
			}
		}
	}
	return all, nil
}

func (s *Server) open(ctx context.Context, backend *gitfs, saltenv string) (*Roots, error) {
	if backend == nil {
		return s.roots, nil
	}
	folder, err := backend.folder(ctx, saltenv)
	if folder == "" {
		return s.roots.Confined(saltenv), err
	}
	return s.roots.Confined(saltenv, folder), err
}

// Fetch implements [module.Files].
func (s *Server) Fetch(ctx context.Context, saltenv, name string) (module.File, error) {
	for _, backend := range s.backends {
		roots, err := s.open(ctx, backend, saltenv)
		if err != nil {
			return module.File{}, err
		}
		if file, err := roots.Fetch(ctx, saltenv, name); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	return module.File{}, notFound(saltenv, name)
}

// List implements [module.Files].
func (s *Server) List(ctx context.Context, saltenv, folder string) (module.Listing, error) {
	all := module.Listing{Links: map[string]string{}}
	for _, backend := range slices.Backward(s.backends) {
		roots, err := s.open(ctx, backend, saltenv)
		if err != nil {
			return module.Listing{}, err
		}
		part, err := roots.List(ctx, saltenv, folder)
		if err != nil || len(s.backends) == 1 {
			return part, err
		}
		for _, name := range part.Files {
			delete(all.Links, name)
		}
		maps.Copy(all.Links, part.Links)
		all.Files, all.Folders = append(all.Files, part.Files...), append(all.Folders, part.Folders...)
	}
	slices.Sort(all.Files)
	slices.Sort(all.Folders)
	return module.Listing{Files: slices.Compact(all.Files), Folders: slices.Compact(all.Folders), Links: all.Links}, nil
}

func notFound(saltenv, name string) error {
	return fmt.Errorf("salt://%s in saltenv '%s': %w", name, saltenv, fs.ErrNotExist)
}
