package pkgrepo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

func download(ctx context.Context, env *module.Env, address string) (string, error) {
	location, err := source.Parse(address, env.Saltenv())
	if err != nil {
		return "", err
	}
	return source.ReadText(ctx, env, location, source.Options{})
}

// lookupURL is where an HKP server has a key.
func lookupURL(server, id string) string {
	scheme, name, ok := strings.Cut(server, "://")
	if !ok {
		scheme, name = "hkp", server
	}
	if name = strings.TrimRight(name, "/"); scheme == "hkp" && !strings.Contains(name, ":") {
		name += ":11371"
	}
	id = strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(id, " ", "")), "0x")
	return strings.Replace(scheme, "hkp", "http", 1) + "://" + name + "/pks/lookup?op=get&options=mr&search=0x" + url.QueryEscape(id)
}

// fetchKeys gets the keys that the arguments name.
func fetchKeys(ctx context.Context, env *module.Env, a aptArgs) ([]key, error) {
	keys, err := parseKeys(a.KeyText)
	if err != nil {
		return nil, fmt.Errorf("key_text: %w", err)
	}
	addresses := slices.Clone(a.KeyURL)
	for _, id := range a.KeyIDs {
		addresses = append(addresses, lookupURL(a.KeyServer, id))
	}
	for i, address := range addresses {
		text, err := download(ctx, env, address)
		if err != nil {
			return nil, err
		}
		fetched, err := parseKeys(text)
		if i >= len(a.KeyURL) { // a key server is not trusted to send only what was asked for
			fetched = slices.DeleteFunc(fetched, func(k key) bool { return !k.matches(a.KeyIDs[i-len(a.KeyURL)]) })
		}
		if err != nil || len(fetched) == 0 {
			return nil, fmt.Errorf("Could not add key %s: %w", source.Redact(address), cmp.Or(err, errors.New("it does not hold that key")))
		}
		keys = append(keys, fetched...)
	}
	return keys, nil
}

// storeKeys adds keys to a keyring, in place of older copies. Without one, each
// goes into a file of its own that apt trusts for every repository, as apt-key did.
func storeKeys(w *host.Writer, keyring string, keys []key) error {
	for _, k := range keys {
		path := cmp.Or(keyring, filepath.Join(trustedKeys, k.fingerprints[0]+".gpg"))
		others := slices.DeleteFunc(keysIn(&w.Reader, path), func(old key) bool { return old.matches(k.fingerprints[0]) })
		if err := writeKeyring(w, path, append(others, k)); err != nil {
			return err
		}
	}
	return nil
}

func (a aptArgs) checkKeys() error {
	ways := slices.DeleteFunc([]bool{len(a.KeyURL) > 0, a.KeyText != "", len(a.KeyIDs) > 0}, func(given bool) bool { return !given })
	switch {
	case len(ways) > 1:
		return errors.New(`You may use only one of "key_url", "key_text" and "keyid"`)
	case len(a.KeyIDs) > 0 && a.KeyServer == "":
		return errors.New("both keyserver and keyid options required.")
	case !a.InsecureKey && slices.ContainsFunc(a.KeyURL, func(address string) bool { return strings.HasPrefix(address, "http:") }):
		return errors.New("a key_url of plain http needs allow_insecure_key")
	}
	return nil
}

// planKey adds the step that stores the repository's key: when its line is
// written, and when the keyring that the line names is missing.
func (r apt) planKey(plan *module.Plan, a args, wanted aptSource, settled bool) error {
	keyring, archive := wanted.option("signed-by"), ppaOf(a)
	if !filepath.IsAbs(keyring) {
		keyring = "" // a fingerprint, which picks among the trusted keys
	}
	if archive != "" && a.KeyServer == "" {
		a.KeyServer = ubuntuKeyServer
	}
	named := len(a.KeyURL)+len(a.KeyIDs)+len(a.KeyText) > 0
	hasKey := named || archive != ""
	isStored := settled && (keyring == "" || r.env.Host.Exists(keyring))
	if err := a.checkKeys(); err != nil || !hasKey || isStored {
		return err
	}
	store := func(ctx context.Context, w *host.Writer) error {
		if !named {
			id, err := r.ppaKeyID(ctx, archive)
			if err != nil {
				return err
			}
			a.KeyIDs = []string{id}
		}
		keys, err := fetchKeys(ctx, r.env, a.aptArgs)
		if err != nil {
			return fmt.Errorf("Failed to configure repo '%s': %w", redact(a.Name), err)
		}
		return storeKeys(w, keyring, keys)
	}
	if settled {
		plan.Add("key", keyring, store)
	} else {
		plan.Do(func(ctx context.Context, w *host.Writer, _ *module.Outcome) error { return store(ctx, w) })
	}
	return nil
}

type keyFolderArgs struct {
	AptKey bool   `arg:"aptkey" default:"true" doc:"Use the keys that apt trusts for every repository, rather than keydir."`
	KeyDir string `arg:"keydir" default:"/etc/apt/keyrings" doc:"The folder of keyrings for signed-by."`
}

func (a keyFolderArgs) folder() string {
	if a.AptKey {
		return ""
	}
	return a.KeyDir
}

func getKeys(_ context.Context, env *module.Env, a keyFolderArgs) (*value.Dict, error) {
	byID := value.NewDict()
	for _, path := range keyrings(env.Host, a.folder()) {
		for _, k := range keysIn(env.Host, path) {
			bits, _ := k.primary.BitLength() // 0 for an algorithm without one
			byID.Set(k.primary.KeyIdString(), value.DictOf("algorithm", int(k.primary.PubKeyAlgo), "bits", bits, "keyid", k.primary.KeyIdString(),
				"date_creation", k.primary.CreationTime.Unix(), "fingerprint", k.fingerprints[0], "uid", k.userID))
		}
	}
	return byID, nil
}

type addKeyArgs struct {
	Path      []string `arg:"path" doc:"The key's address."`
	Text      string   `arg:"text" doc:"The key, armoured."`
	KeyServer string   `arg:"keyserver" doc:"An HKP server."`
	KeyIDs    []string `arg:"keyid" doc:"The key to get from it."`
	Saltenv   string   `arg:"saltenv" doc:"The environment of a salt:// path."`
	keyFolderArgs
	KeyFile string `arg:"keyfile" doc:"The keyring's name in keydir. By default the path's."`
}

func addKey(ctx context.Context, outer *module.Env, w *host.Writer, a addKeyArgs) (bool, error) {
	env := *outer
	env.Config = outer.Config.With(value.DictOf("saltenv", cmp.Or(a.Saltenv, outer.Saltenv())))
	wanted := aptArgs{KeyURL: a.Path, KeyText: a.Text, InsecureKey: true}
	if len(a.Path)+len(a.Text) == 0 {
		wanted.KeyIDs, wanted.KeyServer = a.KeyIDs, a.KeyServer
	}
	if err := wanted.checkKeys(); err != nil {
		return false, err
	}
	keys, err := fetchKeys(ctx, &env, wanted)
	if err != nil || len(keys) == 0 {
		return false, cmp.Or(err, errors.New("one of path, text and keyid is needed"))
	}
	keyring := ""
	if !a.AptKey {
		keyring = filepath.Join(a.KeyDir, filepath.Base(cmp.Or(a.KeyFile, strings.Join(a.Path, ""), keys[0].fingerprints[0]+".gpg")))
	}
	return true, storeKeys(w, keyring, keys)
}

type delKeyArgs struct {
	Name string `arg:"name" doc:"With keyid_ppa, the archive, as ppa:owner/name."`
	keyFolderArgs
	KeyID    string `arg:"keyid" doc:"The key."`
	KeyOfPPA bool   `arg:"keyid_ppa" doc:"Take the key of the named archive."`
}

func delKey(ctx context.Context, env *module.Env, w *host.Writer, a delKeyArgs) (id string, err error) {
	id = a.KeyID
	if a.KeyOfPPA {
		id, err = apt{env}.ppaKeyID(ctx, a.Name)
	}
	if err != nil || id == "" {
		return "", cmp.Or(err, errors.New("keyid or keyid_ppa and PPA name must be passed"))
	}
	return id, removeKey(w, id, keyrings(env.Host, a.folder()))
}
