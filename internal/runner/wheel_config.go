package runner

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

func settingFunctions() []*module.Function {
	return []*module.Function{
		module.Query("config.values", "Return the master's settings.", allSettings),
		module.Action("config.update_config", "Write settings to a file in master.d, for the master's next start.", writeSettings),
		module.Action("config.apply", "Write one setting to the master's main file, for its next start.", applySetting),
	}
}

func allSettings(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	return env.Config.Opts, nil
}

type settingsArgs struct {
	Name     string      `arg:"file_name,required" doc:"The file's name, without .conf."`
	Settings *value.Dict `arg:"yaml_contents,required" doc:"The settings."`
}

func writeSettings(_ context.Context, env *module.Env, w *host.Writer, a settingsArgs) (string, error) {
	name := a.Name + ".conf"
	folder := filepath.Join(env.Config.Dir(), filepath.Dir(env.Config.Text("default_include")))
	if name != filepath.Base(name) {
		return "", fmt.Errorf("Invalid path: %s", name)
	}
	if err := w.MkdirAll(folder, host.Attributes{}); err != nil {
		return "", err
	}
	return "Wrote " + name, w.WriteText(filepath.Join(folder, name), yaml.Dump(a.Settings, yaml.DumpOptions{}), host.Attributes{})
}

type applyArgs struct {
	Key   string      `arg:"key,required" doc:"The setting."`
	Value value.Value `arg:"value,required" doc:"Its value."`
}

// applySetting leaves the file's comments and other settings as they are written.
func applySetting(_ context.Context, env *module.Env, w *host.Writer, a applyArgs) (value.Value, error) {
	path := env.Config.Text("conf_file")
	before, err := env.Host.ReadText(path)
	if err != nil {
		return nil, err
	}
	after := withoutSetting(before, a.Key) + yaml.Dump(value.DictOf(a.Key, a.Value), yaml.DumpOptions{})
	was, wasErr := yaml.LoadString(before)
	is, err := yaml.LoadString(after)
	wanted, _ := was.(*value.Dict)
	wanted = wanted.Copy()
	wanted.Set(a.Key, a.Value)
	if wasErr != nil || err != nil || !value.Equal(wanted, is) {
		return nil, fmt.Errorf("%s is written in a way that does not let '%s' be set alone; use config.update_config", path, a.Key)
	}
	return value.None, w.WriteText(path, after, host.Attributes{})
}

// withoutSetting drops a key at the top of YAML text, and the lines that belong to it.
func withoutSetting(text, key string) string {
	var kept strings.Builder
	var isInside bool
	for line := range strings.Lines(text) {
		isRemark := strings.TrimSpace(line) == "" || line[0] == '#'
		if !isRemark && line[0] != ' ' && line[0] != '-' {
			isInside = strings.HasPrefix(line, key+":")
		}
		if isRemark || !isInside {
			kept.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	return kept.String()
}
