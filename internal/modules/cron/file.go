package cron

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/source/rendered"
	"github.com/brine-cm/brine/internal/value"
)

type fileArgs struct {
	Source   value.Value `arg:"name,required" doc:"The source of the crontab, or a list of which the first that exists is used."`
	Hash     string      `arg:"source_hash" doc:"The checksum of a remote source, or the address of a file of them."`
	HashName string      `arg:"source_hash_name" doc:"Whose line of that file to take."`
	ownerArg
	Template string      `arg:"template" doc:"The engine that renders the source, such as jinja."`
	Context  *value.Dict `arg:"context" doc:"Variables of the template, over the defaults."`
	Replace  bool        `arg:"replace" default:"true" doc:"Replace a crontab that the user has."`
	Defaults *value.Dict `arg:"defaults" doc:"Variables of the template."`
	Backup   string      `arg:"backup" doc:"With minion or both, keep the old crontab under file_backup in the cache."`
	Rest     *value.Dict `arg:"**kwargs" doc:"Further variables of the template."`
}

func (a fileArgs) text(ctx context.Context, env *module.Env) (string, error) {
	options := source.Options{Hash: a.Hash, HashName: a.HashName}
	found, err := source.Find(ctx, env, a.Source, env.Saltenv(), options)
	if err != nil {
		return "", err
	}
	local, err := found.Fetch(ctx)
	if err != nil {
		return "", err
	}
	variables := a.Rest.Copy()
	variables.Update(value.Merge(value.DeepCopy(a.Defaults.Copy()), a.Context.Copy(), false))
	file, err := rendered.Source(ctx, env, a.Template, found.Location, local, variables)
	text := edit.Parse(file.Text).Text // cron takes neither a byte order mark nor CRLF
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text, err
}

func planFile(ctx context.Context, env *module.Env, a fileArgs) (module.Plan, error) {
	if _, err := env.Host.User(ctx, a.User); err != nil && !env.Foreseen(module.UserThing, a.User) {
		return module.Plan{}, err
	}
	have, err := readText(ctx, env, a.User)
	if err != nil || !a.Replace && have != "" {
		return module.Unchanged("User %s already has a crontab. No changes made", a.User), err
	}
	want, err := a.text(ctx, env)
	if err != nil || want == have {
		return module.Unchanged("Crontab for user %s is in the correct state", a.User), err
	}
	if have == "" {
		have = "\n" // as Salt's diff shows it
	}
	difference := diff.Text(have, want)
	return tool.OneStep("The following values are set to be changed:\ndiff: "+difference+"\n",
		fmt.Sprintf("Crontab for user %s was updated", a.User), a.changes(ctx, env, difference),
		func(ctx context.Context, w *host.Writer) error {
			if err := a.backUp(env, w, have); err != nil {
				return err
			}
			return install(ctx, w, a.User, want)
		}), nil
}

// changes names the owner too, as Salt does where that is not root.
func (a fileArgs) changes(ctx context.Context, env *module.Env, difference string) *value.Dict {
	changes := value.DictOf("diff", difference)
	if user, err := env.Host.User(ctx, a.User); err == nil && user.UID != 0 {
		changes.Update(value.DictOf("user", user.Name, "group", env.Host.GroupName(ctx, user.GID)))
	}
	return changes
}

func (a fileArgs) backUp(env *module.Env, w *host.Writer, text string) error {
	if a.Backup != "minion" && a.Backup != "both" {
		return nil
	}
	folder := filepath.Join(env.Config.Text("cachedir"), "file_backup", "crontabs")
	if err := w.MkdirAll(folder, host.Attributes{Mode: new(host.Mode(0o700))}); err != nil {
		return err
	}
	name := a.User + "_" + time.Now().Format("20060102T150405.000000")
	return w.WriteText(filepath.Join(folder, name), text, host.Attributes{Mode: new(host.Mode(0o600))})
}
