package file

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/brine-cm/brine/internal/charset"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/source/rendered"
	"github.com/brine-cm/brine/internal/value"
)

// This file has the functions of which Salt builds file.managed, and which custom states call.

type sourceArgs struct {
	Source value.Value `arg:"source,required" doc:"A URL or a path, or a list of which the first that exists is taken."`
	Hash   word        `arg:"source_hash,required" doc:"The source's checksum, or the address of a file of checksums."`
}

type sourceListArgs struct {
	sourceArgs
	saltenvArg
}

func sourceList(ctx context.Context, env *module.Env, a sourceListArgs) (value.Tuple, error) {
	if value.IsNone(a.Source) {
		return value.Tuple{value.None, value.Str(a.Hash)}, nil
	}
	location, hash, err := source.Choose(ctx, env, a.Source, source.Options{Hash: string(a.Hash)}, a.Saltenv)
	return value.Tuple{value.Str(location.Address()), value.Str(hash)}, err
}

type engineArg struct {
	Template word `arg:"template" doc:"The template engine, such as jinja."`
}

type applyTemplateArgs struct {
	Contents string `arg:"contents,required" doc:"The template."`
	engineArg
	templateArgs
	saltenvArg
}

func applyTemplate(ctx context.Context, env *module.Env, a applyTemplateArgs) (string, error) {
	return rendered.Inline(ctx, env, string(a.Template), "contents", a.Saltenv, a.Contents, a.over(value.NewDict()))
}

// metadataArgs are the run of positional arguments that these functions share.
type metadataArgs struct {
	ownerArgs
	Mode  optionalMode `arg:"mode" doc:"The file's mode."`
	Attrs *string      `arg:"attrs" doc:"Its attributes, in the letters of chattr."`
}

type contextArgs struct {
	SEUser  string `arg:"seuser" doc:"The SELinux user."`
	SERole  string `arg:"serole" doc:"The SELinux role."`
	SEType  string `arg:"setype" doc:"The SELinux type."`
	SERange string `arg:"serange" doc:"The SELinux range."`
}

func (a metadataArgs) file(name string, label contextArgs) manage.File {
	return manage.File{Path: name, Permissions: a.with(a.Mode.mode), Labels: manage.Labels{
		Attrs: a.Attrs, SELinux: manage.Context{User: label.SEUser, Role: label.SERole, Type: label.SEType, Range: label.SERange},
	}}
}

type hashedSourceArgs struct {
	sourceArgs
	HashName string `arg:"source_hash_name" doc:"The name whose line of the checksum file to take."`
}

type downloadArgs struct {
	SkipVerify bool        `arg:"skip_verify" doc:"Take a download without a checksum."`
	VerifySSL  bool        `arg:"verify_ssl" default:"true" doc:"Verify the certificate of an HTTPS source."`
	UseETag    bool        `arg:"use_etag" doc:"In place of a checksum, ask the server whether the source has changed."`
	Extra      *value.Dict `arg:"**kwargs" doc:"Further variables for the template."`
	source.Signers
}

// resolve finds a file's content as file.managed would.
func (a downloadArgs) resolve(ctx context.Context, m *managedFile, from hashedSourceArgs, metadata metadataArgs) error {
	m.Source, m.verifyArgs = from.Source, verifyArgs{from.Hash, from.HashName, a.SkipVerify}
	m.ownerArgs, m.Mode, m.Attrs = metadata.ownerArgs, metadata.Mode, metadata.Attrs
	m.Replace = true
	m.VerifySSL = a.VerifySSL
	m.UseETag = a.UseETag
	m.Signers = a.Signers
	m.Extra = a.Extra
	return m.findContent(ctx)
}

type getManagedArgs struct {
	fileArg
	engineArg
	hashedSourceArgs
	metadataArgs
	saltenvArg
	templateArgs
	downloadArgs
}

// getManaged returns a local file with the content, its checksum, and the text of an error.
func getManaged(ctx context.Context, env *module.Env, a getManagedArgs) (value.Tuple, error) {
	m := &managedFile{env: env, path: a.Name, saltenv: a.Saltenv, managedArgs: managedArgs{Template: a.Template, templateArgs: a.templateArgs}}
	err := a.resolve(ctx, m, a.hashedSourceArgs, a.metadataArgs)
	if err == nil && m.source == nil {
		return value.Tuple{value.Str(""), value.NewDict(), value.Str("")}, nil
	}
	var local string
	if err == nil && a.Template == "" {
		local, err = m.source.Fetch(ctx)
	} else if err == nil {
		local = env.Config.CachePath("rendered", path.Clean("/"+a.Name))
		err = source.Store(local, strings.NewReader(m.rendered.Text), nil)
	}
	if err != nil {
		return value.Tuple{value.Str(""), value.NewDict(), value.Str(err.Error())}, nil //nolint:nilerr // Callers read the third item.
	}
	sum, err := source.SumFile(local, cmp.Or(m.source.Want.Type, hashType(env)))
	return value.Tuple{value.Str(local), value.Of(sum), value.Str("")}, err
}

type contentsArg struct {
	Contents *string `arg:"contents" doc:"The exact text, in place of a source."`
}

func (a contentsArg) or(other *manage.Content) *manage.Content {
	if a.Contents == nil {
		return other
	}
	return manage.Text(*a.Contents)
}

type checkManagedArgs struct {
	fileArg
	hashedSourceArgs
	metadataArgs
	engineArg
	templateArgs
	saltenvArg
	contentsArg
	downloadArgs
	contextArgs
	KeepMode bool     `arg:"keep_mode" doc:"Take the mode of the source."`
	_        struct{} `arg:"follow_symlinks,inert"`
}

func (a checkManagedArgs) changes(ctx context.Context, env *module.Env) (*value.Dict, error) {
	m := &managedFile{env: env, path: a.Name, saltenv: a.Saltenv, managedArgs: managedArgs{Template: a.Template, templateArgs: a.templateArgs}}
	a.Mode.keep = a.Mode.keep || a.KeepMode
	if err := a.resolve(ctx, m, a.hashedSourceArgs, a.metadataArgs); err != nil {
		return nil, err
	}
	file := a.file(a.Name, a.contextArgs)
	file.Content, file.Mode = a.or(m.content), m.Mode.mode
	plan, err := file.Plan(ctx, env)
	return plan.Changes, err
}

// verdict is the pair in which these functions give a result and its reason.
func verdict(result module.Result, comment string) value.Tuple {
	return value.Tuple{result.Value(), value.Str(comment)}
}

func checkManagedChanges(ctx context.Context, env *module.Env, a checkManagedArgs) (any, error) {
	changes, err := a.changes(ctx, env)
	if err != nil {
		return verdict(module.Failed, err.Error()), nil
	}
	return changes, nil
}

func checkManaged(ctx context.Context, env *module.Env, a checkManagedArgs) (value.Tuple, error) {
	changes, err := a.changes(ctx, env)
	switch {
	case err != nil:
		return verdict(module.Failed, err.Error()), nil
	case changes.Len() == 0:
		return verdict(module.Succeeded, "The file "+a.Name+" is in the correct state"), nil
	}
	lines := []string{"The following values are set to be changed:"}
	for key, change := range changes.Named() {
		lines = append(lines, key+": "+value.String(change))
	}
	return verdict(module.Pending, strings.Join(lines, "\n")+"\n"), nil
}

type fetchedArgs struct {
	Source string      `arg:"source" doc:"The source, which is fetched if sfn is empty."`
	Sum    *value.Dict `arg:"source_sum" doc:"Its checksum, as hash_type and hsum."`
}

type localArg struct {
	Local string `arg:"sfn" doc:"A local file that has the content, as file.get_managed gives."`
}

func (a fetchedArgs) content(env *module.Env, local, saltenv string) *manage.Content {
	switch {
	case local != "":
		return manage.CopyOf(local)
	case a.Source == "":
		return nil
	}
	return manage.Copy(func(ctx context.Context) (string, error) {
		location, err := source.Parse(a.Source, saltenv)
		if err != nil {
			return "", err
		}
		return source.Get(ctx, env, location, source.Options{Hash: a.Sum.Text("hsum")})
	})
}

type checkFileMetaArgs struct {
	module.Lenient
	fileArg
	localArg
	fetchedArgs
	metadataArgs
	saltenvArg
	contentsArg
	contextArgs
}

func checkFileMeta(ctx context.Context, env *module.Env, a checkFileMetaArgs) (*value.Dict, error) {
	file := a.file(a.Name, a.contextArgs)
	file.Content = a.or(a.content(env, a.Local, a.Saltenv))
	plan, err := file.Plan(ctx, env)
	return plan.Changes, err
}

type returnArg struct {
	Return *value.Dict `arg:"ret" doc:"A state's return so far, to add to."`
}

// extended returns a state's return with an outcome added to it.
func (a returnArg) extended(name string, outcome module.Outcome) *value.Dict {
	changes := a.Return.Dict("changes").Copy()
	changes.Update(outcome.Changes)
	outcome.Changes, outcome.Comment = changes, cmp.Or(outcome.Comment, a.Return.Text("comment"))
	if a.Return.Get("result") == value.False {
		outcome.Result = module.Failed
	}
	return stateReturn(cmp.Or(a.Return.Text("name"), name), outcome)
}

type manageFileArgs struct {
	module.Lenient
	fileArg
	localArg
	returnArg
	fetchedArgs
	metadataArgs
	saltenvArg
	Backup      word     `arg:"backup" doc:"With minion, keep a copy of the old version in the cache."`
	MakeDirs    bool     `arg:"makedirs" doc:"Create missing parent folders."`
	_           struct{} `arg:"template,inert"`
	ShowChanges bool     `arg:"show_changes" default:"true" doc:"Report a diff."`
	contentsArg
	DirMode        optionalMode `arg:"dir_mode" doc:"The mode of the folders that makedirs creates."`
	FollowSymlinks bool         `arg:"follow_symlinks" default:"true" doc:"Write to what a link leads to, rather than replace the link."`
	_              struct{}     `arg:"skip_verify,inert"`
	KeepMode       bool         `arg:"keep_mode" doc:"Give it the mode of a served or local source."`
	encodingArgs
	contextArgs
	_ struct{} `arg:"signature,unsupported"`
	_ struct{} `arg:"source_hash_sig,unsupported"`
}

func manageFile(ctx context.Context, env *module.Env, w *host.Writer, a manageFileArgs) (*value.Dict, error) {
	if a.Contents != nil {
		encoded, err := charset.Encode(*a.Contents, a.Encoding, a.Errors)
		a.Contents = &encoded
		if err != nil {
			return nil, err
		}
	}
	file := a.file(expandHome(ctx, env, a.Name), a.contextArgs)
	file.Content = a.or(a.content(env, a.Local, a.Saltenv))
	file.Backup = string(a.Backup)
	file.HideDiff = !a.ShowChanges
	file.MakeDirs = a.MakeDirs
	file.DirMode = a.DirMode.mode
	file.ReplaceLink = !a.FollowSymlinks
	if a.KeepMode && a.Source != "" {
		found, err := source.Find(ctx, env, value.Str(a.Source), a.Saltenv, source.Options{SkipVerify: true})
		if err != nil {
			return nil, err
		}
		file.Mode = cmp.Or(found.Mode, file.Mode)
	}
	plan, err := file.Plan(ctx, env)
	return a.extended(a.Name, plan.Apply(ctx, w)), err
}

type checkPermsArgs struct {
	fileArg
	returnArg
	metadataArgs
	FollowSymlinks bool `arg:"follow_symlinks" doc:"Change what a link leads to, rather than the link."`
	contextArgs
}

// checkPerms corrects a path's owner and mode. It returns a state's return, and the values that it found.
func checkPerms(ctx context.Context, env *module.Env, w *host.Writer, a checkPermsArgs) (value.Tuple, error) {
	file := a.file(expandHome(ctx, env, a.Name), a.contextArgs)
	info, err := describe(env.Host, file.Path, a.FollowSymlinks)
	if err != nil {
		return nil, err
	}
	before := ownerArgs{}.orThoseOf(ctx, env, info)
	found := value.DictOf("luser", before.User, "lgroup", before.Group, "lmode", host.ModeOf(info).String())
	access := file.Resolve(ctx, env.Host)
	outcome := module.Outcome{Changes: access.Drift(info).Copy()}
	for key, wanted := range outcome.Changes.Named() {
		found.Set("c"+key, wanted)
	}
	// Custom states call this in a dry run too, and rely on it to change nothing then.
	switch {
	case !env.Config.Bool("test"):
		if err = access.Fix(w, file.Path, info); err == nil {
			err = file.Labels.Apply(ctx, env, w, file.Path, outcome.Changes)
		}
	case outcome.Changes.Len() > 0:
		outcome.Result = module.Pending
	}
	return value.Tuple{a.extended(a.Name, outcome), found}, err
}
