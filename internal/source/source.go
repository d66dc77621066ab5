package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Options tell how a source is fetched and what proves it right.
type Options struct {
	Hash     string // source_hash: a checksum, or the address of a file of them.
	HashName string // source_hash_name: whose line of that file to take.
	Target   string // The file being managed, whose name may also pick the line.

	SkipVerify bool // Do without a checksum, and take a cached copy as it is.
	UseETag    bool // Do without a checksum, and ask the server whether the cached copy is current.
	SkipTLS    bool // verify_ssl: False

	Signature value.Value // The address of the source's detached signature, or True for an attached one.
	Signers   Signers
}

// Source is a file that is ready to be fetched.
type Source struct {
	Location
	// Want is the checksum that the file must have; zero if none was given.
	Want Checksum
	// Mode is that of a local or served file; nil for a download.
	Mode *host.Mode

	env     *module.Env
	options Options
	local   string // Where the file is, once that is known.
}

// Find chooses among sources as Choose does, and opens the one chosen.
func Find(ctx context.Context, env *module.Env, sources value.Value, saltenv string, options Options) (*Source, error) {
	location, hash, err := Choose(ctx, env, sources, options, saltenv)
	if err != nil {
		return nil, err
	}
	options.Hash = hash
	return Open(ctx, env, location, options)
}

// Open checks all that can be checked without a download: that a local or
// served file exists, and that a remote one has a well-formed checksum.
func Open(ctx context.Context, env *module.Env, location Location, options Options) (*Source, error) {
	s := &Source{Location: location, env: env, options: options}
	if location.Kind != Remote {
		file, err := Stat(ctx, env, location)
		if err != nil {
			return nil, err
		}
		s.local, s.Mode = file.Local, new(permissions(file.Mode))
	}
	var err error
	switch {
	case location.Kind == Served || options.SkipVerify:
	case options.Hash != "":
		s.Want, err = Expected(ctx, env, location, options)
	case location.Kind == Remote && !options.UseETag:
		err = fmt.Errorf("Unable to verify upstream hash of source file %s, please set source_hash or set skip_verify to True", location)
	}
	return s, err
}

// Fetch returns where on this machine to read the verified file. Never write there.
func (s *Source) Fetch(ctx context.Context) (string, error) {
	var err error
	switch {
	case s.Kind == Remote:
		s.local, err = s.fetchRemote(ctx)
	case s.Want.IsSet():
		err = s.Want.verifyFile(s.local, s.Location)
	}
	if err == nil && value.Truth(s.options.Signature) {
		err = verifySignature(ctx, s.env, s.local, s.options.Signature, s.options)
	}
	return s.local, err
}

// Discard removes the cached copy of a download.
func (s *Source) Discard() error {
	if s.Kind != Remote {
		return nil
	}
	_, err := Uncache(s.env, s.Location)
	return err
}

// Get returns where on this machine to read a file. A remote one is downloaded
// once in a job, unless options give a checksum that the cached copy has.
func Get(ctx context.Context, env *module.Env, location Location, options Options) (string, error) {
	if location.Kind != Remote {
		file, err := Stat(ctx, env, location)
		return file.Local, err
	}
	s := &Source{Location: location, env: env, options: options}
	if options.Hash != "" {
		var err error
		if s.Want, err = Expected(ctx, env, location, options); err != nil {
			return "", err
		}
	}
	return s.Fetch(ctx)
}

// ReadText returns the whole of a file, fetched as by Get.
func ReadText(ctx context.Context, env *module.Env, location Location, options Options) (string, error) {
	local, err := Get(ctx, env, location, options)
	if err != nil {
		return "", err
	}
	return env.Host.ReadString(local)
}

// Stat describes a local or served file.
func Stat(ctx context.Context, env *module.Env, location Location) (module.File, error) {
	if location.Kind == Served {
		file, err := env.Upstream.Fetch(ctx, location.Saltenv, location.Path)
		if errors.Is(err, fs.ErrNotExist) {
			err = missingError{location}
		}
		return file, err
	}
	if !filepath.IsAbs(location.Path) {
		return module.File{}, fmt.Errorf("the source %s is neither an absolute path nor a URL", location)
	}
	info, err := env.Host.Stat(location.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return module.File{}, missingError{location}
	case err != nil:
		return module.File{}, err
	case !info.Mode().IsRegular():
		return module.File{}, fmt.Errorf("the source %s is not a regular file", location)
	}
	return module.File{Local: location.Path, Size: info.Size(), Mode: info.Mode(), ModTime: info.ModTime()}, nil
}

func permissions(mode fs.FileMode) host.Mode {
	bits := host.Mode(mode.Perm())
	for flag, bit := range map[fs.FileMode]host.Mode{fs.ModeSetuid: 0o4000, fs.ModeSetgid: 0o2000, fs.ModeSticky: 0o1000} {
		if mode&flag != 0 {
			bits |= bit
		}
	}
	return bits
}

// Choose reads a source argument. Of a list it takes the first that exists, where
// an item may be a mapping from an address to its own source_hash.
func Choose(ctx context.Context, env *module.Env, sources value.Value, options Options, saltenv string) (Location, string, error) {
	candidates, isList := value.Sequence(sources)
	if !isList {
		location, err := Parse(value.Text(sources), saltenv)
		return location, options.Hash, err
	}
	var tried []string
	for _, candidate := range candidates {
		hash := options.Hash
		if address, own, ok := value.OnlyEntry(candidate); ok {
			candidate = address
			if value.Truth(own) {
				hash = value.Text(own)
			}
		}
		location, err := Parse(value.Text(candidate), saltenv)
		if err != nil {
			return location, "", err
		}
		found, err := exists(ctx, env, location, options)
		switch {
		case found:
			return location, hash, nil
		case err == nil:
			tried = append(tried, location.String())
		case location.Kind == Remote:
			tried = append(tried, err.Error())
		default:
			return location, "", err
		}
	}
	return Location{}, "", fmt.Errorf("none of the specified sources were found: %s", strings.Join(tried, ", "))
}

// exists reports whether there is a file or a folder at location.
func exists(ctx context.Context, env *module.Env, location Location, options Options) (bool, error) {
	switch location.Kind {
	case Local:
		return env.Host.Exists(location.Path), nil
	case Remote:
		reply, err := request(ctx, env, location, options, "")
		if err != nil {
			return false, err
		}
		_ = reply.body.Close()
		return true, nil
	}
	if _, err := Stat(ctx, env, location); !IsMissing(err) {
		return err == nil, err
	}
	listing, err := env.Upstream.List(ctx, location.Saltenv, location.Path)
	return len(listing.Folders) > 0, err
}
