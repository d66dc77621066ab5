package jenkins

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/tool"
)

// outline lists a document's elements and text, without what Jenkins rewrites: its declaration, comments and white space.
func outline(document string) (lines []string, err error) {
	// Jenkins declares XML 1.1, which the decoder refuses.
	if rest, declared := strings.CutPrefix(strings.TrimLeft(document, "\ufeff \r\n"), "<?xml"); declared {
		_, document, _ = strings.Cut(rest, "?>")
	}
	for decoder := xml.NewDecoder(strings.NewReader(document)); err == nil; {
		var token xml.Token
		token, err = decoder.Token()
		switch token := token.(type) {
		case xml.StartElement, xml.EndElement:
			lines = append(lines, fmt.Sprint(token))
		case xml.CharData:
			if text := strings.TrimSpace(string(token)); text != "" {
				lines = append(lines, text)
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return lines, nil
	}
	return nil, fmt.Errorf("the job's XML is not well formed: %w", err)
}

func planPresent(ctx context.Context, env *module.Env, a jobArgs) (module.Plan, error) {
	wanted, readErr := a.read(ctx, env)
	wantedOutline, err := outline(wanted)
	if err = cmp.Or(readErr, err); err != nil {
		return module.Plan{}, err
	}
	current, err := config(ctx, env, a.nameArg)
	isNew, done := errors.Is(err, errNotFound), "updated"
	if isNew {
		current, done = "", "added"
	}
	plan := module.Plan{Pending: "Job '" + a.Name + "' would be " + done + ".", Comment: "Job '" + a.Name + "' " + done + "."}
	if err != nil && !isNew {
		return tool.Doubtful(plan.Pending, err), nil
	}
	if currentOutline, _ := outline(current); slices.Equal(currentOutline, wantedOutline) { // One that cannot be read is replaced.
		return module.Unchanged("Job %s is up to date.", a.Name), nil
	}
	plan.Add(a.Name, diff.Text(current, wanted), tool.Calls(env, save(isNew), a))
	return plan, nil
}

func planAbsent(ctx context.Context, env *module.Env, a nameArg) (module.Plan, error) {
	found, err := exists(ctx, env, a)
	return tool.Deed{
		Pending: "Job '" + a.Name + "' would be deleted.", Done: "Job '" + a.Name + "' deleted.", Key: a.Name, Change: "deleted",
		Do: tool.Calls(env, onJob("doDelete"), a),
	}.Plan(found, err, "Job '"+a.Name+"' already absent.")
}
