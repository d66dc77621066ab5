package mysql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

const (
	allPrivileges = "ALL PRIVILEGES"
	grantOption   = "GRANT OPTION"
	noPrivilege   = "USAGE"
)

var grammar = sync.OnceValue(func() (g struct{ privilege, grant *regexp.Regexp }) {
	const name = "(`(?:[^`]|``)*`|'(?:[^']|'')*')"
	g.privilege = regexp.MustCompile(`^\s*([A-Za-z_ ]+?)\s*(?:\(([^()]+)\)\s*)?(?:,|$)`)
	g.grant = regexp.MustCompile("^GRANT ((?:[^`]|`[^`]*`)+?) ON ((?:[^`]|`[^`]*`)+?) TO " + name + "@" + name)
	return g
})

// privilege is a keyword, perhaps for one column.
type privilege struct{ keyword, column string }

func (p privilege) sql() string {
	if p.column == "" {
		return p.keyword
	}
	return p.keyword + " (" + identifier(p.column) + ")"
}

// synonyms are the keywords that a server reports under another name.
func synonyms(keyword string) string {
	return cmp.Or(map[string]string{
		"REPLICATION REPLICA": "REPLICATION SLAVE", "BINLOG MONITOR": "REPLICATION CLIENT", "REPLICA MONITOR": "SLAVE MONITOR",
	}[keyword], keyword)
}

type privileges []privilege

// parsePrivileges reads a list such as "select (a, b), insert". The server judges the keywords;
// here they are only kept from being more than keywords.
func parsePrivileges(list string) (all privileges, err error) {
	for rest := list; rest != "" || all == nil; {
		found := grammar().privilege.FindStringSubmatch(rest)
		if found == nil {
			return nil, fmt.Errorf("Invalid grant: '%s'", list)
		}
		words := strings.Fields(strings.ToUpper(found[1]))
		if len(words) == 0 || slices.Contains(words, "ON") || slices.Contains(words, "TO") || slices.Contains(words, "FROM") {
			return nil, fmt.Errorf("Invalid grant: '%s'", list)
		}
		keyword := strings.Join(words, " ")
		if keyword == "ALL" {
			keyword = allPrivileges
		}
		for column := range strings.SplitSeq(found[2], ",") {
			all = append(all, privilege{keyword, strings.ToLower(strings.Trim(column, " `"))})
		}
		rest = rest[len(found[0]):]
	}
	return all, nil
}

func (all privileges) sql() string {
	parts := make([]string, len(all))
	for i, p := range all {
		parts[i] = p.sql()
	}
	return strings.Join(parts, ", ")
}

// names reports whether p itself is among them.
func (all privileges) names(p privilege) bool {
	if p.keyword == allPrivileges && !slices.Contains(all, p) {
		// MySQL 8 spells out ALL on *.*, and only there do these privileges meet.
		for keyword := range strings.SplitSeq("SELECT,INSERT,UPDATE,DELETE,CREATE,DROP,ALTER,FILE,SUPER,SHUTDOWN,CREATE USER,CREATE TABLESPACE,DROP ROLE", ",") {
			if !slices.Contains(all, privilege{keyword: keyword}) {
				return false
			}
		}
		return true
	}
	return slices.ContainsFunc(all, func(held privilege) bool {
		return synonyms(held.keyword) == synonyms(p.keyword) && held.column == p.column
	})
}

// allow reports whether they name p, or imply it.
func (all privileges) allow(p privilege) bool {
	return all.names(p) || p.keyword != grantOption && slices.Contains(all, privilege{keyword: allPrivileges})
}

// grantLine is a line of SHOW GRANTS.
type grantLine struct {
	privileges
	target, user, host string
}

// parseGrant returns false for a line that grants a role.
func parseGrant(line string) (grantLine, bool) {
	found := grammar().grant.FindStringSubmatch(line)
	if found == nil {
		return grantLine{}, false
	}
	held, err := parsePrivileges(found[1])
	if strings.Contains(line[len(found[0]):], "WITH "+grantOption) {
		held = append(held, privilege{keyword: grantOption})
	}
	return grantLine{held, found[2], strings.Trim(found[3], "'`"), strings.Trim(found[4], "'`")}, err == nil
}

type tokenizeArgs struct {
	Grant string `arg:"grant,required" doc:"A line of SHOW GRANTS."`
}

func tokenizeGrant(_ context.Context, _ *module.Env, a tokenizeArgs) (*value.Dict, error) {
	line, ok := parseGrant(a.Grant)
	if !ok {
		return nil, errors.New("this is no GRANT of privileges to a user")
	}
	var tokens []string
	for _, p := range line.privileges {
		tokens = append(tokens, strings.TrimSuffix(p.keyword+"."+p.column, "."))
	}
	return value.DictOf("user", line.user, "host", line.host, "grant", tokens, "database", line.target), nil
}

type quoteArgs struct {
	Name      string `arg:"identifier,required" doc:"The name."`
	ForGrants bool   `arg:"for_grants" doc:"It names a whole database in a grant, where _ would match any character."`
}

func (a quoteArgs) quoted() string {
	if a.ForGrants {
		return identifier(strings.NewReplacer(`\_`, `\_`, "_", `\_`).Replace(a.Name))
	}
	return identifier(a.Name)
}

func quoteIdentifier(_ context.Context, _ *module.Env, a quoteArgs) (string, error) {
	return a.quoted(), nil
}
