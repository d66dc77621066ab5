package source

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/tlsclient"
	"github.com/brine-cm/brine/internal/value"
)

// maxNotice bounds what is read of an error page or of the metadata service.
const maxNotice = 64 << 10

// s3Credentials has the fields of the metadata service's JSON.
type s3Credentials struct {
	KeyID  string        `json:"AccessKeyId"`
	Secret module.Secret `json:"SecretAccessKey"`
	Token  module.Secret `json:"Token"`
}

// s3Setting finds "s3.name" in the configuration, or "s3:name" in the pillar.
func s3Setting(env *module.Env, name string, byDefault value.Value) value.Value {
	for _, setting := range []value.Value{env.Config.Get("s3." + name), env.Pillar.Dict("s3").Get(name), env.Pillar.Get("s3." + name)} {
		if !value.IsNone(setting) {
			return setting
		}
	}
	return byDefault
}

// S3Request is a call of S3's API.
type S3Request struct {
	Method, Bucket, Key string
	Query               url.Values
	Header              http.Header // further X-Amz headers; may be nil
	Body                *os.File    // may be nil
}

// Send makes the call under the s3.* settings. A refusal is an error with S3's own code.
// The caller must close the response's body.
func (r S3Request) Send(ctx context.Context, env *module.Env) (*http.Response, error) {
	client, request, err := r.prepare(ctx, env)
	if err != nil {
		return nil, err
	}
	response, err := Send(client, request)
	if err == nil && response.StatusCode/100 != 2 {
		defer response.Body.Close()
		return nil, fmt.Errorf("HTTP %s%s", response.Status, explainS3(response))
	}
	return response, err
}

func requestS3(ctx context.Context, env *module.Env, object *url.URL, etag string) (reply, error) {
	client, request, err := S3Request{Method: http.MethodGet, Bucket: object.Host, Key: object.Path}.prepare(ctx, env)
	if err != nil {
		return reply{}, err
	}
	return get(ctx, client, request.URL, request.Header, etag, explainS3)
}

func (r S3Request) prepare(ctx context.Context, env *module.Env) (*http.Client, *http.Request, error) {
	credentials, region, err := s3Account(ctx, env)
	if err != nil {
		return nil, nil, err
	}
	request := &http.Request{Method: r.Method, URL: r.address(env), Header: http.Header{}}
	maps.Copy(request.Header, r.Header)
	payload := sha256.New()
	if r.Body != nil {
		if request.ContentLength, err = io.Copy(payload, r.Body); err != nil {
			return nil, nil, err
		}
	}
	if request.ContentLength > 0 {
		request.Body = io.NopCloser(io.NewSectionReader(r.Body, 0, request.ContentLength))
	}
	signS3(request, hex.EncodeToString(payload.Sum(nil)), credentials, region, time.Now())
	client, err := HTTPClient(env.Config, tlsclient.Options{SkipVerify: !value.Truth(s3Setting(env, "verify_ssl", value.True))})
	if err != nil {
		return nil, nil, err
	}
	// A signature holds for one address only.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client, request.WithContext(ctx), nil
}

func s3Account(ctx context.Context, env *module.Env) (credentials s3Credentials, region string, err error) {
	text := func(name string) string { return value.Text(s3Setting(env, name, nil)) }
	credentials = s3Credentials{KeyID: text("keyid"), Secret: module.Secret(text("key"))}
	if credentials.KeyID == "" || credentials.KeyID == "use-instance-role-credentials" {
		if credentials, region, err = instanceRole(ctx, env); err != nil {
			return credentials, "", fmt.Errorf("s3.keyid and s3.key are not set, and there is no instance role: %w", err)
		}
	}
	return credentials, cmp.Or(text("location"), region, "us-east-1"), nil
}

func (r S3Request) address(env *module.Env) *url.URL {
	address := &url.URL{
		Scheme: "https",
		Host:   cmp.Or(value.Text(s3Setting(env, "service_url", nil)), "s3.amazonaws.com"),
		Path:   "/" + strings.TrimPrefix(r.Key, "/"),
	}
	if !value.Truth(s3Setting(env, "https_enable", value.True)) {
		address.Scheme = "http"
	}
	switch {
	case r.Bucket == "":
	case value.Truth(s3Setting(env, "path_style", nil)):
		address.Path = "/" + r.Bucket + address.Path
	default:
		address.Host = r.Bucket + "." + address.Host
	}
	address.RawPath = strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(address.Path))
	address.RawQuery = strings.ReplaceAll(r.Query.Encode(), "+", "%20")
	return address
}

// signS3 adds the headers of AWS Signature Version 4. payload is the SHA-256 of the body.
func signS3(request *http.Request, payload string, credentials s3Credentials, region string, now time.Time) {
	digest := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	stamp := now.UTC().Format("20060102T150405Z")
	header := request.Header
	header.Set("X-Amz-Content-Sha256", payload)
	header.Set("X-Amz-Date", stamp)
	if credentials.Token != "" {
		header.Set("X-Amz-Security-Token", string(credentials.Token))
	}
	names, lines := "host", "host:"+request.URL.Host+"\n"
	for _, name := range slices.Sorted(maps.Keys(header)) { // All begin with X-Amz, and so follow the host.
		names += ";" + strings.ToLower(name)
		lines += strings.ToLower(name) + ":" + header.Get(name) + "\n"
	}
	canonical := strings.Join([]string{request.Method, request.URL.EscapedPath(), request.URL.RawQuery, lines, names, payload}, "\n")
	scope := stamp[:8] + "/" + region + "/s3/aws4_request"

	// Each part of the scope narrows the key, and the last step signs with it.
	key := []byte("AWS4" + credentials.Secret)
	for _, message := range append(strings.Split(scope, "/"), "AWS4-HMAC-SHA256\n"+stamp+"\n"+scope+"\n"+digest(canonical)) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(message))
		key = mac.Sum(nil)
	}
	header.Set("Authorization", fmt.Sprintf("AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s",
		credentials.KeyID, scope, names, hex.EncodeToString(key)))
}

func explainS3(response *http.Response) string {
	var failure struct {
		Code    string `xml:"Code"`
		Message string `xml:"Message"`
	}
	if xml.NewDecoder(io.LimitReader(response.Body, maxNotice)).Decode(&failure) != nil || failure.Code == "" {
		return ""
	}
	return ": " + failure.Code + ": " + failure.Message
}

// instanceRole asks EC2's metadata service for credentials and the region. It
// obeys the variables with which AWS's own tools move that service or switch it off.
func instanceRole(ctx context.Context, env *module.Env) (credentials s3Credentials, region string, err error) {
	if strings.EqualFold(env.Host.Getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		return credentials, "", errors.New("AWS_EC2_METADATA_DISABLED is set")
	}
	service := metadataService{base: cmp.Or(env.Host.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"), "http://169.254.169.254")}
	const roles = "meta-data/iam/security-credentials/"
	var role, document string
	if service.token, err = service.ask(ctx, http.MethodPut, "api/token"); err == nil {
		role, err = service.ask(ctx, http.MethodGet, roles)
	}
	if err == nil {
		document, err = service.ask(ctx, http.MethodGet, roles+role)
	}
	if err != nil {
		return credentials, "", err
	}
	region, _ = service.ask(ctx, http.MethodGet, "meta-data/placement/region")
	err = json.Unmarshal([]byte(document), &credentials)
	return credentials, region, err
}

type metadataService struct{ base, token string }

func (s metadataService) ask(ctx context.Context, method, path string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(s.base, "/")+"/latest/"+path, http.NoBody)
	if err != nil {
		return "", err
	}
	if s.token == "" {
		request.Header.Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "60")
	} else {
		request.Header.Set("X-Aws-Ec2-Metadata-Token", s.token)
	}
	response, err := Send(&http.Client{Timeout: 3 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}, request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("the metadata service answered HTTP %s", response.Status)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, maxNotice))
	return strings.TrimSpace(string(text)), err
}
