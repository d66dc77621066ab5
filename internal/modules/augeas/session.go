package augeas

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// session is one run of augtool.
type session struct {
	scopeArgs
	lensesArg
	script []string
}

func quote(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`).Replace(word) + `"`
}

func (s *session) add(verb string, words ...string) {
	for _, word := range words {
		verb += " " + quote(word)
	}
	s.script = append(s.script, verb)
}

func (s *session) within(place string) string {
	if s.Context == "" || strings.HasPrefix(place, s.Context) {
		return place
	}
	return strings.TrimSuffix(strings.TrimSuffix(s.Context, "/")+"/"+strings.TrimLeft(place, "/"), "/")
}

// addChange reads a change such as "set port 22".
func (s *session) addChange(change string) error {
	words, err := shell.Split(change)
	if err != nil || len(words) < 2 {
		return errors.New("a change is a command and its arguments, quoted as for a shell")
	}
	switch verb, count := words[0], len(words)-1; {
	case verb == "set" && count == 1:
		s.add("clear", s.within(words[1]))
	case verb == "setm" && count == 2:
		s.add("clearm", s.within(words[1]), words[2])
	case verb == "set" && count == 2, verb == "setm" && count == 3, (verb == "mv" || verb == "move") && count == 2, (verb == "rm" || verb == "remove") && count == 1:
		s.add(strings.Replace(verb, "remove", "rm", 1), append([]string{s.within(words[1])}, words[2:]...)...)
	case (verb == "ins" || verb == "insert") && count == 3:
		s.add("ins", words[1], words[2], s.within(words[3]))
	default:
		return fmt.Errorf("Command %s with %d arguments is not supported", verb, count)
	}
	return nil
}

func (s *session) run(ctx context.Context, run tool.Runner, last ...string) (string, error) {
	line := tool.Line{"augtool"}
	line.Option("--include", s.LoadPath...)
	if s.Lens != "" && s.Context != "" {
		line.Add("--noautoload", "--transform="+s.Lens+" incl "+strings.TrimSuffix(strings.TrimPrefix(s.Context, "/files"), "/"))
	}
	script := strings.Join(slices.Concat(s.script, last), "\n") + "\n"
	result, err := run(ctx, host.Command{Args: line, Stdin: strings.NewReader(script)})
	if err == nil && strings.Contains("\n"+result.Stderr, "\nerror: ") { // Its exit status tells only of the last command.
		err = errors.New(strings.TrimSpace(result.Stderr))
	}
	return result.Stdout, cmp.Or(err, result.Err())
}

// rehearse returns the files that saving would change.
func (s *session) rehearse(ctx context.Context, h *host.Reader) (files []string, err error) {
	out, err := s.run(ctx, h.Probe, "set /augeas/save noop", "save", "print /augeas/events/saved")
	for _, file := range printed(out).Values() {
		files = append(files, strings.TrimPrefix(value.Text(file), "/files"))
	}
	return files, err
}

// save rehearses first, since augtool goes on after a command that fails.
func (s *session) save(ctx context.Context, w *host.Writer) (string, error) {
	if _, err := s.rehearse(ctx, &w.Reader); err != nil {
		return "", err
	}
	return s.run(ctx, w.Run, "save")
}

// printed reads the output of the print command.
func printed(out string) *value.Dict {
	values := value.NewDict()
	for _, line := range tool.Lines(out) {
		place, quoted, hasValue := strings.Cut(line, ` = "`)
		if !strings.HasPrefix(place, "/") {
			continue
		}
		text, err := strconv.Unquote(`"` + quoted)
		if err != nil {
			text = strings.TrimSuffix(quoted, `"`)
		}
		values.Set(place, value.None)
		if hasValue {
			values.Set(place, value.Str(text))
		}
	}
	return values
}
