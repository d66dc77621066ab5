package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// User is an entry of the passwd database.
type User struct {
	Name, Password     string
	UID, GID           int
	Gecos, Home, Shell string
}

// Group is an entry of the group database. Do not change its Members.
type Group struct {
	Name, Password string
	GID            int
	Members        []string
}

// ErrNoAccount is wrapped by the error for a user or group that does not exist.
var ErrNoAccount = errors.New("does not exist")

// User finds a user by name or by decimal id.
func (r *Reader) User(ctx context.Context, nameOrID string) (User, error) {
	fields, err := r.account(ctx, &r.accounts.users, passwdDatabase, nameOrID)
	if err != nil {
		return User{}, err
	}
	return userOf(fields), nil
}

// Group finds a group by name or by decimal id.
func (r *Reader) Group(ctx context.Context, nameOrID string) (Group, error) {
	fields, err := r.account(ctx, &r.accounts.groups, groupDatabase, nameOrID)
	if err != nil {
		return Group{}, err
	}
	return groupOf(fields), nil
}

// UserName returns the name of a user id, or its digits if it has none.
func (r *Reader) UserName(ctx context.Context, uid int) string {
	if found, err := r.User(ctx, strconv.Itoa(uid)); err == nil {
		return found.Name
	}
	return strconv.Itoa(uid)
}

// GroupName returns the name of a group id, or its digits if it has none.
func (r *Reader) GroupName(ctx context.Context, gid int) string {
	if found, err := r.Group(ctx, strconv.Itoa(gid)); err == nil {
		return found.Name
	}
	return strconv.Itoa(gid)
}

// Users lists every user that the system will enumerate.
func (r *Reader) Users(ctx context.Context) ([]User, error) {
	return listAccounts(ctx, r, &r.accounts.users, passwdDatabase, userOf)
}

// Groups lists every group that the system will enumerate.
func (r *Reader) Groups(ctx context.Context) ([]Group, error) {
	return listAccounts(ctx, r, &r.accounts.groups, groupDatabase, groupOf)
}

// GroupIDs returns the ids of all of a user's groups, the primary one first.
func (r *Reader) GroupIDs(ctx context.Context, member User) ([]int, error) {
	ids := []int{member.GID}
	add := func(digits string) {
		if id, err := strconv.Atoi(digits); err == nil && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	if r.hasDirectory() {
		out, err := r.asSelf().Output(ctx, Cmd("id", "-G", "--", member.Name))
		for digits := range strings.FieldsSeq(out) {
			add(digits)
		}
		return ids, err
	}
	table, err := r.accounts.groups.load(groupDatabase)
	for _, fields := range table.rows {
		if slices.Contains(groupOf(fields).Members, member.Name) {
			add(fields[idField])
		}
	}
	return ids, err
}

type accounts struct{ users, groups accountFile }

// database describes passwd or group.
type database struct {
	name, noun string
	fields     int
}

var (
	passwdDatabase = database{"passwd", "user", 7}
	groupDatabase  = database{"group", "group", 4}
)

const idField = 2

func userOf(fields []string) User {
	uid, _ := strconv.Atoi(fields[idField]) // parse checked it
	gid, _ := strconv.Atoi(fields[3])
	return User{fields[0], fields[1], uid, gid, fields[4], fields[5], fields[6]}
}

func groupOf(fields []string) Group {
	gid, _ := strconv.Atoi(fields[idField]) // parse checked it
	return Group{fields[0], fields[1], gid, strings.FieldsFunc(fields[3], func(r rune) bool { return r == ',' })}
}

// accountTable is the parsed text of a database.
type accountTable struct {
	rows  [][]string
	index map[string][]string // by name and by id
}

func (db database) parse(text string) accountTable {
	table := accountTable{index: map[string][]string{}}
	for line := range strings.Lines(text) {
		fields := strings.SplitN(strings.TrimRight(line, "\n"), ":", db.fields)
		if len(fields) < db.fields || strings.ContainsAny(line[:1], "#+-") {
			continue
		}
		if _, err := strconv.Atoi(fields[idField]); err == nil {
			table.rows = append(table.rows, fields)
		}
	}
	// Backward, so that the first of two entries wins; and names win over ids.
	for _, column := range []int{idField, 0} {
		for _, fields := range slices.Backward(table.rows) {
			table.index[fields[column]] = fields
		}
	}
	return table
}

// accountFile keeps a file under /etc parsed for as long as it stays the same.
type accountFile struct {
	mu    sync.Mutex
	stamp fs.FileInfo
	table accountTable
}

func (f *accountFile) load(db database) (accountTable, error) {
	path := "/etc/" + db.name
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return accountTable{}, nil
	} else if err != nil {
		return accountTable{}, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stamp == nil || !os.SameFile(f.stamp, info) || f.stamp.Size() != info.Size() || !f.stamp.ModTime().Equal(info.ModTime()) {
		text, err := os.ReadFile(path)
		if err != nil {
			return accountTable{}, err
		}
		f.stamp, f.table = info, db.parse(string(text))
	}
	return f.table, nil
}

// account asks the local file, and then the system, which may know LDAP or SSSD.
func (r *Reader) account(ctx context.Context, file *accountFile, db database, key string) ([]string, error) {
	table, err := file.load(db)
	if err != nil {
		return nil, err
	}
	fields := table.index[key]
	if fields == nil && key != "" && !strings.HasPrefix(key, "-") {
		if r.Which("getent") == "" {
			fields = systemAccount(db, key)
		} else if result, err := r.asSelf().Probe(ctx, Cmd("getent", db.name, key)); err != nil {
			return nil, err
		} else if rows := db.parse(result.Stdout).rows; len(rows) > 0 {
			fields = rows[0]
		}
	}
	if fields == nil {
		return nil, fmt.Errorf("%s '%s' %w", db.noun, key, ErrNoAccount)
	}
	return fields, nil
}

// systemAccount serves macOS, which has no getent, and where os/user asks the C library without cgo.
func systemAccount(db database, key string) []string {
	_, notNumeric := strconv.Atoi(key)
	if db == groupDatabase {
		find := user.LookupGroupId
		if notNumeric != nil {
			find = user.LookupGroup
		}
		if group, err := find(key); err == nil {
			return []string{group.Name, "*", group.Gid, ""}
		}
		return nil
	}
	find := user.LookupId
	if notNumeric != nil {
		find = user.Lookup
	}
	if found, err := find(key); err == nil {
		return []string{found.Username, "*", found.Uid, found.Gid, found.Name, found.HomeDir, ""}
	}
	return nil
}

func listAccounts[T any](ctx context.Context, r *Reader, file *accountFile, db database, convert func([]string) T) ([]T, error) {
	table, err := file.load(db)
	if err == nil && r.hasDirectory() && r.Which("getent") != "" {
		var text string
		text, err = r.asSelf().Output(ctx, Cmd("getent", db.name))
		table = db.parse(text)
	}
	entries := make([]T, len(table.rows))
	for i, fields := range table.rows {
		entries[i] = convert(fields)
	}
	return entries, err
}

// hasDirectory reports whether accounts may be listed by more than the files under /etc.
func (r *Reader) hasDirectory() bool {
	text, err := os.ReadFile("/etc/nsswitch.conf")
	if err != nil {
		return r.IsDir("/var/db/dslocal")
	}
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		if name, sources, _ := strings.Cut(line, ":"); name == "passwd" || name == "group" {
			for source := range strings.FieldsSeq(sources) {
				if source != "files" && source != "systemd" && !strings.HasPrefix(source, "[") {
					return true
				}
			}
		}
	}
	return false
}

// asSelf drops runas, which itself needs accounts to be looked up.
func (r *Reader) asSelf() *Reader { return &Reader{machine: r.machine} }
