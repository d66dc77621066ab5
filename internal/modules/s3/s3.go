// Package s3 holds the s3.* functions, for the buckets and objects of Amazon S3 and its likes.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/xmldata"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the s3 module.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Action("s3.get", "Return an object or save it; without a path, list a bucket, or the buckets.", get),
		module.Action("s3.put", "Upload a file; without a path, create a bucket.", put),
		module.Query("s3.head", "Return the headers of an object or a bucket.", head).Ordered("bucket path key keyid service_url verify_ssl"),
		module.Action("s3.delete", "Delete an object; without a path, an empty bucket.", remove).Ordered("bucket path action key keyid service_url verify_ssl"),
	}}
}

// maxAnswer bounds what is returned rather than saved.
const maxAnswer = 256 << 20

type args struct {
	Bucket string `arg:"bucket" doc:"The bucket."`
	Path   string `arg:"path" doc:"The object."`
	Binary bool   `arg:"return_bin" doc:"s3.get: return the answer as bytes."`
	Action string `arg:"action" doc:"A subresource, such as acl or versioning."`
	File   string `arg:"local_file" doc:"The file to upload, or to save the object in."`

	Key       module.Secret `arg:"key" doc:"The secret key. Like those that follow, it overrides the s3.* setting of its name."`
	KeyID     string        `arg:"keyid" doc:"The key's id."`
	Service   string        `arg:"service_url" doc:"The server's host and port."`
	Verify    *bool         `arg:"verify_ssl" doc:"Check the server's certificate."`
	KMSKey    string        `arg:"kms_keyid" doc:"s3.put: the KMS key with which the server encrypts the object."`
	Location  string        `arg:"location" doc:"The region."`
	_         struct{}      `arg:"role_arn,unsupported"`
	PathStyle *bool         `arg:"path_style" doc:"Put the bucket into the path, and not into the host's name."`
	Secure    *bool         `arg:"https_enable" doc:"Use HTTPS."`
}

// call makes a request, and hands the answer to use.
func (a args) call(ctx context.Context, env *module.Env, request source.S3Request, use func(*http.Response) error) error {
	given := value.DictOf("s3.key", string(a.Key), "s3.keyid", a.KeyID, "s3.service_url", a.Service, "s3.location", a.Location,
		"s3.verify_ssl", a.Verify, "s3.path_style", a.PathStyle, "s3.https_enable", a.Secure)
	for name, setting := range given.Copy().Named() {
		if value.Text(setting) == "" {
			given.Delete(name)
		}
	}
	own := *env
	own.Config = env.Config.With(given)
	request.Bucket, request.Key = a.Bucket, a.Path
	if a.Action != "" {
		request.Query = url.Values{a.Action: {""}}
	}
	response, err := request.Send(ctx, &own)
	if err != nil {
		return fmt.Errorf("%s of s3://%s failed: %w", request.Method, path.Join(a.Bucket, a.Path), err)
	}
	defer response.Body.Close()
	return use(response)
}

func ignore(*http.Response) error { return nil }

func get(ctx context.Context, env *module.Env, w *host.Writer, a args) (answer value.Value, err error) {
	err = a.call(ctx, env, source.S3Request{Method: http.MethodGet}, func(response *http.Response) error {
		if a.File != "" {
			answer = value.Str("Saved to local file: " + a.File)
			return w.WriteFile(a.File, response.Body, host.Attributes{})
		}
		content, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswer))
		switch {
		case err != nil:
			return fmt.Errorf("read the answer, which without local_file may be %d MiB: %w", maxAnswer>>20, err)
		case a.Binary:
			answer = value.Bytes(content)
		case a.Path != "" && a.Action == "":
			answer = value.Str(content)
		default:
			if answer, err = xmldata.Items(content); err != nil {
				return fmt.Errorf("read S3's answer: %w", err)
			}
		}
		return nil
	})
	return answer, err
}

func put(ctx context.Context, env *module.Env, _ *host.Writer, a args) (_ value.Value, err error) {
	request := source.S3Request{Method: http.MethodPut}
	if (a.Path == "") != (a.File == "") && a.Action == "" {
		return nil, errors.New("s3.put needs both path and local_file to upload, or neither to create a bucket")
	}
	if a.File != "" {
		if request.Body, err = env.Host.Open(a.File); err != nil {
			return nil, err
		}
		defer request.Body.Close()
	}
	if key := cmp.Or(a.KMSKey, value.Text(env.Option("s3.kms_keyid"))); key != "" && a.File != "" {
		request.Header = http.Header{"X-Amz-Server-Side-Encryption": {"aws:kms"}, "X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id": {key}}
	}
	return value.None, a.call(ctx, env, request, ignore)
}

func head(ctx context.Context, env *module.Env, a args) (*value.Dict, error) {
	headers := map[string]string{}
	err := a.call(ctx, env, source.S3Request{Method: http.MethodHead}, func(response *http.Response) error {
		for name := range response.Header {
			headers[strings.Replace(name, "Etag", "ETag", 1)] = response.Header.Get(name)
		}
		return nil
	})
	return value.DictOf("headers", headers), err
}

func remove(ctx context.Context, env *module.Env, _ *host.Writer, a args) (value.Value, error) {
	return value.None, a.call(ctx, env, source.S3Request{Method: http.MethodDelete}, ignore)
}
