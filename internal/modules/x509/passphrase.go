package x509

import (
	"bytes"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"hash"
)

// sealedKey is PKCS #8's EncryptedPrivateKeyInfo, for PBES2 with PBKDF2 and a CBC cipher (RFC 8018).
type sealedKey struct {
	Scheme struct {
		ID         asn1.ObjectIdentifier
		Parameters struct {
			Derivation struct {
				ID         asn1.ObjectIdentifier
				Parameters struct {
					Salt       []byte
					Iterations int
					Length     int                      `asn1:"optional"`
					Function   pkix.AlgorithmIdentifier `asn1:"optional"`
				}
			}
			Cipher struct {
				ID asn1.ObjectIdentifier
				IV []byte
			}
		}
	}
	Data []byte
}

const (
	pbes2ID      = "1.2.840.113549.1.5.13"
	pbkdf2ID     = "1.2.840.113549.1.5.12"
	hmacSHA1ID   = "1.2.840.113549.2.7"
	hmacSHA256ID = "1.2.840.113549.2.9"
	tripleDESID  = "1.2.840.113549.3.7" // what openssl req writes
	aes128ID     = "2.16.840.1.101.3.4.1.2"
	aes192ID     = "2.16.840.1.101.3.4.1.22"
	aes256ID     = "2.16.840.1.101.3.4.1.42"

	sealIterations = 100_000
	maxIterations  = 10_000_000
)

var (
	errPassphrase = errors.New("the passphrase cannot decrypt it")
	errEncrypted  = errors.New("it is encrypted, and no passphrase was given")
)

func (k *sealedKey) cipher(passphrase string) (cipher.Block, error) {
	derivation := k.Scheme.Parameters.Derivation.Parameters
	encryption := k.Scheme.Parameters.Cipher
	function := map[string]func() hash.Hash{hmacSHA1ID: sha1.New, hmacSHA256ID: sha256.New}[cmp.Or(derivation.Function.Algorithm.String(), hmacSHA1ID)]
	length := map[string]int{tripleDESID: 24, aes128ID: 16, aes192ID: 24, aes256ID: 32}[encryption.ID.String()]
	if function == nil || length == 0 || derivation.Iterations > maxIterations {
		return nil, fmt.Errorf("Brine reads only keys that are encrypted with AES or triple DES in CBC mode, and at most %d rounds of PBKDF2", maxIterations)
	}
	key, err := pbkdf2.Key(function, passphrase, derivation.Salt, derivation.Iterations, length)
	if err != nil {
		return nil, err
	}
	if encryption.ID.String() == tripleDESID {
		return des.NewTripleDESCipher(key)
	}
	return aes.NewCipher(key)
}

func seal(plain []byte, passphrase string) ([]byte, error) {
	var k sealedKey
	derivation, encryption := &k.Scheme.Parameters.Derivation, &k.Scheme.Parameters.Cipher
	k.Scheme.ID = oid(pbes2ID)
	derivation.ID = oid(pbkdf2ID)
	encryption.ID = oid(aes256ID)
	derivation.Parameters.Salt = randomBlock()
	derivation.Parameters.Iterations = sealIterations
	encryption.IV = randomBlock()
	derivation.Parameters.Function = pkix.AlgorithmIdentifier{Algorithm: oid(hmacSHA256ID), Parameters: asn1.NullRawValue}
	block, err := k.cipher(passphrase)
	if err != nil {
		return nil, err
	}
	padding := aes.BlockSize - len(plain)%aes.BlockSize
	k.Data = append(bytes.Clone(plain), bytes.Repeat([]byte{byte(padding)}, padding)...)
	cipher.NewCBCEncrypter(block, encryption.IV).CryptBlocks(k.Data, k.Data)
	return asn1.Marshal(k)
}

func randomBlock() []byte {
	block := make([]byte, aes.BlockSize)
	rand.Read(block) // It never fails.
	return block
}

// unseal leaves the padding, which the parser of keys passes over.
func (k *sealedKey) unseal(passphrase string) ([]byte, error) {
	block, err := k.cipher(passphrase)
	if err != nil || len(k.Data)%block.BlockSize() != 0 || len(k.Scheme.Parameters.Cipher.IV) != block.BlockSize() {
		return nil, cmp.Or(err, errPassphrase)
	}
	plain := make([]byte, len(k.Data))
	cipher.NewCBCDecrypter(block, k.Scheme.Parameters.Cipher.IV).CryptBlocks(plain, k.Data)
	return plain, nil
}
