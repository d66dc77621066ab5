package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/charset"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/source/rendered"
	"github.com/brine-cm/brine/internal/value"
)

// verifyArgs say what proves a download right.
type verifyArgs struct {
	Hash       word   `arg:"source_hash" doc:"The source's checksum, or the address of a file of checksums."`
	HashName   string `arg:"source_hash_name" doc:"The name whose line of the checksum file to take."`
	SkipVerify bool   `arg:"skip_verify" doc:"Take a download without a checksum."`
}

func (a verifyArgs) options(target string) source.Options {
	return source.Options{Hash: string(a.Hash), HashName: a.HashName, SkipVerify: a.SkipVerify, Target: target}
}

// encodingArgs say how text becomes bytes.
type encodingArgs struct {
	Encoding string `arg:"encoding" doc:"The encoding to write the text in, in place of UTF-8."`
	Errors   string `arg:"encoding_errors" default:"strict" doc:"What to do with a character that the encoding lacks."`
}

// writeArgs are common to the states that write whole files.
type writeArgs struct {
	Backup         word           `arg:"backup" doc:"With minion, keep a copy of each old version in the cache."`
	ShowChanges    bool           `arg:"show_changes" default:"true" doc:"Report a diff."`
	Create         bool           `arg:"create" default:"true" doc:"Create the file if it is missing."`
	FollowSymlinks bool           `arg:"follow_symlinks" default:"true" doc:"Write to what a link leads to, rather than replace the link."`
	SELinux        manage.Context `arg:"selinux" doc:"The SELinux context, as seuser, serole, setype and serange."`
	manage.Check
}

func (a writeArgs) file(path string) manage.File {
	return manage.File{
		Path: path, Backup: string(a.Backup), HideDiff: !a.ShowChanges, ReplaceLink: !a.FollowSymlinks,
		Check: a.Check, Labels: manage.Labels{SELinux: a.SELinux},
	}
}

// declines reports whether the file is missing and is to stay so.
func (a writeArgs) declines(env *module.Env, path string) (module.Plan, bool) {
	if a.Create || env.Host.IsFile(path) {
		return module.Plan{}, false
	}
	return module.Unchanged("File %s is not present and is not set for creation", path), true
}

type managedArgs struct {
	Name   string      `arg:"name,required" doc:"The file's absolute path."`
	Source value.Value `arg:"source" doc:"Where its content comes from: a URL or a path, or a list of which the first that exists is taken."`
	verifyArgs
	KeepSource bool `arg:"keep_source" default:"true" doc:"Keep a download in the cache."`
	ownerArgs
	Mode     optionalMode `arg:"mode" doc:"Its mode, or keep for that of the source."`
	Attrs    *string      `arg:"attrs" doc:"Its attributes, in the letters of chattr."`
	Template word         `arg:"template" doc:"The engine that renders the content, such as jinja."`
	MakeDirs bool         `arg:"makedirs" doc:"Create missing parent folders."`
	DirMode  optionalMode `arg:"dir_mode" doc:"The mode of the folders that makedirs creates."`
	Replace  bool         `arg:"replace" default:"true" doc:"Correct the content of a file that exists."`
	templateArgs
	contentsArgs
	encodingArgs
	writeArgs
	VerifySSL bool        `arg:"verify_ssl" default:"true" doc:"Verify the certificate of an HTTPS source."`
	UseETag   bool        `arg:"use_etag" doc:"In place of a checksum, ask the server whether the source has changed."`
	Signature value.Value `arg:"signature" doc:"The address of the source's detached signature, or True for an attached one."`
	source.Signers
	WindowsArgs
	tool.BeaconArgs
	Extra *value.Dict `arg:"**kwargs" doc:"Further variables for the template."`
}

func planManaged(ctx context.Context, env *module.Env, a managedArgs) (module.Plan, error) {
	path, err := absolute(ctx, env, a.Name)
	if err = cmp.Or(err, a.validate()); err != nil {
		return module.Plan{}, err
	}
	if plan, declined := a.declines(env, path); declined {
		return plan, nil
	}
	m := &managedFile{managedArgs: a, env: env, path: path, saltenv: env.Saltenv()}
	if err := m.findContent(ctx); err != nil {
		if source.IsMissing(err) {
			return manage.Await(env, strings.TrimPrefix(value.Text(a.Source), "file://"), err)
		}
		return module.Plan{}, err
	}
	file := a.file(path)
	file.Content, file.Permissions = m.content, a.with(m.Mode.mode)
	file.MakeDirs, file.DirMode, file.Labels.Attrs = a.MakeDirs, a.DirMode.mode, a.Attrs
	if m.content == nil && a.countContents() > 0 && a.Replace && env.Host.IsFile(path) {
		file.Content = manage.CopyOf(path) // For contents that are None, Salt calls what is there correct.
	}
	plan, err := file.Plan(ctx, env)
	plan.Warnings = unusedArguments[managedArgs]("file.managed", a.Extra, a.Template != "" && a.countContents() == 0, m.rendered.Template)
	m.probeDownload(&plan)
	m.discardDownload(&plan)
	return plan, err
}

func (a *managedArgs) validate() error {
	switch given := a.countContents(); {
	case strings.HasSuffix(a.Name, "/"):
		return fmt.Errorf("Specified target %s names a directory", a.Name)
	case given > 0 && value.Truth(a.Source):
		return errors.New("'source' cannot be used in combination with 'contents', 'contents_pillar', or 'contents_grains'")
	case given > 0 && a.Mode.keep:
		return errors.New("'mode: keep' needs a source, and cannot be used with 'contents', 'contents_pillar', or 'contents_grains'")
	case given > 1:
		return errors.New("Only one of 'contents', 'contents_pillar', and 'contents_grains' is permitted")
	}
	return nil
}

// managedFile works out what one file.managed should hold.
type managedFile struct {
	managedArgs
	env     *module.Env
	path    string
	saltenv string

	content  *manage.Content // Nil if the file's own stays.
	source   *source.Source
	rendered rendered.File
}

func (m *managedFile) findContent(ctx context.Context) error {
	switch {
	case !m.Replace && m.env.Host.Exists(m.path):
		return nil
	case m.countContents() > 0:
		return m.fromContents(ctx)
	case value.TypeName(value.OrNone(m.Source)) == "list" && !value.Truth(m.Source): // as a template's loop may leave it
		return errors.New("Unable to manage file: none of the specified sources were found, since the list is empty")
	case !value.Truth(m.Source):
		return nil
	}
	options := m.options(m.path)
	options.SkipTLS = !m.VerifySSL
	options.UseETag = m.UseETag
	options.Signature = m.Signature
	options.Signers = m.Signers
	var err error
	if m.source, err = source.Find(ctx, m.env, m.Source, m.saltenv, options); err != nil {
		return err
	}
	return m.fromSource(ctx)
}

func (m *managedFile) fromSource(ctx context.Context) error {
	if m.Mode.keep {
		m.Mode.mode = m.source.Mode
	}
	if m.Template == "" && m.source.Kind == source.Remote {
		// A file with the right checksum saves the download.
		if !m.source.Want.IsSet() || !m.env.Host.IsFile(m.path) || !m.source.Want.Matches(m.path) {
			m.content = manage.Copy(m.source.Fetch)
		}
		return nil
	}
	local, err := m.source.Fetch(ctx)
	if err != nil || m.Template == "" {
		m.content = manage.CopyOf(local)
		return err
	}
	m.rendered, err = rendered.Source(ctx, m.env, string(m.Template), m.source.Location, local, m.sourceVariables())
	if err == nil && m.Encoding != "" {
		m.rendered.Text, err = charset.Encode(m.rendered.Text, m.Encoding, m.Errors)
	}
	m.content = manage.Rendered(m.rendered.Text)
	return err
}

func (m *managedFile) fromContents(ctx context.Context) error {
	contents, err := m.findContents(m.env)
	if err != nil || value.IsNone(contents) { // A pillar key that is left empty must not wipe the file.
		return err
	}
	text, isBinary := m.textOf(contents)
	switch {
	case isBinary && m.Template != "":
		return errors.New("the contents are binary data, which cannot be a template")
	case m.Template != "":
		if text, err = rendered.Inline(ctx, m.env, string(m.Template), "the contents of "+m.path, m.saltenv, text, m.withOwnVariables(value.NewDict())); err != nil {
			return err
		}
	}
	if !isBinary {
		text, err = charset.Encode(text, m.Encoding, m.Errors)
	}
	m.content = manage.Text(text)
	return err
}

// sourceVariables are those of a template from a source, which also sees the arguments of its state.
func (m *managedFile) sourceVariables() *value.Dict {
	const ownCount = 6
	variables := value.NewDictSize(ownCount + m.Extra.Len() + m.Context.Len() + m.Defaults.Len())
	variables.Set("name", value.Str(m.path))
	variables.Set("source", value.Str(m.source.Address()))
	variables.Set("user", m.User.Value())
	variables.Set("group", m.Group.Value())
	variables.Set("mode", value.None)
	variables.Set("attrs", value.Of(m.Attrs))
	if m.Mode.mode != nil {
		variables.Set("mode", value.Str(m.Mode.mode.String()))
	}
	variables.Update(m.Extra)
	return m.withOwnVariables(variables)
}

// withOwnVariables adds what the accumulators have gathered, then defaults, then context.
func (m *managedFile) withOwnVariables(variables *value.Dict) *value.Dict {
	if gathered := accumulated(m.env, m.path); gathered != nil {
		variables.Set("accumulator", gathered)
	}
	return m.over(variables)
}

// probeDownload makes the dry run of a new file, which downloads nothing, fail for a source that is not there.
func (m *managedFile) probeDownload(plan *module.Plan) {
	if m.source != nil && m.source.Kind == source.Remote && !m.env.Host.IsFile(m.path) {
		plan.Preview = func(ctx context.Context, out *module.Outcome) error {
			err := m.source.Probe(ctx)
			if err != nil {
				out.Changes = value.NewDict()
			}
			return err
		}
	}
}

// discardDownload honours keep_source: False. The cache is not the machine, so a planner may tidy it.
func (m *managedFile) discardDownload(plan *module.Plan) {
	switch {
	case m.KeepSource || m.source == nil:
	case len(plan.Steps) == 0:
		_ = m.source.Discard()
	default:
		plan.Do(func(context.Context, *host.Writer, *module.Outcome) error { return m.source.Discard() })
	}
}
