// Package doctor looks for what would keep a minion or a master from working, and says
// how to mend it. It mends nothing itself: it makes no key, and trusts no new master.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/config"
)

// Role is the daemon whose setup is examined.
type Role string

// The roles.
const (
	Minion Role = "minion"
	Master Role = "master"
)

// Check is one side of a setup.
type Check string

// The checks, in the order in which they are made.
const (
	Config      Check = "config"
	Permissions Check = "permissions"
	Keys        Check = "keys"
	Link        Check = "link"
	Clock       Check = "clock"
)

// Status is how grave a finding is.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Skipped Status = "skipped"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Finding is one thing that a check found. Each warning and failure says how to mend it.
type Finding struct {
	Role    Role   `json:"role"`
	Check   Check  `json:"check"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Mend    string `json:"mend,omitempty"`
}

// RolesIn returns the roles that have settings or keys in dir, or in the usual place
// for "". A machine with neither counts as a minion.
func RolesIn(dir string) []Role {
	folder := cmp.Or(dir, os.Getenv("SALT_CONFIG_DIR"), config.DefaultDir)
	roles := slices.DeleteFunc([]Role{Minion, Master}, func(role Role) bool {
		name := string(role)
		included, _ := filepath.Glob(filepath.Join(folder, name+".d", "*.conf")) // a malformed pattern matches nothing
		isNamed := dir == "" && os.Getenv("SALT_"+strings.ToUpper(name)+"_CONFIG") != ""
		return !isNamed && len(included) == 0 && !exists(filepath.Join(folder, name)) && !exists(filepath.Join(folder, "pki", name))
	})
	if len(roles) == 0 {
		return []Role{Minion}
	}
	return roles
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// examination gathers the findings about one role.
type examination struct {
	role     Role
	cfg      *config.Config
	patience time.Duration
	current  Check
	findings []Finding
	// masterLeads is how far the clock of each master that told its time is ahead of ours.
	masterLeads map[string]time.Duration
}

// Examine makes every check of the role whose settings are in dir. It waits as long as patience for each master.
func Examine(ctx context.Context, role Role, dir string, patience time.Duration) []Finding {
	e := &examination{role: role, patience: patience, current: Config, masterLeads: map[string]time.Duration{}}
	var unsupported []string
	var err error
	if role == Master {
		e.cfg, unsupported, err = config.LoadMaster(dir, nil)
	} else {
		e.cfg, unsupported, err = config.LoadMinion(ctx, dir, nil)
	}
	if err != nil {
		e.report(Failed, err.Error(), "Correct the file, or run as a user who can read it. The other checks need it.")
		return e.findings
	}
	e.run(Config, "The settings of "+e.cfg.Text("conf_file")+" are sound.", func() { e.checkSettings(unsupported) })
	e.run(Permissions, "No other user can change the settings, keys or trees.", func() { e.checkPermissions(ctx) })
	e.run(Keys, "No key is needed without a master.", e.checkKeys)
	e.run(Link, "This minion has no master.", func() { e.checkLink(ctx) })
	e.run(Clock, fmt.Sprintf("It is %s, and no file of Brine's is newer.", time.Now().UTC().Format(time.RFC3339)), e.checkClock)
	return e.findings
}

// run makes a check, and reports allWell if it has nothing to say.
func (e *examination) run(check Check, allWell string, look func()) {
	before := len(e.findings)
	e.current = check
	look()
	if len(e.findings) == before {
		e.report(OK, allWell, "")
	}
}

func (e *examination) report(status Status, message, mend string) {
	e.findings = append(e.findings, Finding{Role: e.role, Check: e.current, Status: status, Message: message, Mend: mend})
}

func (e *examination) hasFailed(check Check) bool {
	return slices.ContainsFunc(e.findings, func(f Finding) bool { return f.Check == check && f.Status == Failed })
}
