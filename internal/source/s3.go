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
	"net/http"
	"net/url"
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

func requestS3(ctx context.Context, env *module.Env, object *url.URL, etag string) (reply, error) {
	text := func(name string) string { return value.Text(s3Setting(env, name, nil)) }
	credentials, region := s3Credentials{KeyID: text("keyid"), Secret: module.Secret(text("key"))}, text("location")
	if credentials.KeyID == "" || credentials.KeyID == "use-instance-role-credentials" {
		var roleRegion string
		var err error
		if credentials, roleRegion, err = instanceRole(ctx, env); err != nil {
			return reply{}, fmt.Errorf("s3.keyid and s3.key are not set, and there is no instance role: %w", err)
		}
		region = cmp.Or(region, roleRegion)
	}
	address := &url.URL{Scheme: "https", Host: cmp.Or(text("service_url"), "s3.amazonaws.com"), Path: object.Path}
	if !value.Truth(s3Setting(env, "https_enable", value.True)) {
		address.Scheme = "http"
	}
	if value.Truth(s3Setting(env, "path_style", nil)) {
		address.Path = "/" + object.Host + object.Path
	} else {
		address.Host = object.Host + "." + address.Host
	}
	address.RawPath = strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(address.Path))

	client, err := HTTPClient(env.Config, tlsclient.Options{SkipVerify: !value.Truth(s3Setting(env, "verify_ssl", value.True))})
	if err != nil {
		return reply{}, err
	}
	// A signature holds for one address only.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return get(ctx, client, address, signS3(address, credentials, cmp.Or(region, "us-east-1"), time.Now()), etag, explainS3)
}

// signS3 returns the headers of a GET under AWS Signature Version 4.
func signS3(address *url.URL, credentials s3Credentials, region string, now time.Time) http.Header {
	digest := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	stamp := now.UTC().Format("20060102T150405Z")
	signed := [][2]string{{"x-amz-content-sha256", digest("")}, {"x-amz-date", stamp}}
	if credentials.Token != "" {
		signed = append(signed, [2]string{"x-amz-security-token", string(credentials.Token)})
	}
	header, names, lines := http.Header{}, "host", "host:"+address.Host+"\n"
	for _, field := range signed {
		header.Set(field[0], field[1])
		names += ";" + field[0]
		lines += field[0] + ":" + field[1] + "\n"
	}
	canonical := strings.Join([]string{http.MethodGet, address.EscapedPath(), "", lines, names, digest("")}, "\n")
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
	return header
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
