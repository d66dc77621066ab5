package acl

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// kind is what an entry is about.
type kind struct {
	class     string // user, group, other or mask
	inherited bool
	given     string // As the user wrote it.
}

// BindValue reads an argument.
func (k *kind) BindValue(v value.Value) error {
	k.given = value.Text(v)
	class := strings.TrimPrefix(strings.TrimPrefix(k.given, "default:"), "d:")
	for _, known := range []string{"user", "group", "other", "mask"} {
		if class == known || class == known[:1] {
			k.class, k.inherited = known, class != k.given
			return nil
		}
	}
	return fmt.Errorf("ACL Type %s does not exist", k.given)
}

// spec names an entry as setfacl takes it. A comma or a colon in the account stays part of its name.
func (k kind) spec(account string) string {
	spec := k.class + ":" + strings.NewReplacer(`\`, `\134`, ",", `\054`, ":", `\072`, " ", `\040`).Replace(account)
	if k.inherited {
		return "default:" + spec
	}
	return spec
}

type entry struct {
	kind
	account string // Empty for the owner, the owning group, other and mask.
	perms   string // Such as "r-x".
}

// list is what getfacl says of one path.
type list struct {
	comments *value.Dict // file, owner, group, and perhaps flags
	entries  []entry
}

func (l list) path() string { return l.comments.Text("file") }

// permsOf returns the permissions of an entry, or "" if there is none.
func (l list) permsOf(k kind, account string) string {
	for _, e := range l.entries {
		if e.class == k.class && e.inherited == k.inherited && e.account == account {
			return e.perms
		}
	}
	return ""
}

func parseLists(out string) (lists []list) {
	for block := range strings.SplitSeq(strings.TrimSpace(out), "\n\n") {
		l := list{comments: value.NewDict()}
		for line := range strings.SplitSeq(block, "\n") {
			rest, inherited := strings.CutPrefix(line, "default:")
			if comment, isComment := strings.CutPrefix(line, "# "); isComment {
				name, text, _ := strings.Cut(comment, ": ")
				l.comments.Set(name, value.Str(unescape(text)))
			} else if fields := strings.Split(rest, ":"); len(fields) == 3 {
				l.entries = append(l.entries, entry{kind{class: fields[0], inherited: inherited}, unescape(fields[1]), fields[2]})
			}
		}
		if l.entries != nil {
			lists = append(lists, l)
		}
	}
	return lists
}

// unescape reads the octal escapes with which getfacl writes odd characters.
func unescape(text string) string {
	if plain, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`); err == nil {
		return plain
	}
	return text
}

func octal(perms string) (bits int) {
	if digit, err := strconv.Atoi(perms); err == nil {
		return digit
	}
	for shift, letter := range "xwr" {
		if strings.ContainsRune(perms, letter) {
			bits |= 1 << shift
		}
	}
	return bits
}

// describe gives the list in the shape of Salt's acl.getfacl.
func (l list) describe() *value.Dict {
	described := value.DictOf("comment", l.comments, "user", value.NewList(), "group", value.NewList())
	for i, name := range []string{"suid", "sgid", "sticky"} {
		if flags := l.comments.Text("flags"); i < len(flags) && flags[i] != '-' {
			described.Set(name, value.True)
		}
	}
	for _, e := range l.entries {
		within := described
		account := e.account
		bits := octal(e.perms)
		if e.inherited {
			within = described.Child("defaults")
		}
		if account == "" {
			account = l.comments.Text(strings.Replace(e.class, "user", "owner", 1))
		}
		granted := value.DictOf("read", bits&4 != 0, "write", bits&2 != 0, "execute", bits&1 != 0)
		item := value.DictOf(account, value.DictOf("permissions", granted, "octal", bits))
		within.Set(e.class, value.NewList(append(value.Listify(within.Get(e.class)), item)...))
	}
	return described
}
