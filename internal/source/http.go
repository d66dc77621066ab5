package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/tlsclient"
	"github.com/brine-cm/brine/internal/value"
)

// UserAgent is what Brine calls itself to web servers.
const UserAgent = "Brine"

// HTTPClient returns a client that obeys the configuration's proxy, timeouts and
// certificates, except as security says. It hands over bodies as they were sent.
func HTTPClient(cfg *config.Config, security tlsclient.Options) (*http.Client, error) {
	security.CABundle = cmp.Or(security.CABundle, cfg.Text("ca_bundle"))
	if files := cfg.Strings("cert"); security.Cert == "" && len(files) > 0 {
		security.Cert, security.Key = files[0], files[len(files)-1]
	}
	tlsConfig, err := tlsclient.Config(security)
	if err != nil {
		return nil, err
	}
	return &http.Client{
		Timeout: seconds(cfg, "http_request_timeout", time.Hour),
		Transport: &http.Transport{
			Proxy:               proxy(cfg),
			DialContext:         (&net.Dialer{Timeout: connectTimeout(cfg)}).DialContext,
			TLSClientConfig:     tlsConfig,
			TLSHandshakeTimeout: connectTimeout(cfg),
			DisableCompression:  true,
			DisableKeepAlives:   true,
		},
	}, nil
}

func connectTimeout(cfg *config.Config) time.Duration {
	return seconds(cfg, "http_connect_timeout", 20*time.Second)
}

func seconds(cfg *config.Config, key string, byDefault time.Duration) time.Duration {
	if number, ok := value.AsFloat(cfg.Get(key)); ok && number > 0 {
		return time.Duration(number * float64(time.Second))
	}
	return byDefault
}

// proxy follows Salt, in which only the requests backend reads http_proxy from the environment.
func proxy(cfg *config.Config) func(*http.Request) (*url.URL, error) {
	if cfg.Text("proxy_host") == "" || cfg.Int("proxy_port") == 0 {
		if cfg.Text("backend") == "requests" {
			return http.ProxyFromEnvironment
		}
		return nil
	}
	address := &url.URL{Scheme: "http", Host: net.JoinHostPort(cfg.Text("proxy_host"), cfg.Text("proxy_port"))}
	if user := cfg.Text("proxy_username"); user != "" {
		address.User = url.UserPassword(user, cfg.Text("proxy_password"))
	}
	direct := cfg.Strings("no_proxy")
	return func(request *http.Request) (*url.URL, error) {
		if slices.Contains(direct, request.URL.Hostname()) {
			return nil, nil
		}
		return address, nil
	}
}

// Send is client.Do with an error that does not repeat the URL, which may hold secrets.
func Send(client *http.Client, request *http.Request) (*http.Response, error) {
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return response, err
}

func requestHTTP(ctx context.Context, env *module.Env, address *url.URL, options Options, etag string) (reply, error) {
	client, err := HTTPClient(env.Config, tlsclient.Options{SkipVerify: options.SkipTLS})
	if err != nil {
		return reply{}, err
	}
	return get(ctx, client, address, http.Header{}, etag, func(*http.Response) string { return "" })
}

// Page returns a server's status page, which is small and never cached.
func Page(ctx context.Context, env *module.Env, address *url.URL, patience time.Duration) (string, error) {
	const maxPage = 16 << 20
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	answer, err := requestHTTP(ctx, env, address, Options{}, "")
	if err != nil {
		return "", fmt.Errorf("read %s: %w", Redact(address.String()), err)
	}
	defer answer.body.Close()
	page, err := io.ReadAll(http.MaxBytesReader(nil, answer.body, maxPage))
	return string(page), err
}

// get asks for a file. explain finds the server's own reason in a refusal.
func get(ctx context.Context, client *http.Client, address *url.URL, header http.Header, etag string,
	explain func(*http.Response) string,
) (reply, error) {
	header.Set("User-Agent", UserAgent)
	if etag != "" {
		header.Set("If-None-Match", etag)
	}
	request := &http.Request{Method: http.MethodGet, URL: address, Header: header}
	response, err := Send(client, request.WithContext(ctx))
	if err != nil {
		return reply{}, err
	}
	unchanged := etag != "" && response.StatusCode == http.StatusNotModified
	if !unchanged && response.StatusCode/100 != 2 {
		defer response.Body.Close()
		return reply{}, fmt.Errorf("HTTP %s%s", response.Status, explain(response))
	}
	return reply{response.Body, response.Header.Get("ETag"), unchanged}, nil
}
