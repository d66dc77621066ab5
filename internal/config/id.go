package config

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/value"
)

// settleID finds the minion's id: the setting, else the minion_id file, else the machine's name.
func (c *Config) settleID(ctx context.Context) error {
	id := c.Text("id")
	if id == "" {
		var err error
		if id, err = c.rememberedID(ctx); err != nil {
			return err
		}
	}
	domain := c.Text("append_domain")
	isComplete := net.ParseIP(id) != nil || strings.HasSuffix(id, domain) || strings.HasSuffix(id, ".")
	if domain != "" && !isComplete {
		id += "." + domain
	}
	c.Opts.Set("id", value.Str(id))
	return nil
}

// rememberedID keeps the id that it works out, so that a new host name does not make a new minion.
func (c *Config) rememberedID(ctx context.Context) (string, error) {
	path := filepath.Join(c.Text("root_dir"), DefaultDir, "minion_id")
	caching := c.Bool("minion_id_caching")
	if text, err := os.ReadFile(path); err == nil && caching {
		line, _, _ := strings.Cut(strings.TrimPrefix(string(text), "\ufeff"), "\n")
		if id := strings.TrimSpace(line); id != "" && id != "localhost" {
			return id, nil
		}
	}
	id, err := fullHostName(ctx)
	if err != nil {
		return "", fmt.Errorf("set 'id', since the host name is unknown: %w", err)
	}
	if c.Bool("minion_id_lowercase") {
		id = strings.ToLower(id)
	}
	if domain := c.Get("minion_id_remove_domain"); domain == value.True {
		id, _, _ = strings.Cut(id, ".")
	} else if suffix := "." + strings.ToLower(value.Text(domain)); value.Truth(domain) && strings.HasSuffix(strings.ToLower(id), suffix) {
		id = id[:len(id)-len(suffix)]
	}
	if caching {
		_ = os.WriteFile(path, []byte(id), 0o644) // without the right to, we work it out each time
	}
	return id, nil
}

// fullHostName returns the first name of the host's own address that has a domain, or else its bare name.
func fullHostName(ctx context.Context) (string, error) {
	name, err := os.Hostname()
	if err != nil || strings.Contains(name, ".") {
		return name, err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	addresses, _ := net.DefaultResolver.LookupHost(ctx, name) // a host without DNS has its bare name
	for _, address := range addresses {
		names, _ := net.DefaultResolver.LookupAddr(ctx, address)
		for _, full := range names {
			if full = strings.TrimSuffix(full, "."); strings.Contains(full, ".") && !strings.HasPrefix(full, "localhost") {
				return full, nil
			}
		}
	}
	return name, nil
}
