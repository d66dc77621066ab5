package publish

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

const (
	copyName    = "salt-cp"
	copySummary = "Copy files to minions (salt-cp)."

	largestCopy = 16 << 20 // in one job
	chunkSize   = 4 << 20
)

// CopyCommand returns the command salt-cp.
func CopyCommand() cli.Command {
	return cli.Command{Name: "cp", SaltName: copyName, Summary: copySummary, Run: runCopy}
}

// copying is one use of salt-cp.
type copying struct {
	master  control.Client
	request control.Request
	results *value.Dict // by minion
	failed  map[wire.MinionID]bool
}

func runCopy(ctx context.Context, in cli.Invocation) error {
	f := newFlags(in, copyName, "[options] '<target>' SOURCE... DEST", copySummary)
	f.BoolP("chunked", "C", false, "Send files in parts, which allows large files and folders.")
	f.BoolP("no-compression", "n", false, "Accepted for Salt's sake: parts are never compressed.")
	if done, err := f.Read(); done {
		return err
	}
	if f.NArg() < 3 {
		return in.UsageError(errors.New("name a target, a file and where to put it"))
	}
	cfg, _, err := f.LoadMaster()
	if err != nil {
		return err
	}
	c := copying{master: control.ClientOf(cfg), results: value.NewDict(), failed: map[wire.MinionID]bool{}}
	if c.request, err = newRequest(f, cfg); err != nil {
		return in.UsageError(err)
	}
	printer, err := f.NewPrinter(cfg)
	if err != nil {
		return err
	}
	sources := f.Args()[1 : f.NArg()-1]
	dest := f.Arg(f.NArg() - 1)
	send := c.sendWhole
	if f.IsOn("chunked") {
		send = c.sendTrees
	}
	err = send(ctx, sources, dest)
	if c.results.Len() > 0 {
		err = errors.Join(err, printer.Print(c.results, "", 0))
	}
	if err == nil && len(c.failed) > 0 {
		err = errors.New("ERROR: The copy failed on some minions")
	}
	return printer.Close(explainNoMatch(ctx, in, cfg, printer, f.Arg(0), err))
}

func (c *copying) call(ctx context.Context, function string, args module.Args, record func(wire.MinionID, value.Value)) error {
	c.request.Job.Calls = []wire.Call{wire.NewCall(function, args)}
	return c.master.Run(ctx, c.request, func(update control.Update) error {
		if update.Return != nil {
			record(update.Minion, update.Return.Shown())
			if update.Return.Failed() {
				c.failed[update.Minion] = true
			}
		}
		return nil
	})
}

func (c *copying) sendWhole(ctx context.Context, sources []string, dest string) error {
	files, total := value.NewDict(), int64(0)
	for _, source := range sources {
		if info, err := os.Stat(source); err == nil {
			total += info.Size()
			if info.IsDir() || total > largestCopy {
				return fmt.Errorf("%s: a folder, or more than %d MiB, needs --chunked", source, largestCopy>>20)
			}
		}
		content, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		files.Set(source, value.Bytes(content))
	}
	return c.call(ctx, "cp.recv", module.Positional(files, dest), func(id wire.MinionID, result value.Value) {
		c.results.Set(string(id), result)
		written, _ := result.(*value.Dict)
		if written == nil {
			c.failed[id] = true
		}
		for _, outcome := range written.All() {
			if outcome != value.True {
				c.failed[id] = true
			}
		}
	})
}

func (c *copying) sendTrees(ctx context.Context, sources []string, dest string) error {
	for _, source := range sources {
		source, err := filepath.Abs(source)
		if err != nil {
			return err
		}
		if info, err := os.Stat(source); err == nil && !info.IsDir() {
			remote := dest
			if len(sources) > 1 || strings.HasSuffix(dest, "/") {
				remote = filepath.Join(dest, filepath.Base(source))
			}
			if err := c.sendFile(ctx, source, remote); err != nil {
				return err
			}
			continue
		}
		err = fs.WalkDir(os.DirFS(source), ".", func(name string, _ fs.DirEntry, err error) error {
			if err != nil {
				return fmt.Errorf("%s: %w", source, err)
			}
			return c.sendFile(ctx, filepath.Join(source, name), filepath.Join(dest, filepath.Base(source), name))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// sendFile sends a file or an empty folder. A minion that misses one part gets no further ones.
func (c *copying) sendFile(ctx context.Context, local, remote string) error {
	info, err := os.Stat(local)
	if err != nil {
		return err
	}
	if entries, _ := os.ReadDir(local); info.IsDir() && len(entries) == 0 {
		return c.sendPart(ctx, remote, value.None, false, info.Mode())
	} else if !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(local)
	if err != nil {
		return err
	}
	defer file.Close()
	for isLater := false; ; isLater = true {
		part, err := io.ReadAll(io.LimitReader(file, chunkSize))
		if err == nil {
			err = c.sendPart(ctx, remote, value.Str(base64.StdEncoding.EncodeToString(part)), isLater, info.Mode())
		}
		if err != nil || len(part) < chunkSize {
			return err
		}
	}
}

func (c *copying) sendPart(ctx context.Context, remote string, part value.Value, isLater bool, mode fs.FileMode) error {
	var healthy []wire.MinionID
	err := c.call(ctx, "cp.recv_chunked", module.Positional(remote, part, isLater, false, int(mode.Perm())), func(id wire.MinionID, result value.Value) {
		c.results.Child(string(id)).Set(remote, result)
		if result == value.True {
			healthy = append(healthy, id)
		} else {
			c.failed[id] = true
		}
	})
	c.request.Only = healthy
	if err == nil && len(healthy) == 0 {
		return errors.New("ERROR: The copy failed on every minion")
	}
	return err
}
