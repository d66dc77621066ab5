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
	backends []backend
	remotes  []*gitrepo.Remote
}

// backend is the local folders, or one git remote.
type backend interface {
	Envs(ctx context.Context) ([]string, error)
	// open returns the roots that hold an environment's files as they are now.
	open(ctx context.Context, saltenv string) (*Roots, error)
}

func (r *Roots) open(context.Context, string) (*Roots, error) { return r, nil }

// New returns the file server that cfg describes. It fetches nothing until it is asked for something.
func New(cfg *config.Config, log *slog.Logger) (*Server, error) {
	roots, err := NewRoots(cfg, "file_roots")
	if err != nil {
		return nil, err
	}
	s := &Server{}
	for _, name := range cfg.Strings("fileserver_backend") {
		switch name {
		case "roots":
			s.backends = append(s.backends, roots)
		case "git", "gitfs":
			remotes, err := gitrepo.Parse(cfg, "gitfs", cfg.Get("gitfs_remotes"))
			if err != nil {
				return nil, err
			}
			for _, remote := range remotes {
				s.backends = append(s.backends, gitfs{Remote: remote, cfg: cfg, log: log, roots: roots, started: time.Now()})
			}
			s.remotes = append(s.remotes, remotes...)
		default:
			return nil, fmt.Errorf("Brine does not support the fileserver_backend '%s'; there are roots and gitfs", name)
		}
	}
	return s, nil
}

// Update fetches now the remotes that have one of these URLs or names or, without any, all of them.
func (s *Server) Update(ctx context.Context, names ...string) (err error) {
	for _, name := range names {
		if !slices.ContainsFunc(s.remotes, func(remote *gitrepo.Remote) bool { return remote.IsCalled(name) }) {
			return fmt.Errorf("no gitfs remote has the URL or name '%s'", module.RedactURLs(name))
		}
	}
	for _, remote := range s.remotes {
		if len(names) == 0 || slices.ContainsFunc(names, remote.IsCalled) {
			err = errors.Join(err, remote.Update(ctx))
		}
	}
	return err
}

// Envs implements [module.Files].
func (s *Server) Envs(ctx context.Context) (all []string, err error) {
	isListed := map[string]bool{}
	for _, backend := range s.backends {
		names, err := backend.Envs(ctx)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if !isListed[name] {
				isListed[name] = true
				all = append(all, name)
			}
		}
	}
	return all, nil
}

// Fetch implements [module.Files].
func (s *Server) Fetch(ctx context.Context, saltenv, name string) (module.File, error) {
	for _, backend := range s.backends {
		roots, err := backend.open(ctx, saltenv)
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
		roots, err := backend.open(ctx, saltenv)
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
		all.Files = append(all.Files, part.Files...)
		all.Folders = append(all.Folders, part.Folders...)
	}
	slices.Sort(all.Files)
	slices.Sort(all.Folders)
	return module.Listing{Files: slices.Compact(all.Files), Folders: slices.Compact(all.Folders), Links: all.Links}, nil
}

func notFound(saltenv, name string) error {
	return fmt.Errorf("salt://%s in saltenv '%s': %w", name, saltenv, fs.ErrNotExist)
}
