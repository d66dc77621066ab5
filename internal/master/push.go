package master

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/wire"
)

// receiveFile stores part of a file under minions/ID/files in the cache. The file appears only once it is whole.
func (m *master) receiveFile(_ context.Context, from broker.Principal, part wire.PushedPart) (wire.Empty, error) {
	name := strings.TrimPrefix(path.Clean("/"+part.Path), "/")
	limit := int64(m.cfg.Int("file_recv_max_size")) << 20
	var err error
	switch {
	case !m.cfg.Bool("file_recv"):
		err = errors.New("the master takes no files: its file_recv is off")
	case part.Offset < 0 || part.Offset > limit-int64(len(part.Content)):
		err = fmt.Errorf("the file is larger than the master's file_recv_max_size of %d MiB", limit>>20)
	default:
		err = storePart(m.cfg.CachePath("minions", string(from.ID())), name, part)
	}
	if err != nil {
		return wire.Empty{}, broker.Refusal(err)
	}
	return wire.Empty{}, nil
}

func storePart(folder, name string, part wire.PushedPart) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	partial := filepath.Join("incoming", name)
	whole := filepath.Join("files", name)
	if err := errors.Join(root.MkdirAll(filepath.Dir(partial), 0o700), root.MkdirAll(filepath.Dir(whole), 0o700)); err != nil {
		return err
	}
	flags := os.O_WRONLY
	if part.Offset == 0 {
		flags |= os.O_CREATE | os.O_TRUNC
	}
	file, err := root.OpenFile(partial, flags, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.WriteAt(part.Content, part.Offset); !part.IsLast || err != nil {
		return errors.Join(err, file.Close())
	}
	if err := cmp.Or(file.Sync(), file.Close()); err != nil {
		return err
	}
	return root.Rename(partial, whole)
}
