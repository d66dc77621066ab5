package cp

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

type objectArgs struct {
	Bucket string   `arg:"bucket,required" doc:"The bucket."`
	Path   string   `arg:"path,required" doc:"The object."`
	Binary bool     `arg:"return_bin" doc:"Return bytes, in place of text."`
	_      struct{} `arg:"action,unsupported"`
	File   string   `arg:"local_file" doc:"Save it here, in place of returning it."`

	Settings *value.Dict `arg:"**kwargs" doc:"key, keyid, service_url, verify_ssl, location, path_style or https_enable, in place of the s3.* settings."`
}

func getObject(ctx context.Context, env *module.Env, w *host.Writer, a objectArgs) (value.Value, error) {
	own := *env
	own.Config = &config.Config{Opts: env.Config.Opts.Copy()}
	for name, setting := range a.Settings.Named() {
		if !slices.Contains(strings.Fields("key keyid service_url verify_ssl location path_style https_enable"), name) && value.Truth(setting) {
			return nil, fmt.Errorf("s3.get was given the argument '%s', which Brine does not support", name)
		}
		if !value.IsNone(setting) {
			own.Config.Opts.Set("s3."+name, setting)
		}
	}
	address := url.URL{Scheme: "s3", Host: a.Bucket, Path: "/" + strings.TrimPrefix(a.Path, "/")}
	location, err := source.Parse(address.String(), "")
	if err != nil {
		return nil, err
	}
	cached, err := source.Get(ctx, &own, location, source.Options{})
	if err != nil {
		return nil, err
	}
	if a.File != "" {
		content, err := w.Open(cached)
		if err != nil {
			return nil, err
		}
		defer content.Close()
		return value.Str("Saved to local file: " + a.File), w.WriteFile(a.File, content, host.Attributes{})
	}
	content, err := w.ReadFile(cached)
	if a.Binary {
		return value.Bytes(content), err
	}
	return value.Str(content), err
}
