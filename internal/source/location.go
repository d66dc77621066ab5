// Package source gets the files that states name as their source: from the file
// server (salt://), this machine, or an HTTP, FTP or S3 server.
//
// Downloads stream into a private cache, which a dry run may fill too. No error
// holds a URL's password or the values of its query.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"
)

// Kind tells where a source is.
type Kind int

// The kinds of sources.
const (
	Local  Kind = iota // a path or a file:// URL
	Served             // salt://
	Remote             // http://, https://, ftp:// or s3://
)

// Location is the address of a source.
type Location struct {
	Kind    Kind
	Path    string // On this machine, within the environment, or on the server.
	Saltenv string

	text string
	url  *url.URL // Only for a Remote.
}

// Parse reads an address. saltenv applies unless a salt:// URL names its own.
func Parse(address, saltenv string) (Location, error) {
	l := Location{Path: address, Saltenv: saltenv, text: address}
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL || strings.Contains(scheme, "/") {
		return l, nil
	}
	switch strings.ToLower(scheme) {
	case "salt":
		rest, chosen, _ := strings.Cut(rest, "?saltenv=")
		rest, _, _ = strings.Cut(rest, "?env=") // Salt no longer honours this spelling.
		l.Kind, l.Saltenv = Served, cmp.Or(chosen, saltenv)
		l.Path = path.Clean(strings.TrimLeft(rest, "|/"))
	case "file":
		l.Path = rest
	case "http", "https", "ftp", "s3":
		var err error
		if l.url, err = ParseURL(address); err != nil {
			return l, err
		}
		l.Kind, l.Path = Remote, l.url.Path
	default:
		return l, fmt.Errorf("the source %s has an unsupported scheme: use salt, file, http, https, ftp or s3", l)
	}
	return l, nil
}

// ParseURL is url.Parse with an error that holds no secret.
func ParseURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Host == "" {
		return nil, fmt.Errorf("%s is not a valid URL", Redact(address))
	}
	return parsed, nil
}

// In returns the location of a file in the same environment as l.
func (l Location) In(servedPath string) Location {
	return Location{Kind: Served, Path: servedPath, Saltenv: l.Saltenv, text: "salt://" + servedPath + "?saltenv=" + l.Saltenv}
}

// Address returns the address as it was given, secrets and all.
func (l Location) Address() string { return l.text }

// String returns the address without its secrets.
func (l Location) String() string { return Redact(l.text) }

// Redact hides the credentials and query values of a URL, even a malformed one.
func Redact(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL || scheme == "salt" || scheme == "file" {
		return address
	}
	// A password may hold a slash that was not escaped, but a path may hold an at sign.
	authority, _, _ := strings.Cut(rest, "/")
	if _, err := url.Parse(scheme + "://" + authority); err != nil {
		authority = rest
	}
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		rest = "<redacted>" + rest[at:]
	}
	rest, query, hasQuery := strings.Cut(rest, "?")
	if !hasQuery {
		return scheme + "://" + rest
	}
	fields := strings.Split(query, "&")
	for i, field := range fields {
		fields[i] = "<redacted>"
		if name, _, named := strings.Cut(field, "="); named {
			fields[i] = name + "=<redacted>"
		}
	}
	return scheme + "://" + rest + "?" + strings.Join(fields, "&")
}

// missingError is a source that does not exist. It matches fs.ErrNotExist.
type missingError struct{ location Location }

func (e missingError) Error() string {
	if e.location.Kind == Served {
		return fmt.Sprintf("Source file %s not found in saltenv '%s'", e.location, e.location.Saltenv)
	}
	return fmt.Sprintf("Local file source %s does not exist", e.location.Path)
}

func (missingError) Unwrap() error { return fs.ErrNotExist }

// IsMissing reports whether err is about a local or served source that does not exist.
func IsMissing(err error) bool {
	_, missing := errors.AsType[missingError](err)
	return missing
}
