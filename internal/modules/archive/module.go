// Package archive holds the archive.* functions and the state archive.extracted.
package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/archive/unpack"
	"github.com/brine-cm/brine/internal/source"
)

// Module returns the archive module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("archive.list", "List what an archive holds.", list),
			module.Query("archive.is_encrypted", "Tell whether a zip file needs a password.", isEncrypted),
			module.Action("archive.tar", "Run tar.", runTar),
			module.Action("archive.gzip", "Compress a file with gzip.", runGzip),
			module.Action("archive.gunzip", "Decompress a file with gunzip.", runGunzip),
			module.Action("archive.zip", "Create a zip file.", makeZip),
			module.Action("archive.unzip", "Extract a zip file.", unzip),
			module.Action("archive.cmd_zip", "Create a zip file with the zip program.", runZip),
			module.Action("archive.cmd_unzip", "Extract a zip file with the unzip program.", runUnzip),
			module.Action("archive.rar", "Create a rar archive with the rar program.", runRAR),
			module.Action("archive.unrar", "Extract a rar archive with the unrar program.", runUnRAR),
		},
		States: []*module.State{
			module.DefineState("archive.extracted", "Extract an archive into a folder that lacks any of its files.", planExtracted),
		},
	}
}

type nameArg struct {
	Name string `arg:"name,required" doc:"The archive: a URL or a path."`
}

type cleanArg struct {
	Clean bool `arg:"clean" doc:"Remove a download from the cache afterwards."`
}

type fetchArgs struct {
	Saltenv string `arg:"saltenv" default:"base" doc:"The environment of a salt:// URL."`
	Hash    string `arg:"source_hash" doc:"The archive's checksum. A cached copy that has it spares the download."`
	UseETag bool   `arg:"use_etag" doc:"Ask the server whether the cached copy is current."`
}

// with calls use on the archive's local copy.
func (a fetchArgs) with(ctx context.Context, env *module.Env, address string, clean bool, use func(source.Location, string) error) error {
	location, err := source.Parse(address, a.Saltenv)
	if err != nil {
		return err
	}
	local, err := source.Get(ctx, env, location, source.Options{Hash: a.Hash, UseETag: a.UseETag})
	if err != nil {
		return err
	}
	if err = use(location, local); err != nil {
		return fmt.Errorf("Unable to read %s: %w", location, err)
	}
	if clean {
		_, err = source.Uncache(env, location)
	}
	return err
}

type listArgs struct {
	nameArg
	Format  string `arg:"archive_format" doc:"tar, zip or rar; by default, as the name tells."`
	Options string `arg:"options" doc:"A command that decompresses the archive to its output, for a compression that Brine lacks."`
	Strip   int    `arg:"strip_components" doc:"How many leading parts to drop from each name."`
	cleanArg
	Verbose bool `arg:"verbose" doc:"Sort the names by type, and tell those at the top."`
	fetchArgs
}

func list(ctx context.Context, env *module.Env, a listArgs) (any, error) {
	if a.Strip < 0 {
		return nil, errors.New("'strip_components' must be a positive integer")
	}
	var found contents
	err := a.with(ctx, env, a.Name, a.Clean, func(location source.Location, local string) error {
		format, err := formatOf(a.Format, location.Path)
		if err == nil {
			found, err = packed{local, format, a.Options}.read(ctx, env, a.Strip)
		}
		return err
	})
	if a.Verbose {
		return found, err
	}
	return slices.Sorted(slices.Values(found.all())), err
}

type isEncryptedArgs struct {
	nameArg
	cleanArg
	fetchArgs
}

func isEncrypted(ctx context.Context, env *module.Env, a isEncryptedArgs) (encrypted bool, err error) {
	err = a.with(ctx, env, a.Name, a.Clean, func(_ source.Location, local string) error {
		err := checkPassword(local, "")
		if encrypted = errors.Is(err, unpack.ErrNeedsPassword); encrypted {
			return nil
		}
		return err
	})
	return encrypted, err
}

// checkPassword opens every member of a zip file.
func checkPassword(path, password string) error {
	return unpack.Archive{Path: path, IsZip: true, Password: password}.Walk(func(_ unpack.Member, content func() (io.Reader, error)) error {
		_, err := content()
		return err
	})
}
