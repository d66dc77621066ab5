package gpg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/brine-cm/brine/internal/host"
)

// OpenPGP's packet types.
const (
	secretKeyTag    = 5
	publicKeyTag    = 6
	secretSubkeyTag = 7
	publicSubkeyTag = 14
)

var errPassphrase = errors.New("the key has a passphrase, or is on a card")

// Open reads a GnuPG home folder. GnuPG 1 keeps whole secret keys in
// secring.gpg. Later versions keep only their secret numbers, in
// private-keys-v1.d, and the rest in pubring.kbx or pubring.gpg.
func Open(machine *host.Reader, folder string) (*Keyring, error) {
	if _, err := machine.ReadDir(folder); err != nil {
		return nil, fmt.Errorf("gpg_keydir: %w", err)
	}
	k := &Keyring{folder: folder}
	read := func(path string) []byte {
		data, err := machine.ReadFile(path)
		if !errors.Is(err, fs.ErrNotExist) {
			k.note(path, err)
		}
		return data
	}
	secring := filepath.Join(folder, "secring.gpg")
	for _, body := range packetBodies(read(secring), secretKeyTag, secretSubkeyTag) {
		k.note(secring, k.add(body))
	}
	var public [][]byte
	for _, block := range append(keyboxBlocks(read(filepath.Join(folder, "pubring.kbx"))), read(filepath.Join(folder, "pubring.gpg"))) {
		public = append(public, packetBodies(block, publicKeyTag, publicSubkeyTag)...)
	}
	agentFolder := filepath.Join(folder, "private-keys-v1.d")
	entries, err := machine.ReadDir(agentFolder)
	if !errors.Is(err, fs.ErrNotExist) {
		k.note(agentFolder, err)
	}
	for _, entry := range entries {
		if path := filepath.Join(agentFolder, entry.Name()); filepath.Ext(path) == ".key" {
			k.note(path, k.addFromAgent(read(path), public))
		}
	}
	return k, nil
}

func (k *Keyring) note(path string, err error) {
	if err != nil {
		k.unusable = append(k.unusable, fmt.Errorf("%s: %w", path, err))
	}
}

// packetBodies returns the packets of the given types, up to the first that is damaged.
func packetBodies(data []byte, tags ...uint8) (bodies [][]byte) {
	for packets := packet.NewOpaqueReader(bytes.NewReader(data)); ; {
		next, err := packets.Next()
		if err != nil {
			return bodies
		}
		if slices.Contains(tags, next.Tag) {
			bodies = append(bodies, next.Contents)
		}
	}
}

// keyboxBlocks returns the OpenPGP data in a keybox. Each record starts with its
// length and type, and one of OpenPGP then says where in it the data lies.
func keyboxBlocks(keybox []byte) (blocks [][]byte) {
	const headerSize, openPGPRecord = 16, 2
	number := func(at int) int { return int(binary.BigEndian.Uint32(keybox[at:])) }
	for len(keybox) >= headerSize && number(0) >= headerSize && number(0) <= len(keybox) {
		if start, end := number(8), number(8)+number(12); keybox[4] == openPGPRecord && end <= number(0) {
			blocks = append(blocks, keybox[start:end])
		}
		keybox = keybox[number(0):]
	}
	return blocks
}

// add reads the body of a secret key packet.
func (k *Keyring) add(body []byte) error {
	var framed bytes.Buffer
	if err := (&packet.OpaquePacket{Tag: secretSubkeyTag, Contents: body}).Serialize(&framed); err != nil {
		return err
	}
	parsed, err := packet.Read(&framed)
	secret, ok := parsed.(*packet.PrivateKey)
	switch {
	case err != nil || !ok:
		return fmt.Errorf("the key cannot be read: %w", err)
	case secret.Encrypted || secret.Dummy():
		return errPassphrase
	}
	k.keys = append(k.keys, secret)
	return nil
}

// addFromAgent joins the secret numbers in one of gpg-agent's files with the public key that they belong to.
func (k *Keyring) addFromAgent(file []byte, public [][]byte) error {
	parameters, err := agentParameters(file)
	if err != nil {
		return err
	}
	identifying, secrets := keyNumbers(parameters)
	if identifying == "" || secrets == nil {
		return errPassphrase
	}
	owner := slices.IndexFunc(public, func(body []byte) bool { return bytes.Contains(body, []byte(strings.TrimLeft(identifying, "\x00"))) })
	if owner < 0 {
		return errors.New("its public key is in neither pubring.kbx nor pubring.gpg (keyboxd is not supported)")
	}
	var encoded []byte
	for _, secret := range secrets {
		number := new(big.Int).SetBytes([]byte(secret))
		encoded = append(binary.BigEndian.AppendUint16(encoded, uint16(number.BitLen())), number.Bytes()...)
	}
	var checksum uint16
	for _, b := range encoded {
		checksum += uint16(b)
	}
	const unprotected = 0
	return k.add(binary.BigEndian.AppendUint16(slices.Concat(public[owner], []byte{unprotected}, encoded), checksum))
}

// keyNumbers returns a public number that identifies a key, and its secret
// numbers in OpenPGP's order. Those are nil if they are encrypted.
func keyNumbers(parameters map[string][]string) (identifying string, secrets []string) {
	publicName, secretNames := "q", []string{"d"} // an elliptic curve
	if parameters["n"] != nil {
		publicName, secretNames = "n", []string{"d", "p", "q", "u"} // RSA
	} else if parameters["y"] != nil {
		publicName, secretNames = "y", []string{"x"} // ElGamal or DSA
	}
	// A key that was imported and has not been used since lists all its numbers
	// under "skey", the secret ones last, each after a "_" if it is not encrypted.
	imported := parameters["skey"]
	for i, name := range secretNames {
		if flag := len(imported) - 2*(len(secretNames)-i); flag >= 0 && imported[flag] == "_" {
			secrets = append(secrets, imported[flag+1])
		} else if parameters[name] != nil {
			secrets = append(secrets, parameters[name][0])
		} else {
			return "", nil
		}
	}
	return strings.Join(parameters[publicName], ""), secrets
}
