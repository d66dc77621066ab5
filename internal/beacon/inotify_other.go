//go:build !linux

package beacon

import (
	"errors"

	"github.com/brine-cm/brine/internal/value"
)

func newFileWatch(*value.Dict) (sensor, error) {
	return nil, errors.New("the inotify beacon works only on Linux")
}
