// Package pdbedit holds the pdbedit.* functions and states, for Samba's accounts.
package pdbedit

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"

	"golang.org/x/crypto/md4" //nolint:staticcheck // an NT hash is MD4

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the pdbedit module.
func Module() module.Module {
	managed := module.DefineState("pdbedit.managed", "Keep a Samba account, with its password and settings.", planManaged)
	return module.Module{
		Available: module.NeedsProgram("pdbedit"),
		Functions: []*module.Function{
			module.Query("pdbedit.generate_nt_hash", "Return the NT hash of a password.", generateHash),
			module.Query("pdbedit.list", "Describe the accounts, or list their names.", list),
			module.Query("pdbedit.get", "Describe an account.", get),
			module.Action("pdbedit.create", "Create an account, or set its password.", modify),
			module.Action("pdbedit.modify", "Change an account; with a password, create it if need be.", modify).
				Ordered("login password password_hashed domain profile script drive homedir fullname"),
			module.Action("pdbedit.delete", "Delete an account.", remove),
		},
		States: []*module.State{
			managed, managed.Alias("pdbedit.present"),
			module.DefineState("pdbedit.absent", "Keep a Samba account away.", planAbsent),
		},
	}
}

type passwordArg struct {
	Password module.Secret `arg:"password,required" doc:"The password."`
}

func ntHash(password module.Secret) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(string(password))) {
		encoded = binary.LittleEndian.AppendUint16(encoded, unit)
	}
	digest := md4.New()
	digest.Write(encoded)
	return fmt.Sprintf("%X", digest.Sum(nil))
}

func generateHash(_ context.Context, _ *module.Env, a passwordArg) (string, error) {
	return ntHash(a.Password), nil
}

type hashesArg struct {
	Hashes bool `arg:"hashes" doc:"Include the hashes of passwords."`
}

// accounts describes each account by pdbedit's labels, in lower case.
func (a hashesArg) accounts(ctx context.Context, env *module.Env) (*value.Dict, error) {
	line := tool.Line{"pdbedit", "--list", "--verbose"}
	line.Flag("--smbpasswd-style", a.Hashes)
	out, err := tool.Ask(ctx, env.Host, line...)
	accounts, current := value.NewDict(), value.NewDict()
	for _, line := range tool.Lines(out) {
		label, text, found := strings.Cut(line, ":")
		label = strings.ToLower(strings.TrimSpace(label))
		text = strings.TrimSpace(text)
		if label == "unix username" {
			current = accounts.Child(text)
		}
		if found {
			current.Set(label, value.Str(text))
		}
	}
	return accounts, err
}

type listArgs struct {
	Verbose bool `arg:"verbose" default:"true" doc:"Describe them."`
	hashesArg
}

func list(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
	accounts, err := a.accounts(ctx, env)
	if a.Verbose {
		return accounts, err
	}
	return value.NewList(accounts.Keys()...), err
}

type loginArg struct {
	Login string `arg:"name,required,alias=login" doc:"The account."`
}

type getArgs struct {
	loginArg
	hashesArg
}

func get(ctx context.Context, env *module.Env, a getArgs) (*value.Dict, error) {
	accounts, err := a.accounts(ctx, env)
	return accounts.Child(a.Login), err
}

func (a loginArg) describe(ctx context.Context, env *module.Env) (*value.Dict, error) {
	return get(ctx, env, getArgs{a, hashesArg{true}})
}

func planAbsent(ctx context.Context, env *module.Env, a loginArg) (module.Plan, error) {
	if account, err := a.describe(ctx, env); err != nil || account.Len() == 0 {
		return module.Unchanged("account %s is absent", a.Login), err
	}
	plan := module.Plan{Pending: "account " + a.Login + " would be deleted"}
	plan.Add(a.Login, "deleted", tool.Runs("pdbedit", "--delete", "--user="+a.Login))
	return plan, nil
}

func remove(ctx context.Context, env *module.Env, w *host.Writer, a loginArg) (*value.Dict, error) {
	if account, err := a.describe(ctx, env); err != nil || account.Len() == 0 {
		return value.DictOf(a.Login, "absent"), err
	}
	return value.DictOf(a.Login, "deleted"), w.Do(ctx, host.Cmd("pdbedit", "--delete", "--user="+a.Login))
}
