// Package hashutil has the functions for digests, base64 and message signatures.
package hashutil

import (
	"context"
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // GitHub's older signature header uses it.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render/digest"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the hashutil functions.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Query("hashutil.digest", "Return the digest of a string.", digestText),
		module.Query("hashutil.digest_file", "Return the digest of a file.", digestFile),
		fixedDigest("md5"), fixedDigest("sha256"), fixedDigest("sha512"),
		module.Query("hashutil.base64_b64encode", "Encode a string as base64, on one line.", encode),
		module.Query("hashutil.base64_encodestring", "Encode a string as base64, in lines of 76 characters.", encodeLines),
		module.Query("hashutil.base64_encodefile", "Encode a file as base64, in lines of 76 characters.", encodeFile),
		module.Query("hashutil.base64_b64decode", "Decode base64.", decode),
		module.Query("hashutil.base64_decodestring", "Decode base64 that may span lines.", decode),
		module.Action("hashutil.base64_decodefile", "Decode base64 into a file.", decodeToFile),
		module.Query("hashutil.hmac_compute", "Return the HMAC-SHA256 of a string.", sign),
		module.Query("hashutil.hmac_signature", "Check an HMAC-SHA256 that is given in base64.", checkSignature),
		module.Query("hashutil.github_signature", "Check the signature of a GitHub webhook, such as sha256=HEX.", checkGitHub),
	}}
}

type textArgs struct {
	Text value.Value `arg:"instr,required" doc:"A string or bytes."`
}

type checksumArg struct {
	Checksum string `arg:"checksum" default:"md5" doc:"The algorithm, such as md5, sha256 or sha512."`
}

type digestArgs struct {
	textArgs
	checksumArg
}

func digestText(_ context.Context, _ *module.Env, a digestArgs) (string, error) {
	return digest.Hex(a.Checksum, value.Text(a.Text))
}

func fixedDigest(algorithm string) *module.Function {
	return module.Query("hashutil."+algorithm+"_digest", "Return the "+strings.ToUpper(algorithm)+" digest of a string.",
		func(_ context.Context, _ *module.Env, a textArgs) (string, error) {
			return digest.Hex(algorithm, value.Text(a.Text))
		})
}

type digestFileArgs struct {
	Path string `arg:"infile,required" doc:"The file."`
	checksumArg
}

func digestFile(_ context.Context, env *module.Env, a digestFileArgs) (string, error) {
	if !env.Host.IsFile(a.Path) {
		return "", fmt.Errorf("the file '%s' was not found", a.Path)
	}
	sum, err := source.SumFile(a.Path, a.Checksum)
	return sum.Hex, err
}

func encode(_ context.Context, _ *module.Env, a textArgs) (string, error) {
	return base64.StdEncoding.EncodeToString([]byte(value.Text(a.Text))), nil
}

func inLines(data []byte) string {
	const bytesPerLine = 57
	var lines []byte
	for line := range slices.Chunk(data, bytesPerLine) {
		lines = append(base64.StdEncoding.AppendEncode(lines, line), '\n')
	}
	return string(lines)
}

func encodeLines(_ context.Context, _ *module.Env, a textArgs) (string, error) {
	return inLines([]byte(value.Text(a.Text))), nil
}

type encodeFileArgs struct {
	Path string `arg:"fname,required" doc:"The file."`
}

func encodeFile(_ context.Context, env *module.Env, a encodeFileArgs) (string, error) {
	data, err := env.Host.ReadFile(a.Path)
	return inLines(data), err
}

func decode(_ context.Context, _ *module.Env, a textArgs) (value.Value, error) {
	return digest.DecodeBase64(value.Text(a.Text))
}

type decodeFileArgs struct {
	textArgs
	Path string `arg:"outfile,required" doc:"The file to write."`
}

func decodeToFile(_ context.Context, _ *module.Env, w *host.Writer, a decodeFileArgs) (bool, error) {
	data, err := digest.DecodeBase64(value.Text(a.Text))
	if err != nil {
		return false, err
	}
	return true, w.WriteText(a.Path, value.Text(data), host.Attributes{})
}

type signArgs struct {
	Message value.Value   `arg:"string,required" doc:"The message."`
	Secret  module.Secret `arg:"shared_secret,required" doc:"The key."`
}

func sign(_ context.Context, _ *module.Env, a signArgs) (string, error) {
	return hex.EncodeToString(digest.Sign(value.Text(a.Message), string(a.Secret))), nil
}

type checkArgs struct {
	signArgs
	Signature string `arg:"challenge_hmac,required" doc:"The signature to check."`
}

func checkSignature(_ context.Context, _ *module.Env, a checkArgs) (bool, error) {
	return digest.IsSigned(value.Text(a.Message), string(a.Secret), a.Signature), nil
}

func checkGitHub(_ context.Context, _ *module.Env, a checkArgs) (bool, error) {
	algorithm, signature, _ := strings.Cut(a.Signature, "=")
	newHash := map[string]func() hash.Hash{"sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New}[algorithm]
	if newHash == nil {
		return false, errors.New("challenge_hmac must start with sha1=, sha256= or sha512=")
	}
	signer := hmac.New(newHash, []byte(a.Secret))
	signer.Write([]byte(value.Text(a.Message)))
	return hmac.Equal(hex.AppendEncode(nil, signer.Sum(nil)), []byte(signature)), nil
}
