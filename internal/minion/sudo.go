package minion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// runAsSudoUser hands a call to salt-call under sudo_user. That program is all that sudoers needs to allow, as with Salt.
func runAsSudoUser(ctx context.Context, env *module.Env, _ wire.Job, call wire.Call) (result value.Value, retcode int, outputter string) {
	answer, err := askSudo(ctx, env, call)
	if err != nil {
		return value.Str("ERROR: " + secret.Mask(err.Error())), 1, ""
	}
	retcode, _ = value.AsInt(answer.Get("retcode"))
	return answer.Get("return"), retcode, answer.Text("out")
}

func askSudo(ctx context.Context, env *module.Env, call wire.Call) (*value.Dict, error) {
	args, err := call.Args()
	if err = errors.Join(err, checkBlackout(env, call.Function)); err != nil {
		return nil, err
	}
	words, err := asWords(args)
	if err != nil {
		return nil, err
	}
	cfg := env.Config
	command := host.Cmd("sudo", "-n", "-u", cfg.Text("sudo_user"), "salt-call", "--out", "json", "--metadata", "-c", cfg.Dir(), "--args-stdin")
	command.KeepLocale = true
	command.Stdin = strings.NewReader(strings.Join(append([]string{"--", call.Function}, words...), "\n") + "\n")
	ended, err := host.New().Probe(ctx, command)
	if err != nil {
		return nil, err
	}
	printed, _ := pyjson.LoadString(ended.Stdout) // a failure prints none
	if answer, ok := value.Traverse(value.OrNone(printed), "local", ":").(*value.Dict); ok {
		return answer, nil
	}
	return nil, fmt.Errorf("salt-call as the sudo_user %s ended with the status %d: %s", cfg.Text("sudo_user"), ended.Code, strings.TrimSpace(ended.Stderr))
}

// asWords writes arguments as the lines that salt-call reads back unchanged.
func asWords(args module.Args) (words []string, err error) {
	add := func(name string, argument value.Value) {
		word, wordErr := asWord(name, argument)
		words, err = append(words, word), cmp.Or(err, wordErr)
	}
	for _, argument := range args.Positional {
		add("", argument)
	}
	for name, argument := range args.Keywords.Named() {
		add(name, argument)
	}
	return words, err
}

func asWord(name string, argument value.Value) (string, error) {
	quoted, _ := pyjson.Dump(argument, pyjson.Options{}) // what has no JSON is not read back either
	for _, word := range []string{value.String(argument), quoted} {
		if name != "" {
			word = name + "=" + word
		}
		read := module.ParseArgs([]string{word}, nil)
		readBack := read.Keywords.Get(name)
		if name == "" && len(read.Positional) == 1 {
			readBack = read.Positional[0]
		}
		if readBack != nil && value.Repr(readBack) == value.Repr(argument) && !strings.ContainsAny(word, "\r\n") {
			return word, nil
		}
	}
	return "", fmt.Errorf("under sudo_user, an argument must have a form on salt-call's command line, and this %s has none", argument.TypeName())
}
