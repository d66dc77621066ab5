package x509

import (
	"cmp"
	"context"
	"encoding/pem"
	"errors"
	"regexp"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

type entryArgs struct {
	Text  material `arg:"text,required" doc:"A path, or PEM text."`
	Label string   `arg:"pem_type" doc:"A regular expression for the block's label, such as CERTIFICATE."`
}

func pemEntry(_ context.Context, env *module.Env, a entryArgs) (string, error) {
	label, err := regexp.Compile("^(?:" + cmp.Or(a.Label, ".+") + ")$")
	if err != nil {
		return "", err
	}
	blocks, err := a.Text.blocks(env.Host)
	for _, block := range blocks {
		if label.MatchString(block.Type) {
			return string(pem.EncodeToMemory(block)), nil
		}
	}
	return "", a.Text.unreadable(cmp.Or(a.Label, "PEM entry"), cmp.Or(err, errors.New("it holds none")))
}

type globArgs struct {
	Pattern string `arg:"glob_path,required" doc:"A shell pattern."`
}

// readEach maps the matching files that read accepts to what it gives.
func readEach[T any](h *host.Reader, pattern string, read func(material) (T, error)) map[string]T {
	all := map[string]T{}
	for _, path := range h.ShellGlob(pattern) {
		if result, err := read(material(path)); err == nil {
			all[path] = result
		}
	}
	return all
}

func pemEntries(ctx context.Context, env *module.Env, a globArgs) (map[string]string, error) {
	return readEach(env.Host, a.Pattern, func(m material) (string, error) { return pemEntry(ctx, env, entryArgs{Text: m}) }), nil
}

type writeArgs struct {
	Text      material `arg:"text,required" doc:"A path, or PEM text."`
	Path      string   `arg:"path,required" doc:"The file to write."`
	Overwrite bool     `arg:"overwrite" default:"true" doc:"If False, a certificate's file keeps its private key and DH parameters."`
	Label     string   `arg:"pem_type" doc:"The label of the block to write."`
}

func writePEM(ctx context.Context, env *module.Env, w *host.Writer, a writeArgs) (string, error) {
	text, err := pemEntry(ctx, env, entryArgs{a.Text, a.Label})
	if err != nil {
		return "", err
	}
	if !a.Overwrite && a.Label == certificateLabel {
		text = keepingKey(ctx, env, a.Path, text)
	}
	return "PEM written to " + a.Path, writePrivately(w, a.Path, text)
}

// keepingKey surrounds certificates with the private key and the DH parameters that a file has, if any.
func keepingKey(ctx context.Context, env *module.Env, path, certificates string) string {
	key, _ := pemEntry(ctx, env, entryArgs{material(path), ".*" + keyLabel})
	parameters, _ := pemEntry(ctx, env, entryArgs{material(path), "DH PARAMETERS"})
	return key + certificates + parameters
}
