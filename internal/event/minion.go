package event

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// longestTag is the limit, in bytes, of a tag from a minion.
const longestTag = 4096

// masterSubjects are the words after "salt/" under which only the master speaks.
var masterSubjects = []string{
	"auth", "cloud", "cluster", "event", "fileserver", "job", "key", "netapi", "presence", "queue", "reactor", "reactors", "run", "scheduler", "wheel",
}

// CheckMinionTag refuses a tag with which a minion would speak as the master, or as another minion.
func CheckMinionTag(id wire.MinionID, tag string) error {
	if len(tag) > longestTag || strings.ContainsFunc(tag, unicode.IsControl) {
		return fmt.Errorf("a tag has at most %d bytes, and no control character", longestTag)
	}
	words := strings.Split(tag, "/")
	word := func(i int) string {
		if i < len(words) {
			return words[i]
		}
		return ""
	}
	var speaker string
	switch subject := word(1); {
	case word(0) != "salt":
		return nil
	case subject == "minion" || subject == "beacon":
		speaker = word(2)
	case subject == "state_result":
		speaker = word(3)
	case subject == "job" && word(3) == "prog":
		speaker = word(4)
	case !slices.Contains(masterSubjects, subject):
		return nil
	}
	if speaker != string(id) {
		return fmt.Errorf("the tag %q is not one that %s may use", tag, id)
	}
	return nil
}

// FromMinion returns a minion's event as the master shows it. Its "id" is always the sender's.
func FromMinion(id wire.MinionID, sent wire.Event) *value.Dict {
	if sent.Flat {
		data := sent.Data.Dict().Copy()
		data.Set("id", value.Str(id))
		return data
	}
	data, _ := sent.Data.Unpack() // what is malformed shows as None
	shown := value.DictOf("id", id, "tag", sent.Tag, "data", value.OrNone(data), "cmd", "_minion_event", "pretag", value.None)
	if words := strings.SplitN(sent.Tag, "/", 4); len(words) == 4 && words[0] == "salt" && (words[1] == "job" || words[1] == "state_result") {
		shown.Set("jid", value.Str(words[2]))
	}
	return shown
}
