package keys

import (
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/source"
)

// Fingerprint is Salt's: the hash of a PEM file's base64 lines, as hex pairs joined by colons.
func Fingerprint(pemText, hashType string) (string, error) {
	var body strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(pemText, "\r\n", "\n")) {
		if strings.TrimSpace(line) != "" && !strings.Contains(line, "-----") {
			body.WriteString(line)
		}
	}
	sum, err := source.Sum(strings.NewReader(body.String()), hashType)
	var pairs []string
	for pair := range slices.Chunk([]byte(sum.Hex), 2) {
		pairs = append(pairs, string(pair))
	}
	return strings.Join(pairs, ":"), err
}
