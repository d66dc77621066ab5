package source

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/module"
)

const etagSuffix = ".etag"

// CachePath returns where the cache keeps its copy of a source. A download's
// folder is a hash of the whole address, so that no two share an entry.
func CachePath(env *module.Env, location Location) string {
	within := func(relative string) string { return path.Clean("/" + relative) }
	switch location.Kind {
	case Served:
		return env.Config.CachePath("files", within(location.Saltenv), within(location.Path))
	case Local:
		return env.Config.CachePath("localfiles", within(location.Path))
	}
	key := sha256.Sum256([]byte(location.Saltenv + "\x00" + location.text))
	name := path.Base(within(location.Path))
	if name == "/" || len(name) > 200 {
		name = "index.html"
	}
	return env.Config.CachePath("extrn_files", within(location.Saltenv), hex.EncodeToString(key[:16]), name)
}

// Cache puts a copy of any source at its CachePath, and returns that.
func Cache(ctx context.Context, env *module.Env, location Location, options Options) (string, error) {
	local, err := Get(ctx, env, location, options)
	cached := CachePath(env, location)
	if err != nil || local == cached {
		return local, err
	}
	file, err := env.Host.Open(local)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return cached, Store(cached, file, nil)
}

// CacheFolder creates the cache's counterpart of a served folder, and returns its path.
func CacheFolder(env *module.Env, location Location) (string, error) {
	cached := CachePath(env, location)
	return cached, os.MkdirAll(cached, 0o700)
}

// Uncache removes the cached copy of a source, and reports whether there was one.
func Uncache(env *module.Env, location Location) (bool, error) {
	cached := CachePath(env, location)
	_ = os.Remove(cached + etagSuffix)
	err := os.Remove(cached)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Store writes a private file of the cache, which appears only if it is whole
// and accept, where given, has no objection to it.
func Store(cached string, content io.Reader, accept func(draft string) error) error {
	folder := filepath.Dir(cached)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(folder, ".part-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = io.Copy(draft, content)
	if err = errors.Join(err, draft.Close()); err == nil && accept != nil {
		err = accept(draft.Name())
	}
	if err != nil {
		return err
	}
	return os.Rename(draft.Name(), cached)
}

// IsCached reports whether Fetch can do without a download, as far as this machine can tell.
func (s *Source) IsCached() bool {
	cached := CachePath(s.env, s.Location)
	if s.Want.IsSet() && s.Want.Matches(cached) {
		s.local = cached
	}
	return s.local == cached || !s.Want.IsSet() && s.env.Host.IsFile(cached)
}

// Probe fails if Fetch would have to download the file, and its server does not offer it.
func (s *Source) Probe(ctx context.Context) error {
	if s.Kind != Remote || s.IsCached() {
		return nil
	}
	_, err := exists(ctx, s.env, s.Location, s.options)
	return err
}

// downloads holds the cache paths that this job has filled.
type downloads struct{ sync.Map }

func (s *Source) fetchRemote(ctx context.Context) (string, error) {
	cached := CachePath(s.env, s.Location)
	if s.local == cached {
		return cached, nil
	}
	fresh := module.Shared[downloads](s.env.Job)
	var etag string
	if s.env.Host.IsFile(cached) {
		_, current := fresh.Load(cached)
		switch {
		case s.Want.IsSet():
			current = s.Want.Matches(cached)
		case s.options.UseETag:
			current = false
			etag, _ = s.env.Host.ReadText(cached + etagSuffix)
		case s.options.SkipVerify:
			current = true
		}
		if current {
			return cached, nil
		}
	}
	if err := s.download(ctx, cached, etag); err != nil {
		return "", err
	}
	fresh.Store(cached, true)
	return cached, nil
}

func (s *Source) download(ctx context.Context, cached, etag string) error {
	reply, err := request(ctx, s.env, s.Location, s.options, etag)
	if err != nil {
		return err
	}
	defer reply.body.Close()
	if reply.unchanged {
		return nil
	}
	var mismatch error
	err = Store(cached, reply.body, func(draft string) error {
		if s.Want.IsSet() {
			mismatch = s.Want.verifyFile(draft, s.Location)
		}
		return mismatch
	})
	switch {
	case mismatch != nil:
		return mismatch
	case err != nil:
		return fmt.Errorf("Failed to cache %s: %w", s.Location, err)
	case reply.etag == "":
		_ = os.Remove(cached + etagSuffix)
		return nil
	}
	return Store(cached+etagSuffix, strings.NewReader(reply.etag), nil)
}

// reply is a server's answer to a request for a file.
type reply struct {
	body      io.ReadCloser
	etag      string
	unchanged bool // The file still has the ETag that was asked about.
}

func request(ctx context.Context, env *module.Env, location Location, options Options, etag string) (reply, error) {
	var answer reply
	var err error
	switch location.url.Scheme {
	case "ftp":
		answer, err = requestFTP(ctx, env, location.url)
	case "s3":
		answer, err = requestS3(ctx, env, location.url, etag)
	default:
		answer, err = requestHTTP(ctx, env, location.url, options, etag)
	}
	if err != nil {
		return answer, fmt.Errorf("Failed to fetch %s: %w", location, err)
	}
	return answer, nil
}
