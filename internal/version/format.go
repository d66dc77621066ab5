package version

import (
	"errors"
	"fmt"
)

// ErrLaterFormat is wrapped by the error for something that a later release has stored.
var ErrLaterFormat = errors.New("from a later release")

// CheckFormat refuses a stored thing whose format is later than the latest that this release knows.
func CheckFormat(name string, found, latest int) error {
	if found > latest {
		return fmt.Errorf("%s has the format %d, %w; Brine %s reads up to %d", name, found, ErrLaterFormat, Brine, latest)
	}
	return nil
}
