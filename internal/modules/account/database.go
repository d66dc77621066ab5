package account

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
)

// The kernels whose accounts differ from Linux's.
const (
	freeBSD = "FreeBSD"
	darwin  = "Darwin"
)

// database is the accounts of one system.
type database struct {
	host   *host.Reader
	kernel string
	root   string // If set, only the files under it count.
	tools  tools
}

func open(env *module.Env, root string, local bool) database {
	db := database{host: env.Host, kernel: env.Grains.Text("kernel"), root: root}
	switch db.kernel {
	case freeBSD:
		db.tools = pwTools{}
	case darwin:
		db.tools = dsclTools{}
	default:
		db.tools = linuxTools{root: root, libuser: local}
		if local && root == "" {
			db.root = "/"
		}
	}
	return db
}

// rows reads a colon-separated file under /etc, and pads each row to the given width.
func (db database) rows(file string, width int) ([][]string, error) {
	text, err := db.host.ReadText(filepath.Join("/", db.root, "etc", file))
	var rows [][]string
	for line := range strings.Lines(text) {
		if fields := strings.Split(strings.TrimRight(line, "\r\n"), ":"); len(fields) > 1 && line[0] != '#' {
			rows = append(rows, append(fields, make([]string, max(0, width-len(fields)))...))
		}
	}
	return rows, err
}

// cachedRows is rows for macOS, whose records are paragraphs of "key: value" lines.
func (db database) cachedRows(ctx context.Context, category string, keys ...string) ([][]string, error) {
	out, err := db.host.Output(ctx, host.Cmd("dscacheutil", "-q", category))
	var rows [][]string
	for line := range strings.Lines(out) {
		key, text, _ := strings.Cut(line, ":")
		if key == "name" {
			rows = append(rows, make([]string, len(keys)))
		}
		if column := slices.Index(keys, key); column >= 0 && len(rows) > 0 {
			rows[len(rows)-1][column] = strings.TrimSpace(text)
		}
	}
	return rows, err
}

// usesSystem reports whether the host's own look-ups serve.
func (db database) usesSystem() bool { return db.root == "" && db.kernel != darwin }

func (db database) users(ctx context.Context) (users []host.User, err error) {
	var rows [][]string
	switch {
	case db.usesSystem():
		return db.host.Users(ctx)
	case db.kernel == darwin:
		rows, err = db.cachedRows(ctx, "user", "name", "password", "uid", "gid", "gecos", "dir", "shell")
	default:
		rows, err = db.rows("passwd", 7)
	}
	for _, row := range rows {
		users = append(users, host.User{
			Name: row[0], Password: row[1], UID: number(row[2]), GID: number(row[3]), Gecos: row[4], Home: row[5], Shell: row[6],
		})
	}
	return users, err
}

func (db database) groups(ctx context.Context) (groups []host.Group, err error) {
	var rows [][]string
	switch {
	case db.usesSystem():
		return db.host.Groups(ctx)
	case db.kernel == darwin:
		rows, err = db.cachedRows(ctx, "group", "name", "password", "gid", "users")
	default:
		rows, err = db.rows("group", 4)
	}
	for _, row := range rows {
		members := strings.Fields(strings.ReplaceAll(row[3], ",", " "))
		groups = append(groups, host.Group{Name: row[0], Password: row[1], GID: number(row[2]), Members: members})
	}
	return groups, err
}

// user finds a user by name. It returns nil if there is none.
func (db database) user(ctx context.Context, name string) (*host.User, error) {
	if db.usesSystem() {
		user, err := db.host.User(ctx, name)
		return found(user, err, user.Name == name || !isID(name))
	}
	users, err := db.users(ctx)
	return first(users, func(user host.User) bool { return user.Name == name }), err
}

// group finds a group by name. It returns nil if there is none.
func (db database) group(ctx context.Context, name string) (*host.Group, error) {
	group, err := db.groupOrID(ctx, name)
	if group != nil && group.Name != name && isID(name) {
		return nil, err
	}
	return group, err
}

func (db database) groupOrID(ctx context.Context, key string) (*host.Group, error) {
	if db.usesSystem() {
		group, err := db.host.Group(ctx, key)
		return found(group, err, true)
	}
	groups, err := db.groups(ctx)
	return first(groups, func(group host.Group) bool { return group.Name == key || strconv.Itoa(group.GID) == key }), err
}

// memberships maps the names of all of a user's groups, the primary one too, to their ids.
func (db database) memberships(ctx context.Context, user host.User) (map[string]int, error) {
	ids := []int{user.GID}
	if db.usesSystem() {
		var err error
		if ids, err = db.host.GroupIDs(ctx, user); err != nil {
			return nil, err
		}
	}
	groups, err := db.groups(ctx)
	named, listed := map[string]int{}, map[int]bool{}
	for _, group := range groups {
		if slices.Contains(ids, group.GID) || slices.Contains(group.Members, user.Name) {
			named[group.Name], listed[group.GID] = group.GID, true
		}
	}
	for _, id := range ids { // A directory need not list its groups.
		if listed[id] {
			continue
		}
		if group, _ := db.groupOrID(ctx, strconv.Itoa(id)); group != nil {
			named[group.Name] = id
		}
	}
	return named, err
}

// run runs the commands in order, up to the first that fails.
func (db database) run(ctx context.Context, w *host.Writer, commands script) error {
	if commands.refusal != nil {
		return commands.refusal
	}
	for _, command := range commands.commands {
		if err := w.Do(ctx, command); err != nil {
			return err
		}
	}
	return nil
}

// change is run for a function, which returns True.
func (db database) change(ctx context.Context, w *host.Writer, commands script) (bool, error) {
	return tool.Done(db.run(ctx, w, commands))
}

func found[T any](entry T, err error, matches bool) (*T, error) {
	switch {
	case errors.Is(err, host.ErrNoAccount), err == nil && !matches:
		return nil, nil
	case err != nil:
		return nil, err
	}
	return &entry, nil
}

func first[T any](entries []T, matches func(T) bool) *T {
	if i := slices.IndexFunc(entries, matches); i >= 0 {
		return &entries[i]
	}
	return nil
}

func isID(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}

// number reads a numeric field, in which -1 stands for none.
func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return n
}
