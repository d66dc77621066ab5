package docker

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ulikunitz/xz"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

type destinationArgs struct {
	Overwrite bool `arg:"overwrite" doc:"Replace a file that exists."`
	MakeDirs  bool `arg:"makedirs" doc:"Create missing parents."`
}

// prepare readies a path of this machine for a new file.
func (a destinationArgs) prepare(w *host.Writer, path string) error {
	if err := manage.CheckAbsolute(path); err != nil {
		return err
	}
	switch parent := filepath.Dir(path); {
	case w.Exists(path) && !a.Overwrite:
		return fmt.Errorf("%s already exists. Use overwrite=True to overwrite it", path)
	case !w.IsDir(parent) && !a.MakeDirs:
		return fmt.Errorf("Directory %s does not exist. Use makedirs=True to create it.", parent)
	default:
		return w.MkdirAll(parent, host.Attributes{})
	}
}

// piped hands consume what produce writes, so that neither holds all of it.
func piped(produce func(io.Writer) error, consume func(io.Reader) error) error {
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(produce(writer)) }()
	return consume(reader)
}

type archiveArgs struct {
	nameArg
	Path string `arg:"path,required" doc:"The archive to write."`
	destinationArgs
	Compression string `arg:"compression" doc:"gzip or xz. By default the path's ending tells."`
}

func (a archiveArgs) compress(to io.Writer, content io.Reader) (err error) {
	var compressor io.WriteCloser
	switch kind := cmp.Or(a.Compression, filepath.Ext(a.Path)); {
	case slices.Contains([]string{"gzip", "gz", ".gz", ".tgz"}, kind):
		compressor = gzip.NewWriter(to)
	case slices.Contains([]string{"xz", "lzma", ".xz", ".lzma"}, kind):
		if compressor, err = xz.NewWriter(to); err != nil {
			return err
		}
	case a.Compression != "" || kind == ".bz2":
		return fmt.Errorf("Brine compresses with gzip or xz, not %s", kind)
	default:
		_, err = io.Copy(to, content)
		return err
	}
	_, err = io.Copy(compressor, content)
	return errors.Join(err, compressor.Close())
}

func archiver(collection, verb string) func(context.Context, *module.Env, *host.Writer, archiveArgs) (*value.Dict, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a archiveArgs) (*value.Dict, error) {
		began := time.Now()
		response, err := engineOf(env).open(ctx, http.MethodGet, pathOf(collection, a.Name)+verb, "", nil)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		if err = a.prepare(w, a.Path); err == nil {
			err = piped(func(to io.Writer) error { return a.compress(to, response.Body) },
				func(content io.Reader) error { return w.WriteFile(a.Path, content, host.Attributes{}) })
		}
		if err != nil {
			return nil, err
		}
		info, err := w.Stat(a.Path)
		if err != nil {
			return nil, err
		}
		return value.DictOf("Time_Elapsed", time.Since(began).Seconds(), "Path", a.Path, "Size", info.Size(), "Size_Human", humanSize(info.Size())), nil
	}
}

type copyArgs struct {
	nameArg
	Source      string `arg:"source,required" doc:"The file to copy."`
	Destination string `arg:"dest,required" doc:"Its new path, or the folder for it."`
	destinationArgs
	_ struct{} `arg:"exec_driver,inert"`
}

func (a copyArgs) inside(path string) string {
	return pathOf("containers", a.Name) + "/archive?path=" + url.QueryEscape(path)
}

func copyFrom(ctx context.Context, env *module.Env, w *host.Writer, a copyArgs) (bool, error) {
	if w.IsDir(a.Destination) {
		a.Destination = filepath.Join(a.Destination, filepath.Base(a.Source))
	}
	response, err := engineOf(env).open(ctx, http.MethodGet, a.inside(a.Source), "", nil)
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	archive := tar.NewReader(response.Body)
	header, err := archive.Next()
	if err != nil {
		return false, err
	}
	if header.Typeflag != tar.TypeReg {
		return false, fmt.Errorf("Source path %s is not a regular file", a.Source)
	}
	if err := a.prepare(w, a.Destination); err != nil {
		return false, err
	}
	return tool.Done(w.WriteFile(a.Destination, archive, host.Attributes{Mode: new(host.Mode(header.Mode & 0o777))}))
}

// look tells whether a path exists in the container, and whether it is a folder.
func (a copyArgs) look(ctx context.Context, docker *engine, path string) (exists, isFolder bool, err error) {
	response, err := docker.open(ctx, http.MethodHead, a.inside(path), "", nil)
	if errors.Is(err, errNotFound) {
		return false, false, nil
	} else if err != nil {
		return false, false, err
	}
	defer response.Body.Close()
	var described struct{ Mode fs.FileMode }
	encoded := strings.NewReplacer("-", "+", "_", "/").Replace(response.Header.Get("X-Docker-Container-Path-Stat")) // Podman's is for URLs.
	err = json.NewDecoder(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded))).Decode(&described)
	return true, described.Mode.IsDir(), err
}

// place returns the path that the copy gets in the container, if it may have it.
func (a copyArgs) place(ctx context.Context, docker *engine) (string, error) {
	path := a.Destination
	exists, isFolder, err := a.look(ctx, docker, path)
	if isFolder {
		path = filepath.Join(path, filepath.Base(a.Source))
		exists, _, err = a.look(ctx, docker, path)
	}
	hasParent, _, parentErr := a.look(ctx, docker, filepath.Dir(path))
	switch {
	case exists && !a.Overwrite:
		return "", fmt.Errorf("%s already exists. Use overwrite=True to overwrite it", path)
	case parentErr == nil && !hasParent && !a.MakeDirs:
		return "", fmt.Errorf("Directory %s does not exist in the container %s. Use makedirs=True to create it.", filepath.Dir(path), a.Name)
	}
	return path, cmp.Or(manage.CheckAbsolute(path), err, parentErr)
}

func copyTo(ctx context.Context, env *module.Env, _ *host.Writer, a copyArgs) (bool, error) {
	docker := engineOf(env)
	path, err := a.place(ctx, docker)
	if err != nil {
		return false, err
	}
	file, err := docker.fetch(ctx, a.Source)
	if err != nil {
		return false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false, err
	}
	return tool.Done(piped(func(to io.Writer) error {
		archive := tar.NewWriter(to)
		err := archive.WriteHeader(&tar.Header{Name: path[1:], Size: info.Size(), Mode: int64(info.Mode().Perm()), ModTime: info.ModTime()})
		if err == nil {
			_, err = io.Copy(archive, file)
		}
		return cmp.Or(err, archive.Close())
	}, func(content io.Reader) error {
		_, err := docker.upload(ctx, http.MethodPut, a.inside("/"), "application/x-tar", content)
		return err
	}))
}

// fetch opens a local file, or one of any source.
func (e *engine) fetch(ctx context.Context, address string) (*os.File, error) {
	location, err := source.Parse(address, e.env.Saltenv())
	if err != nil {
		return nil, err
	}
	path, err := source.Get(ctx, e.env, location, source.Options{SkipVerify: true})
	if err != nil {
		return nil, err
	}
	return e.env.Host.Open(path)
}
