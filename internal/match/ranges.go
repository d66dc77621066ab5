package match

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/config"
)

const (
	rangeTimeout   = 30 * time.Second
	mostRangeBytes = 64 << 20
)

// Ranges returns the hosts that a range expression stands for.
type Ranges func(expression string) (map[string]bool, error)

// RangesOf asks the range_server of cfg, once for each expression.
func RangesOf(ctx context.Context, cfg *config.Config) Ranges {
	var answers sync.Map
	return func(expression string) (map[string]bool, error) {
		kept, _ := answers.LoadOrStore(expression, sync.OnceValues(func() (map[string]bool, error) {
			return askRangeServer(ctx, cfg.Text("range_server"), expression)
		}))
		hosts, err := kept.(func() (map[string]bool, error))() //nolint:forcetypeassert // it holds nothing else
		if err != nil {
			return nil, fmt.Errorf("ask the range_server %s: %w", cfg.Text("range_server"), err)
		}
		return hosts, nil
	}
}

func askRangeServer(ctx context.Context, server, expression string) (map[string]bool, error) {
	ctx, cancel := context.WithTimeout(ctx, rangeTimeout)
	defer cancel()
	query := strings.ReplaceAll(url.QueryEscape(expression), "+", "%20")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+server+"/range/list?"+query, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if problem := response.Header.Get("Rangeexception"); problem != "" {
		return nil, errors.New(problem)
	} else if response.StatusCode != http.StatusOK {
		return nil, errors.New("it answered " + response.Status)
	}
	text, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, mostRangeBytes))
	hosts := map[string]bool{}
	for host := range strings.FieldsSeq(string(text)) {
		hosts[host] = true
	}
	return hosts, err
}

// inRange goes by the id or the fqdn, since a range server may list either.
func (s Subject) inRange(expression string) (bool, error) {
	if s.Ranges == nil {
		return false, errors.New("a range cannot be used here")
	}
	hosts, err := s.Ranges(expression)
	return hosts[s.ID] || hosts[s.Grains.Text("fqdn")], err
}
