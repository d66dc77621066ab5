package file

import (
	"cmp"
	"context"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

type hashArgs struct {
	pathArg
	Form string   `arg:"form" default:"sha256" doc:"The algorithm."`
	_    struct{} `arg:"chunk_size,inert"`
}

func getHash(ctx context.Context, env *module.Env, a hashArgs) (string, error) {
	sum, err := source.SumFile(expandHome(ctx, env, a.Path), a.Form)
	return sum.Hex, err
}

func getSum(ctx context.Context, env *module.Env, a hashArgs) (string, error) {
	if !env.Host.IsFile(expandHome(ctx, env, a.Path)) {
		return "File not found", nil
	}
	return getHash(ctx, env, a)
}

type checkHashArgs struct {
	pathArg
	Hash string `arg:"file_hash,required" doc:"The checksum, alone or as type=checksum."`
}

func checkHash(ctx context.Context, env *module.Env, a checkHashArgs) (bool, error) {
	want, err := source.ParseChecksum(strings.Replace(a.Hash, ":", "=", 1))
	if algorithm, digest, typed := strings.Cut(strings.Replace(a.Hash, ":", "=", 1), "="); typed {
		want = source.Checksum{Type: algorithm, Hex: strings.ToLower(digest)}
		err = nil
	}
	if err != nil {
		return false, err
	}
	actual, err := source.SumFile(expandHome(ctx, env, a.Path), want.Type)
	return actual == want, err
}

type saltenvArg struct {
	Saltenv string `arg:"saltenv" default:"base" doc:"The environment of salt:// URLs."`
}

type sourceSumArgs struct {
	FileName string `arg:"file_name" doc:"The managed file, whose name may pick a line of the checksum file."`
	Source   string `arg:"source" doc:"The source, whose name may pick the line."`
	Hash     string `arg:"source_hash" doc:"A checksum, or the address of a file of checksums."`
	HashName string `arg:"source_hash_name" doc:"The name whose line to take."`
	saltenvArg
	VerifySSL bool `arg:"verify_ssl" default:"true" doc:"Verify the certificate of an HTTPS server."`
	source.Signers
}

func getSourceSum(ctx context.Context, env *module.Env, a sourceSumArgs) (source.Checksum, error) {
	location, err := source.Parse(a.Source, a.Saltenv)
	if err != nil {
		return source.Checksum{}, err
	}
	return source.Expected(ctx, env, location, source.Options{
		Hash: a.Hash, HashName: a.HashName, Target: a.FileName, SkipTLS: !a.VerifySSL, Signers: a.Signers,
	})
}

type extractHashArgs struct {
	Path     string `arg:"hash_fn,required" doc:"The path of a file of checksums."`
	Type     string `arg:"hash_type" default:"sha256" doc:"The algorithm to look for; if empty, any."`
	FileName string `arg:"file_name" doc:"The managed file, whose name may pick the line."`
	Source   string `arg:"source" doc:"The source, whose name may pick the line."`
	HashName string `arg:"source_hash_name" doc:"The name whose line to take."`
}

func extractHash(_ context.Context, env *module.Env, a extractHashArgs) (any, error) {
	text, err := env.Host.ReadFile(a.Path)
	sourcePath, _, _ := strings.Cut(a.Source, "?")
	if found := source.FindChecksum(string(text), a.Type, a.HashName, a.FileName, sourcePath); found.IsSet() {
		return found, nil
	}
	return value.None, err
}

type getDiffArgs struct {
	From string `arg:"file1,required" doc:"The old file: a path or a URL."`
	To   string `arg:"file2,required" doc:"The new file: a path or a URL."`
	saltenvArg
	ShowNames   bool   `arg:"show_filenames" default:"true" doc:"Name the files in the header."`
	ShowChanges bool   `arg:"show_changes" default:"true" doc:"If False, only tell that they differ."`
	Template    bool   `arg:"template" doc:"Hide the diff if obfuscate_templates is set."`
	FromHash    string `arg:"source_hash_file1" doc:"The checksum of file1, to spare a download."`
	ToHash      string `arg:"source_hash_file2" doc:"The checksum of file2, to spare a download."`
}

func getDiff(ctx context.Context, env *module.Env, a getDiffArgs) (string, error) {
	get := func(address, hash string) (string, error) {
		location, err := source.Parse(address, a.Saltenv)
		if err != nil {
			return "", err
		}
		if location.Kind == source.Local {
			return source.Get(ctx, env, location, source.Options{})
		}
		return source.Cache(ctx, env, location, source.Options{Hash: hash})
	}
	from, fromErr := get(a.From, a.FromHash)
	to, toErr := get(a.To, a.ToHash)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return "", err
	}
	header := diff.Header{}
	switch equal, err := manage.CopyOf(from).Equal(ctx, env.Host, manage.CopyOf(to)); {
	case equal || err != nil:
		return "", err
	case a.Template && value.Truth(env.Option("obfuscate_templates")):
		return "<Obfuscated Template>", nil
	case !a.ShowChanges:
		return manage.HiddenDiff, nil
	case a.ShowNames:
		header = diff.Header{From: from, To: to}
	}
	return manage.CopyOf(from).Diff(ctx, env.Host, manage.CopyOf(to), header)
}
