package file

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

type decodeArgs struct {
	fileArg
	Data      module.Secret `arg:"encoded_data" doc:"The encoded content."`
	PillarKey string        `arg:"contents_pillar" doc:"The pillar key that holds it."`
	Encoding  string        `arg:"encoding_type" default:"base64" doc:"How it is encoded. Only base64 exists."`
	Checksum  string        `arg:"checksum" default:"md5" doc:"The algorithm of the checksums in the changes."`
}

func (a decodeArgs) content(env *module.Env) (string, error) {
	encoded := string(a.Data)
	switch {
	case a.Encoding != "base64":
		return "", fmt.Errorf("encoding_type must be base64, not %s", a.Encoding)
	case (a.Data == "") == (a.PillarKey == ""):
		return "", errors.New("Specify either the 'encoded_data' or 'contents_pillar' argument")
	case a.PillarKey != "":
		found := value.Traverse(env.Pillar, a.PillarKey, ":")
		if found == nil {
			return "", fmt.Errorf("Pillar %s does not exist", a.PillarKey)
		}
		encoded = value.Text(found)
	}
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), ""))
	return string(data), err
}

func planDecode(_ context.Context, env *module.Env, a decodeArgs) (module.Plan, error) {
	content, err := a.content(env)
	if err != nil {
		return module.Plan{}, err
	}
	after, err := source.Sum(strings.NewReader(content), a.Checksum)
	if err != nil {
		return module.Plan{}, err
	}
	before, err := source.SumFile(a.Name, a.Checksum)
	if err != nil && !manage.IsAbsent(err) || before == after {
		return module.Unchanged("File is in the correct state."), err
	}
	changes := value.DictOf("old", tool.OrNone(before.Hex), "new", after.Hex)
	plan := module.Plan{Comment: "File was updated.", Pending: "File is set to be updated.", Creates: created(env, module.FileThing, a.Name)}
	if before.IsSet() {
		plan.Changes = changes
	}
	plan.Do(func(_ context.Context, w *host.Writer, out *module.Outcome) error {
		err := w.WriteText(a.Name, content, host.Attributes{})
		if err == nil {
			out.Changes.Update(changes)
		}
		return err
	})
	return plan, nil
}
