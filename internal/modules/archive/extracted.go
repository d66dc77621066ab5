package archive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

type extractedArgs struct {
	module.Lenient
	Name        string        `arg:"name,required" doc:"The absolute path of the folder to extract into."`
	Source      value.Value   `arg:"source,required" doc:"The archive: a URL or a path, or a list of which the first that exists is taken."`
	Hash        string        `arg:"source_hash" doc:"The archive's checksum, or the address of a file of checksums."`
	HashName    string        `arg:"source_hash_name" doc:"The name whose line of the checksum file to take."`
	HashUpdate  bool          `arg:"source_hash_update" doc:"Extract again when the archive has changed."`
	TrustRecord bool          `arg:"skip_files_list_verify" doc:"With source_hash_update, look no further if this archive was extracted before."`
	SkipVerify  bool          `arg:"skip_verify" doc:"Take a download without a checksum."`
	Password    module.Secret `arg:"password" doc:"The password of a zip file."`
	Options     string        `arg:"options" doc:"Options for the tar or unzip program, which then does the work."`
	ListOptions string        `arg:"list_options" doc:"A command that decompresses the archive to its output, for a compression that Brine lacks."`
	Force       bool          `arg:"force" doc:"Remove paths that have another type than in the archive."`
	Overwrite   bool          `arg:"overwrite" doc:"Extract on every run."`
	Clean       bool          `arg:"clean" doc:"Before extracting, remove what the archive has at its top."`
	CleanParent bool          `arg:"clean_parent" doc:"Before extracting, remove the whole folder."`

	User      manage.Account `arg:"user" doc:"The user who owns what is extracted."`
	Group     manage.Account `arg:"group" doc:"The group that owns what is extracted."`
	IfMissing string         `arg:"if_missing" doc:"Do nothing if this path exists."`
	trimArg
	UseUnzip   *bool            `arg:"use_cmd_unzip" doc:"Use the unzip program. That is so by default if there are options."`
	Perms      bool             `arg:"extract_perms" default:"true" doc:"Give files the modes that a zip file has for them."`
	OneTop     bool             `arg:"enforce_toplevel" default:"true" doc:"Refuse an archive that has more than one folder at its top."`
	OwnedPath  string           `arg:"enforce_ownership_on" doc:"The path within the folder that user and group apply to."`
	Format     string           `arg:"archive_format" doc:"tar, zip or rar; by default, as the source's name tells."`
	UseETag    bool             `arg:"use_etag" doc:"In place of a checksum, ask the server whether the archive has changed."`
	Signature  value.Value      `arg:"signature" doc:"The address of the archive's detached signature."`
	KeepSource bool             `arg:"keep_source,alias=keep" default:"true" doc:"Keep a download in the cache."`
	Excludes   module.CommaList `arg:"excludes" doc:"Names of a zip or rar archive to pass over."`
	source.Signers
}

func (a *extractedArgs) validate() error {
	for _, path := range []string{a.Name, cmp.Or(a.IfMissing, "/"), cmp.Or(a.OwnedPath, "/")} {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("%s is not an absolute path", path)
		}
	}
	owned, _ := filepath.Rel(a.Name, cmp.Or(a.OwnedPath, a.Name))
	switch {
	case !filepath.IsLocal(owned):
		return fmt.Errorf("Value for 'enforce_ownership_on' must be within %s", a.Name)
	case a.TrustRecord && a.SkipVerify:
		return errors.New("Only one of 'skip_files_list_verify' and 'skip_verify' can be set to True")
	case a.Clean && a.CleanParent:
		return errors.New("Only one of 'clean' and 'clean_parent' can be set to True")
	case a.CleanParent && filepath.Clean(a.Name) == "/":
		return errors.New("'clean_parent' would remove /")
	}
	return nil
}

func (a *extractedArgs) validateFormat() error {
	switch {
	case a.Password != "" && a.Format != "zip":
		return errors.New("The 'password' argument is only supported for zip archives")
	case a.Options != "" && a.Format == "rar":
		return errors.New("The 'options' argument is only supported for tar and zip archives")
	case a.Options != "" && a.Format == "zip" && a.UseUnzip != nil && !*a.UseUnzip:
		return errors.New("'use_cmd_unzip' cannot be False if there are 'options'")
	}
	return nil
}

// extraction is one archive.extracted.
type extraction struct {
	extractedArgs
	env    *module.Env
	folder string // It ends in a slash, as Salt reports it.
	source *source.Source
	access manage.Access

	local    string
	contents contents
}

func planExtracted(ctx context.Context, env *module.Env, a extractedArgs) (module.Plan, error) {
	if err := a.validate(); err != nil {
		return module.Plan{}, err
	}
	if a.IfMissing != "" && env.Host.Exists(a.IfMissing) {
		return module.Unchanged("Path %s exists", a.IfMissing), nil
	}
	e := &extraction{extractedArgs: a, env: env, folder: strings.TrimRight(a.Name, "/") + "/"}
	if path := filepath.Clean(a.Name); env.Host.Exists(path) && !env.Host.IsDir(path) {
		return module.Plan{}, fmt.Errorf("%s exists and is not a directory", path)
	}
	if err := e.open(ctx); source.IsMissing(err) {
		return manage.Await(env, strings.TrimPrefix(value.Text(a.Source), "file://"), err)
	} else if err != nil {
		return module.Plan{}, err
	}
	if _, wanted, _ := strings.Cut(e.recorded(), " "); a.TrustRecord && e.source.Want.IsSet() && wanted == e.source.Want.Hex && env.Host.IsDir(e.folder) {
		return module.Unchanged("Archive %s existing source sum is the same as the expected one and skip_files_list_verify "+
			"argument was set to True. Extraction is not needed", e.source), nil
	}
	plan, err := e.planWithoutDownload(ctx)
	if e.source.Kind != source.Local && plan.Changes == nil {
		plan.Pending = "Archive " + e.source.String() + " would be cached (if necessary) and checked to discover if extraction is needed"
	}
	if a.HashUpdate && a.Hash == "" {
		plan.Warnings = []string{"The 'source_hash_update' argument is ignored when 'source_hash' is not also specified."}
	}
	return plan, err
}

func (e *extraction) open(ctx context.Context) (err error) {
	e.source, err = source.Find(ctx, e.env, e.Source, e.env.Saltenv(), source.Options{
		Hash: e.Hash, HashName: e.HashName, SkipVerify: e.SkipVerify, Signature: e.Signature, Signers: e.Signers,
		UseETag: e.UseETag || e.SkipVerify, // Unlike file.managed, this state follows an address such as latest.tar.gz.
	})
	if err != nil {
		return err
	}
	if e.source.Kind == source.Served && e.Hash != "" && !e.SkipVerify {
		options := source.Options{Hash: e.Hash, HashName: e.HashName, Signers: e.Signers}
		if e.source.Want, err = source.Expected(ctx, e.env, e.source.Location, options); err != nil {
			return err
		}
	}
	e.access = manage.Permissions{User: e.User, Group: e.Group}.Resolve(ctx, e.env.Host)
	if e.Format, err = formatOf(e.Format, e.source.Path); err != nil {
		return err
	}
	return e.validateFormat()
}

// planWithoutDownload leaves an archive that is not at hand to a step, so that a dry run does not fetch it.
func (e *extraction) planWithoutDownload(ctx context.Context) (module.Plan, error) {
	if e.source.Kind != source.Remote || e.KeepSource && e.source.IsCached() {
		return e.inspect(ctx)
	}
	plan := module.Plan{Creates: append(manage.Parents(e.env.Host, e.folder), e.things()...)}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		informed, err := e.inspect(ctx)
		out.Comment = informed.Comment
		for _, step := range informed.Steps {
			if err == nil {
				err = step(ctx, w, out)
			}
		}
		if !e.KeepSource {
			err = errors.Join(err, e.source.Discard())
		}
		return err
	})
	return plan, nil
}

// shown names the archive in a comment, and a local one by its path alone.
func (e *extraction) shown() string { return strings.TrimPrefix(e.source.String(), "file://") }

// things tells a dry run what the extraction makes, as far as that is known.
func (e *extraction) things() []module.Thing {
	things := []module.Thing{{Kind: module.FolderThing, Name: filepath.Clean(e.folder)}}
	if e.source.Kind == source.Remote && e.local == "" {
		return append(things, manage.Unexplored(e.folder))
	}
	for _, name := range e.contents.all() {
		kind := module.FileThing
		if strings.HasSuffix(name, "/") {
			kind = module.FolderThing
		}
		things = append(things, module.Thing{Kind: kind, Name: filepath.Join(e.folder, name)})
	}
	return things
}

// recordPath is where source_hash_update notes which archive the folder came from.
func (e *extraction) recordPath() string {
	return e.env.Config.CachePath("archive_hash", fmt.Sprintf("%x", sha256.Sum256([]byte(e.folder+"\x00"+e.source.String()))))
}

// recorded returns the note: the archive's SHA-256, a space, and the digest that source_hash gave.
func (e *extraction) recorded() string {
	note, _ := e.env.Host.ReadText(e.recordPath())
	return note
}

// note is what recorded would return for the archive at hand; "" if no note is kept.
func (e *extraction) note() (string, error) {
	if !e.HashUpdate || !e.source.Want.IsSet() {
		return "", nil
	}
	sum, err := source.SumFile(e.local, "sha256")
	return sum.Hex + " " + e.source.Want.Hex, err
}

func (e *extraction) record(note string) error {
	if note == "" || note == e.recorded() {
		return nil
	}
	return source.Store(e.recordPath(), strings.NewReader(note), nil)
}
