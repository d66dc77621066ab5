package cp

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/source/rendered"
	"github.com/brine-cm/brine/internal/value"
)

type transferArgs struct {
	pathArg
	Dest string `arg:"dest,required" doc:"Where it goes."`
}

type makeDirsArg struct {
	MakeDirs bool `arg:"makedirs" doc:"Create missing parent folders."`
}

// place writes content to dest, or into it under name if that is a folder. It returns the file's path.
func (a makeDirsArg) place(ctx context.Context, w *host.Writer, content *manage.Content, dest, name string, mode *host.Mode) (string, error) {
	if strings.HasSuffix(dest, "/") || w.IsDir(dest) {
		dest = filepath.Join(dest, name)
	}
	if parent := filepath.Dir(dest); !a.MakeDirs && !w.IsDir(parent) {
		return "", fmt.Errorf("the folder %s does not exist (makedirs=True would create it)", parent)
	}
	if err := w.MkdirAll(filepath.Dir(dest), host.Attributes{}); err != nil {
		return "", err
	}
	return dest, content.WriteTo(ctx, w, dest, host.Attributes{Mode: mode})
}

// fetch copies a source to dest, or into the cache if that is empty.
func (a makeDirsArg) fetch(ctx context.Context, env *module.Env, w *host.Writer, from source.Location, dest, hash string) (string, error) {
	if dest == "" {
		return source.Cache(ctx, env, from, source.Options{Hash: hash})
	}
	local, err := source.Get(ctx, env, from, source.Options{Hash: hash})
	if err != nil {
		return "", err
	}
	return a.place(ctx, w, manage.CopyOf(local), dest, filepath.Base(source.CachePath(env, from)), nil)
}

type templatedNames struct {
	module.Lenient
	Template string   `arg:"template" doc:"The engine that renders path and dest themselves, such as jinja."`
	_        struct{} `arg:"gzip,inert"`
}

func (t templatedNames) render(ctx context.Context, env *module.Env, saltenv string, a *transferArgs) error {
	var pathErr, destErr error
	a.Path, pathErr = rendered.Inline(ctx, env, t.Template, "path", saltenv, a.Path, nil)
	a.Dest, destErr = rendered.Inline(ctx, env, t.Template, "dest", saltenv, a.Dest, nil)
	return cmp.Or(pathErr, destErr)
}

type getFileArgs struct {
	transferArgs
	saltenvArg
	makeDirsArg
	templatedNames
}

func getFile(ctx context.Context, env *module.Env, w *host.Writer, a getFileArgs) (any, error) {
	if err := a.render(ctx, env, a.saltenv(env), &a.transferArgs); err != nil {
		return nil, err
	}
	from, err := a.locate(env, a.Path)
	if err != nil {
		return nil, err
	}
	dest, err := a.fetch(ctx, env, w, from, a.Dest, "")
	return orIfMissing(dest, err, "")
}

type getFolderArgs struct {
	transferArgs
	saltenvArg
	templatedNames
}

func getFolder(ctx context.Context, env *module.Env, w *host.Writer, a getFolderArgs) (made []string, err error) {
	if err := a.render(ctx, env, a.saltenv(env), &a.transferArgs); err != nil {
		return nil, err
	}
	folder, listing, err := listServed(ctx, env, fileArgs{a.pathArg, a.saltenvArg})
	if err != nil {
		return nil, err
	}
	above, _ := path.Split(folder.Path)
	target := func(served string) string {
		made = append(made, a.Dest+path.Clean("/"+strings.TrimPrefix(served, above)))
		return made[len(made)-1]
	}
	for _, name := range listing.Files {
		if _, err := (makeDirsArg{true}).fetch(ctx, env, w, folder.In(name), target(name), ""); err != nil {
			return nil, err
		}
	}
	for _, name := range emptyFolders(listing) {
		err = cmp.Or(err, w.MkdirAll(target(name), host.Attributes{}))
	}
	slices.Sort(made)
	return made, err
}

type getTemplateArgs struct {
	transferArgs
	Template string `arg:"template" default:"jinja" doc:"The template engine."`
	saltenvArg
	makeDirsArg
	Context *value.Dict `arg:"context" doc:"Variables for the template."`
	Extra   *value.Dict `arg:"**kwargs" doc:"Further variables."`
}

func getTemplate(ctx context.Context, env *module.Env, w *host.Writer, a getTemplateArgs) (any, error) {
	from, err := a.locate(env, a.Path)
	if err != nil {
		return nil, err
	}
	local, err := source.Get(ctx, env, from, source.Options{})
	if err != nil {
		return orIfMissing(nil, err, "")
	}
	a.Extra.Update(a.Context)
	file, err := rendered.Source(ctx, env, a.Template, from, local, a.Extra)
	switch {
	case err != nil:
		return nil, err
	case a.Dest == "":
		cached := env.Config.CachePath("rendered", strings.TrimPrefix(source.CachePath(env, from), env.Config.CachePath()))
		return cached, source.Store(cached, strings.NewReader(file.Text), nil)
	}
	const private host.Mode = 0o600 // The text may hold pillar data.
	return a.place(ctx, w, manage.Text(file.Text), a.Dest, path.Base(from.Path), new(private))
}

type getURLArgs struct {
	pathArg
	Dest value.Value `arg:"dest" doc:"Where it goes; by default into the cache. With None, the text is returned."`
	saltenvArg
	makeDirsArg
	Hash string `arg:"source_hash" doc:"The file's checksum. A cached copy that has it spares the download."`
}

func getURL(ctx context.Context, env *module.Env, w *host.Writer, a getURLArgs) (any, error) {
	from, err := a.locate(env, a.Path)
	if err != nil {
		return nil, err
	}
	var result string
	switch dest, isPath := a.Dest.(value.Str); {
	case a.Dest != nil && !isPath:
		result, err = source.ReadText(ctx, env, from, source.Options{Hash: a.Hash})
	case from.Kind == source.Local:
		result = from.Path
	default:
		result, err = a.fetch(ctx, env, w, from, string(dest), a.Hash)
	}
	return orIfMissing(result, err, false)
}

type receiveArgs struct {
	Files *value.Dict `arg:"files,required" doc:"The content of each file, by its path at the sender."`
	Dest  string      `arg:"dest,required" doc:"The file or the folder to write to."`
}

func receive(ctx context.Context, _ *module.Env, w *host.Writer, a receiveArgs) (*value.Dict, error) {
	written := value.NewDict()
	for name, content := range a.Files.Named() {
		dest, err := makeDirsArg{}.place(ctx, w, manage.Text(value.Text(content)), a.Dest, path.Base(path.Clean("/"+name)), nil)
		if err != nil {
			return nil, err
		}
		written.Set(dest, value.True)
	}
	return written, nil
}

type receiveChunkArgs struct {
	Dest       string  `arg:"dest,required" doc:"The file to write."`
	Chunk      *string `arg:"chunk,required" doc:"The data in Base64. With None, dest is created as a folder."`
	Append     bool    `arg:"append" doc:"Add to the file, rather than start it."`
	Compressed bool    `arg:"compressed" default:"true" doc:"The data is compressed with gzip."`
	Mode       *int    `arg:"mode" doc:"The mode of a file that is started, as st_mode."`
}

// maxChunk bounds what one chunk may grow to, which is that of a whole message.
const maxChunk = 256 << 20

func receiveChunk(_ context.Context, _ *module.Env, w *host.Writer, a receiveChunkArgs) (bool, error) {
	if a.Chunk == nil {
		return true, w.MkdirAll(a.Dest, host.Attributes{})
	}
	data, err := a.decode()
	if err = cmp.Or(err, w.MkdirAll(filepath.Dir(a.Dest), host.Attributes{})); err != nil {
		return false, err
	}
	if a.Append && w.Exists(a.Dest) {
		return true, w.AppendText(a.Dest, data)
	}
	var attrs host.Attributes
	if a.Mode != nil {
		attrs.Mode = new(host.Mode(*a.Mode & 0o7777))
	}
	return true, w.WriteText(a.Dest, data, attrs)
}

func (a receiveChunkArgs) decode() (_ string, err error) {
	content := base64.NewDecoder(base64.StdEncoding, strings.NewReader(*a.Chunk))
	if a.Compressed {
		if content, err = gzip.NewReader(content); err != nil {
			return "", err
		}
	}
	data, err := io.ReadAll(io.LimitReader(content, maxChunk+1))
	if len(data) > maxChunk {
		return "", errors.New("a chunk may be at most 256 MiB")
	}
	return string(data), err
}
