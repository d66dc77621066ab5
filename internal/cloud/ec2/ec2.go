// Package ec2 is the driver for Amazon EC2.
package ec2

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/tlsclient"
	"github.com/brine-cm/brine/internal/value"
)

// Kind returns the driver.
func Kind() driver.Kind { return driver.Kind{Open: open, Credentials: []string{"id", "key"}} }

// fromRole, as the id or the key, asks for the credentials of the instance that this runs on.
const fromRole = "use-instance-role-credentials"

type account struct {
	ID             string        `arg:"id,required"`
	Key            module.Secret `arg:"key,required"`
	Role           string        `arg:"role_arn"`
	Region         string        `arg:"location" default:"us-east-1"`
	Domain         string        `arg:"service_url"`
	Endpoint       string        `arg:"endpoint"`
	RoleEndpoint   string        `arg:"sts_endpoint"`
	Verify         module.Switch `arg:"verify_ssl" default:"true"`
	CABundle       string        `arg:"ca_bundle"`
	RequestTimeout float64       `arg:"request_timeout" default:"60"`
	Attempts       int           `arg:"request_attempts" default:"7"`
	Patience       float64       `arg:"wait_for_ip_timeout" default:"600"`
	Renames        module.Switch `arg:"rename_on_destroy" default:"true"`
	ImageOwner     string        `arg:"owner" default:"amazon"`
	Other          *value.Dict   `arg:"**kwargs"`
}

// region is an account in one region.
type region struct {
	account
	api *sdk.Client
}

func open(_ context.Context, provider driver.Provider) (driver.Driver, error) {
	a, err := module.BindAs[account]("the provider", provider.Settings)
	if err != nil {
		return nil, err
	}
	security, err := tlsclient.Config(tlsclient.Options{CABundle: a.CABundle, SkipVerify: !bool(a.Verify)})
	if err != nil {
		return nil, err
	}
	client := &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: security}, Timeout: module.Seconds(a.RequestTimeout)}
	retryer := retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = max(a.Attempts, 1)
		o.MaxBackoff = 5 * time.Second
		o.RateLimiter = ratelimit.None
	})
	return &region{a, sdk.New(sdk.Options{
		Region: a.Region, BaseEndpoint: a.endpoint("ec2", a.Endpoint), Credentials: a.credentials(client), HTTPClient: recorder{client}, Retryer: retryer,
	})}, nil
}

// endpoint is nil for Amazon's own. Salt's setting is a host; with a scheme, it can be plain http.
func (a account) endpoint(service, written string) *string {
	if written == "" && a.Domain != "" {
		written = service + "." + a.Region + "." + a.Domain
	}
	switch {
	case written == "":
		return nil
	case strings.Contains(written, "://"):
		return &written
	}
	return new("https://" + written)
}

// credentials never falls back on the environment or the metadata service: the provider says whose account it is.
func (a account) credentials(client *http.Client) aws.CredentialsProvider {
	var source aws.CredentialsProvider = credentials.NewStaticCredentialsProvider(a.ID, string(a.Key), "")
	if a.ID == fromRole || a.Key == fromRole {
		source = aws.NewCredentialsCache(ec2rolecreds.New())
	}
	if a.Role == "" {
		return source
	}
	tokens := sts.New(sts.Options{Region: a.Region, BaseEndpoint: a.endpoint("sts", a.RoleEndpoint), Credentials: source, HTTPClient: client})
	return aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(tokens, a.Role))
}

// Close implements [driver.Driver]. There is no session to end.
func (*region) Close(context.Context) {}

// explain words an error of the SDK. One that EC2 did not give itself leaves the outcome open.
func (r *region) explain(err error) error {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return &refusalError{refusal.ErrorCode(), refusal.ErrorMessage()}
	}
	if late, ok := errors.AsType[net.Error](err); ok && late.Timeout() {
		return fmt.Errorf("EC2 timed out (request_timeout is %v seconds): %w", r.RequestTimeout, err)
	}
	return err
}

// refusalError is EC2's own answer.
type refusalError struct{ code, message string }

func (e *refusalError) Error() string { return "EC2 answered " + e.code + ": " + e.message }

func isRefusal(err error) bool {
	_, ok := errors.AsType[*refusalError](err)
	return ok
}

// isUnknownYet is true of the errors that EC2 gives for a moment after it has made something.
func isUnknownYet(err error) bool {
	refusal, ok := errors.AsType[*refusalError](err)
	return ok && strings.HasSuffix(refusal.code, ".NotFound")
}

func filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

// optional is nil for the zero value, which leaves a parameter out.
func optional[T comparable](setting T) *T {
	var zero T
	if setting == zero {
		return nil
	}
	return &setting
}

const pageSize = 500
