package auth

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/wire"
)

// Entry is a line of the audit record. It has no arguments, which may be secret; the job has them.
type Entry struct {
	Time      time.Time      `json:"time"`
	User      string         `json:"user"`
	Backend   string         `json:"eauth"`
	Origin    string         `json:"from"`
	Action    control.Action `json:"action"`
	Functions []string       `json:"fun,omitempty"`
	Target    string         `json:"tgt,omitempty"`
	Minions   int            `json:"minions,omitempty"`
	JobID     wire.JobID     `json:"jid,omitempty"`
	Refused   string         `json:"refused,omitempty"`
}

// Audit adds an entry to eauth_audit_file, or failing that to the log. refusal is nil if the action was taken.
func (s *Service) Audit(ctx context.Context, entry Entry, refusal error) {
	entry.Time = s.now().UTC()
	if refusal != nil {
		entry.Refused = refusal.Error()
	}
	line, err := json.Marshal(entry)
	if path := s.cfg.Text("eauth_audit_file"); err == nil && path != "" {
		err = appendLine(filepath.Join(s.cfg.Text("root_dir"), path), line)
	}
	if err != nil {
		s.log.ErrorContext(ctx, "The audit record lacks "+string(line)+": "+err.Error())
	}
}

// appendLine opens the file each time, so that it can be rotated.
func appendLine(path string, line []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}
