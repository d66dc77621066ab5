package returner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/syslog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// appendToFile adds a line of JSON for each record, in one write, so that those of two jobs do not mix.
func appendToFile(_ context.Context, env *module.Env, o options, records []*value.Dict) error {
	var lines strings.Builder
	for _, record := range records {
		line, err := toJSON(record)
		if err != nil {
			return err
		}
		lines.WriteString(line + "\n")
	}
	path := cmp.Or(o.text("filename"), filepath.Join(env.Config.Text("root_dir"), "var/log/salt/events"))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(lines.String())
	return errors.Join(err, file.Close())
}

// levelNames are those of syslog, in the order of their numbers.
const levelNames = "EMERG ALERT CRIT ERR WARNING NOTICE INFO DEBUG"

func writeToSyslog(_ context.Context, _ *module.Env, o options, records []*value.Dict) error {
	levelName := cmp.Or(o.text("level"), "LOG_INFO")
	level := slices.Index(strings.Fields(levelNames), strings.TrimPrefix(levelName, "LOG_"))
	if level < 0 {
		return fmt.Errorf("%s is not a syslog level, such as LOG_INFO", levelName)
	}
	facility, err := logging.Facility(cmp.Or(o.text("facility"), "LOG_USER"))
	if err != nil {
		return err
	}
	log, err := syslog.New(facility|syslog.Priority(level), cmp.Or(o.text("tag"), "salt-minion"))
	if err != nil {
		return err
	}
	for i := 0; i < len(records) && err == nil; i++ {
		var line string
		if line, err = toJSON(records[i]); err == nil {
			_, err = log.Write([]byte(line))
		}
	}
	return errors.Join(err, log.Close())
}

// postToWebhook sends each record as the JSON body of a request.
func postToWebhook(ctx context.Context, env *module.Env, o options, records []*value.Dict) error {
	if o.text("url") == "" {
		return errors.New("the setting webhook.url is missing")
	}
	given, _ := o.get("headers").(*value.Dict)
	headers := value.DictOf("Content-Type", "application/json")
	headers.Update(given)
	request := value.DictOf("url", o.text("url"), "method", http.MethodPost, "header_dict", headers, "status", true, "raise_error", false)
	for _, name := range []string{"username", "password", "verify_ssl", "ca_bundle"} {
		if setting := o.get(name); setting != nil {
			request.Set(name, setting)
		}
	}
	for _, record := range records {
		body, err := toJSON(record)
		if err != nil {
			return err
		}
		request.Set("data", value.Str(body))
		answer, err := env.Call(ctx, "http.query", module.Args{Keywords: request})
		if err != nil {
			return err
		}
		response, _ := answer.(*value.Dict)
		if status, _ := value.AsInt(response.Get("status")); status < http.StatusOK || status >= http.StatusMultipleChoices {
			return errors.New(cmp.Or(response.Text("error"), fmt.Sprint("the server answered with status ", status)))
		}
	}
	return nil
}
