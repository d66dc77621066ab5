package ssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

var errInvalidKey = errors.New("Invalid public ssh key, most likely has spaces or invalid syntax")

type placementArgs struct {
	userArg
	kindArgs
	Source string `arg:"source" doc:"A file of public keys, used in place of the name."`
	optionsArg
	configArg
	_ struct{} `arg:"fingerprint_hash_type,inert"`
}

// keys returns the keys that a state names, and what its report calls them.
func (a placementArgs) keys(ctx context.Context, env *module.Env, name string) ([]authorizedKey, string, error) {
	options := strings.Join(a.Options, ",")
	if a.Source != "" {
		keys, err := readKeys(ctx, env, a.Source, "")
		for i := range keys {
			keys[i].options = cmp.Or(keys[i].options, options)
			err = cmp.Or(err, keys[i].check())
		}
		return keys, name, err
	}
	key, isWholeLine := parseKey(name)
	if !isWholeLine {
		text, comment := cutWord(name)
		key, err := newKey(text, kindArgs{a.Kind, cmp.Or(comment, a.Comment)}, a.optionsArg)
		return []authorizedKey{key}, text, err
	}
	key.options, key.comment = cmp.Or(key.options, options), cmp.Or(key.comment, strings.TrimSpace(a.Comment))
	return []authorizedKey{key}, key.key, key.check()
}

// plan puts the named keys into the file's lines, and words that as ssh_auth.present does.
func (a placementArgs) plan(ctx context.Context, env *module.Env, file keyFile, name string) (module.Plan, *value.Dict, error) {
	keys, name, err := a.keys(ctx, env, name)
	if err != nil {
		return module.Plan{}, nil, err
	}
	var pending strings.Builder
	verb, change := "added", "New"
	for _, key := range keys {
		needed := file.authorize(key)
		if needed != needsNothing {
			fmt.Fprintf(&pending, "Set to %s: %s\n", needed, key.key)
		}
		if needed == needsUpdating {
			verb, change = "updated", "Updated"
		}
	}
	if pending.Len() == 0 {
		comment := fmt.Sprintf("The authorized host key %s is already present for user %s", name, a.User)
		return tool.Settled(comment, a.ifSourced(comment, "All host keys in file %s are already present")), nil, nil
	}
	if a.Source == "" {
		pending.Reset()
		fmt.Fprintf(&pending, "Key %s for user %s is set to be %s", name, a.User, verb)
	}
	changes := value.DictOf(name, change)
	return tool.OneStep(pending.String(), fmt.Sprintf("The authorized host key %s for user %s was %s", name, a.User, verb), changes, file.save), changes, nil
}

func (a placementArgs) ifSourced(otherwise, format string) string {
	if a.Source == "" {
		return otherwise
	}
	return fmt.Sprintf(format, source.Redact(a.Source))
}

type keyStateArgs struct {
	Name string `arg:"name,required" doc:"The key in base64, or a whole line with its options, type and comment."`
	placementArgs
	module.Lenient
}

func planKey(ctx context.Context, env *module.Env, a keyStateArgs) (module.Plan, error) {
	file, err := openKeyFile(ctx, env, a.User, a.Config)
	if err != nil {
		return module.Plan{}, err
	}
	plan, _, err := a.plan(ctx, env, file, a.Name)
	plan.Creates = []module.Thing{{Kind: module.FileThing, Name: file.Path}}
	return plan, err
}

func planNoKey(ctx context.Context, env *module.Env, a keyStateArgs) (module.Plan, error) {
	keys, name, err := a.keys(ctx, env, a.Name)
	if a.Source == "" {
		err = nil // What is no key is absent.
	}
	file, openErr := openKeyFile(ctx, env, a.User, a.Config)
	var pending string
	for _, key := range keys {
		if file.revoke(key) {
			pending += "Set to remove: " + key.key + "\n"
		}
	}
	if err = cmp.Or(err, openErr); err != nil || pending == "" {
		return tool.Settled("Key not present", a.ifSourced("Key is already absent", "All host keys in file %s are already absent")), err
	}
	if a.Source == "" {
		pending = fmt.Sprintf("Key %s for user %s is set for removal", name, a.User)
	}
	return tool.OneStep(pending, "Key removed", value.DictOf(name, "Removed"), file.save), nil
}

type exactKeysArgs struct {
	Name string   `arg:"name" doc:"Only a label."`
	Keys []string `arg:"ssh_keys,required" doc:"The keys, each written as the name of ssh_auth.present."`
	placementArgs
	module.Lenient
}

// kept returns the keys that may stay, in base64: those that are listed, and those of the source.
func (a exactKeysArgs) kept(ctx context.Context, env *module.Env) (kept []string, err error) {
	for _, name := range a.Keys {
		keys, _, err := a.keys(ctx, env, name)
		if err != nil {
			return nil, err
		}
		for _, key := range keys {
			kept = append(kept, key.key)
		}
		if a.Source != "" { // The name has not been read, and may be a mere label.
			kept = append(kept, strings.Fields(name)...)
		}
	}
	return kept, nil
}

func planExactKeys(ctx context.Context, env *module.Env, a exactKeysArgs) (module.Plan, error) {
	if len(a.Keys) == 0 && a.Source != "" { // Otherwise the source would go unread, and every key be removed.
		a.Keys = []string{source.Redact(a.Source)}
	}
	file, err := openKeyFile(ctx, env, a.User, a.Config)
	if err != nil {
		return module.Plan{}, err
	}
	kept, err := a.kept(ctx, env)
	if err != nil {
		return module.Plan{}, err
	}
	var pending, done []string
	changes := value.NewDict()
	for _, key := range keysOf(file.Lines) {
		if !slices.Contains(kept, key.key) && file.revoke(key) {
			changes.Set(key.key, value.Str("Key removed"))
			pending = append(pending, key.key+" Key set for removal")
		}
	}
	for _, name := range a.Keys {
		plan, changed, err := a.plan(ctx, env, file, name)
		if err != nil {
			return plan, err
		}
		changes.Update(changed)
		if changed == nil {
			done = append(done, plan.Comment)
		}
		pending = append(pending, cmp.Or(plan.Pending, plan.Comment))
	}
	plan := module.Plan{Comment: strings.Join(done, "\n")}
	if changes.Len() > 0 {
		plan = tool.OneStep(strings.Join(pending, "\n"), plan.Comment, changes, file.save)
	}
	plan.Name = value.Str("")
	return plan, nil
}
