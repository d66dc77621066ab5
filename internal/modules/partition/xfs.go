package partition

import (
	"context"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type xfsArgs struct {
	deviceArg
	Label    string `arg:"label" doc:"Its label."`
	Sector   string `arg:"ssize" doc:"Options of mkfs.xfs -s, for sectors."`
	NoForce  bool   `arg:"noforce" doc:"Refuse a device that holds a file system."`
	Block    string `arg:"bso" doc:"Options of -b, for blocks."`
	Metadata string `arg:"gmo" doc:"Options of -m, for metadata."`
	Inode    string `arg:"ino" doc:"Options of -i, for inodes."`
	Log      string `arg:"lso" doc:"Options of -l, for the log."`
	Realtime string `arg:"rso" doc:"Options of -r, for the real-time section."`
	Naming   string `arg:"nmo" doc:"Options of -n, for names."`
	Data     string `arg:"dso" doc:"Options of -d, for data."`
}

func makeXFS(ctx context.Context, _ *module.Env, w *host.Writer, a xfsArgs) (*value.Dict, error) {
	line := tool.Line{"mkfs.xfs"}
	line.Pair("-L", a.Label)
	line.Pair("-s", a.Sector)
	line.Pair("-b", a.Block)
	line.Pair("-m", a.Metadata)
	line.Pair("-i", a.Inode)
	line.Pair("-l", a.Log)
	line.Pair("-r", a.Realtime)
	line.Pair("-n", a.Naming)
	line.Pair("-d", a.Data)
	line.Flag("-f", !a.NoForce)
	out, err := tool.Tell(ctx, w, append(line, "--", a.Device)...)
	return describeXFS(out), err
}

// describeXFS reads what mkfs.xfs prints.
func describeXFS(out string) *value.Dict {
	sections, current := value.NewDict(), value.NewDict()
	for _, line := range tool.Lines(out) { // Such as "data     =      bsize=4096   blocks=76800, imaxpct=25".
		name, rest, _ := strings.Cut(line, "=")
		words := strings.Fields(strings.ReplaceAll(rest, ",", ""))
		if name = strings.TrimSpace(name); name != "" && len(words) > 0 {
			current = sections.Child(name)
			current.Set("section", value.Str(name))
		}
		for i, word := range words {
			if key, text, found := strings.Cut(word, "="); found {
				current.Set(key, value.Str(text))
			} else if i == 0 && name != "" {
				current.Set("section", value.Str(word))
			}
		}
	}
	return sections
}
