package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/archive/unpack"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/source"
)

// contents is the names in an archive, by type. Folders end in a slash.
type contents struct {
	Folders []string `value:"dirs"`
	Files   []string `value:"files"`
	Links   []string `value:"links"`

	TopFolders []string `value:"top_level_dirs"`
	TopFiles   []string `value:"top_level_files"`
	TopLinks   []string `value:"top_level_links"`
}

func (c contents) all() []string { return slices.Concat(c.Folders, c.Files, c.Links) }

// formatOf returns the format that was given, or else the one that the name tells.
func formatOf(given, name string) (string, error) {
	if given = strings.ToLower(given); given == "tar" || given == "zip" || given == "rar" {
		return given, nil
	} else if given != "" {
		return "", fmt.Errorf("Invalid archive_format '%s': use tar, zip or rar", given)
	}
	name = strings.ToLower(name)
	switch extension := path.Ext(name); {
	case extension == ".zip" || extension == ".rar":
		return extension[1:], nil
	case strings.HasSuffix(strings.TrimSuffix(name, extension), ".tar"),
		slices.Contains([]string{".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tlz", ".tzst"}, extension):
		return "tar", nil
	}
	return "", fmt.Errorf("Could not guess archive_format from the name %s: set it to tar, zip or rar", path.Base(name))
}

// packed is an archive on this machine.
type packed struct {
	path, format string
	decompressor string // A command that writes the plain tar to its output, for compressions that unpack lacks.
}

// entry is a name behind the letter of its type: d, f or l.
type entry = string

// read lists the archive, without the first strip parts of each name.
func (p packed) read(ctx context.Context, env *module.Env, strip int) (contents, error) {
	entries, err := p.cachedEntries(ctx, env)
	var c contents
	for _, e := range entries {
		parts := strings.SplitN(e[1:], "/", strip+1)
		if len(parts) <= strip || parts[strip] == "" {
			continue
		}
		list := map[byte]*[]string{'d': &c.Folders, 'f': &c.Files, 'l': &c.Links}[e[0]]
		*list = append(*list, parts[strip])
	}
	for _, list := range []*[]string{&c.Folders, &c.Files, &c.Links} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	c.findTops()
	return c, err
}

func (c *contents) findTops() {
	isNested := func(name string) bool { return strings.Contains(name, "/") }
	c.TopFiles = slices.DeleteFunc(slices.Clone(c.Files), isNested)
	c.TopLinks = slices.DeleteFunc(slices.Clone(c.Links), isNested)
	for _, name := range c.all() {
		if top, _, nested := strings.Cut(strings.TrimLeft(name, "/"), "/"); nested {
			c.TopFolders = append(c.TopFolders, top+"/")
		}
	}
	slices.Sort(c.TopFolders)
	c.TopFolders = slices.Compact(c.TopFolders)
}

// cachedEntries keeps each listing under the archive's checksum: to list a tar is
// to decompress all of it, and every run of a state asks.
func (p packed) cachedEntries(ctx context.Context, env *module.Env) ([]entry, error) {
	if p.format != "tar" {
		return p.entries(ctx, env)
	}
	sum, err := source.SumFile(p.path, "sha256")
	if err != nil {
		return nil, err
	}
	cached := env.Config.CachePath("archive_list", sum.Hex)
	if text, _ := env.Host.ReadText(cached); strings.HasSuffix(text, "\x00\x00") {
		return strings.Split(strings.TrimRight(text, "\x00"), "\x00"), nil
	}
	entries, err := p.entries(ctx, env)
	if err == nil && len(entries) > 0 {
		_ = source.Store(cached, strings.NewReader(strings.Join(entries, "\x00")+"\x00\x00"), nil) // It only saves time.
	}
	return entries, err
}

func (p packed) entries(ctx context.Context, env *module.Env) (entries []entry, err error) {
	if p.format == "rar" {
		return listRAR(ctx, env.Host, p.path)
	}
	visit := func(member unpack.Member, _ func() (io.Reader, error)) error {
		switch member.Mode.Type() {
		case fs.ModeDir:
			entries = append(entries, "d"+strings.TrimSuffix(member.Name, "/")+"/")
		case fs.ModeSymlink:
			entries = append(entries, "l"+member.Name)
		default:
			entries = append(entries, "f"+member.Name)
		}
		// A zip need not list its folders.
		if folder, _ := path.Split(member.Name); p.format == "zip" && folder != "" {
			entries = append(entries, "d"+folder)
		}
		return nil
	}
	err = unpack.Archive{Path: p.path, IsZip: p.format == "zip"}.Walk(visit)
	if err != nil && p.decompressor != "" && p.format == "tar" {
		entries = nil
		err = p.walkDecompressed(ctx, env.Host, visit)
	}
	return entries, err
}

func (p packed) walkDecompressed(ctx context.Context, h *host.Reader, visit unpack.Visitor) error {
	words, err := shell.Split(p.decompressor)
	if err != nil {
		return err
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() {
		_, err := h.Output(ctx, host.Command{Args: append(words, p.path), Stdout: writer})
		writer.CloseWithError(err)
	}()
	return unpack.WalkTar(reader, visit)
}

func rarProgram(h *host.Reader) (string, error) {
	if program := h.Which("unrar", "rar"); program != "" {
		return program, nil
	}
	return "", errors.New("a rar archive needs the program unrar or rar")
}

// listRAR reads the technical listing, in which each member has a Name line and then a Type line.
func listRAR(ctx context.Context, h *host.Reader, archive string) (entries []entry, err error) {
	program, err := rarProgram(h)
	if err != nil {
		return nil, err
	}
	out, err := h.Output(ctx, host.Cmd(program, "lt", "--", archive))
	var name string
	for line := range strings.Lines(out) {
		switch label, text, _ := strings.Cut(strings.TrimSpace(line), ": "); {
		case label == "Name":
			name = text
		case label == "Type" && text == "Directory":
			entries = append(entries, "d"+name+"/")
		case label == "Type" && strings.Contains(text, "symbolic link"):
			entries = append(entries, "l"+name)
		case label == "Type":
			entries = append(entries, "f"+name)
		}
	}
	return entries, err
}
