package runner

import (
	"context"
	"errors"
	"io/fs"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

type generateArgs struct {
	ID    string `arg:"id_,alias=id" doc:"The minion's id."`
	Bits  int    `arg:"keysize" default:"2048" doc:"The key's size."`
	Force bool   `arg:"force" doc:"For key.gen_accept, replace a key that is accepted already."`
}

func generateKey(_ context.Context, _ *module.Env, a generateArgs) (*value.Dict, error) {
	pair, err := keys.NewPair(a.Bits)
	secret.Note(value.Str(pair.Private)) // for a runner or a step that passes it on in its own return
	return value.DictOf("priv", pair.Private, "pub", pair.Public), err
}

func generateAndAccept(ctx context.Context, env *module.Env, _ *host.Writer, a generateArgs) (*value.Dict, error) {
	return withKeys(func(ctx context.Context, env *module.Env, ring keys.Ring, a generateArgs) (*value.Dict, error) {
		id, err := wire.ParseMinionID(a.ID)
		if err != nil {
			return nil, err
		}
		if _, err := ring.Read(id, keys.Accepted); !errors.Is(err, fs.ErrNotExist) && !a.Force {
			return value.NewDict(), err
		}
		pair, err := generateKey(ctx, env, a)
		if err == nil {
			err = ring.Write(id, keys.Accepted, pair.Text("pub"))
		}
		if err == nil {
			master(env).AnnounceKeys(ctx, []wire.Event{control.KeyEvent("accept", id)})
		}
		return pair, err
	})(ctx, env, a)
}

type keyFileArgs struct {
	Folder string   `arg:"keydir" default:"." doc:"The folder."`
	Name   string   `arg:"keyname,required" doc:"The files' name, before .pem and .pub."`
	Bits   int      `arg:"keysize" default:"2048" doc:"The key's size."`
	_      struct{} `arg:"user,unsupported"`
}

func generateFiles(_ context.Context, env *module.Env, _ *host.Writer, a keyFileArgs) (string, error) {
	return keys.Preseed(a.Folder, a.Name, a.Bits, env.Config.Text("hash_type"))
}

type signatureArgs struct {
	Private    string   `arg:"priv" doc:"The file of the key to sign with; master_sign.pem, if not given."`
	Public     string   `arg:"pub" doc:"The file of the key to sign; master.pub, if not given."`
	Folder     string   `arg:"signature_path" doc:"Where to put the signature; pki_dir, if not given."`
	MakeSigner bool     `arg:"auto_create" doc:"Make master_sign.pem if there is none."`
	_          struct{} `arg:"keysize,unsupported"`
}

func generateSignature(_ context.Context, env *module.Env, _ *host.Writer, a signatureArgs) (bool, error) {
	return true, keys.Signing{Private: a.Private, Public: a.Public, Folder: a.Folder, MakeSigner: a.MakeSigner}.Write(env.Config)
}
