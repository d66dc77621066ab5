package pkgrepo

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

const (
	launchpadAPI    = "https://api.launchpad.net/1.0"
	ubuntuKeyServer = "hkps://keyserver.ubuntu.com"
)

// ppaOf returns "ppa:owner/name" if the arguments name a Launchpad archive, or else "".
func ppaOf(a args) string {
	if a.PPA != "" {
		return "ppa:" + strings.TrimPrefix(a.PPA, "ppa:")
	}
	if strings.HasPrefix(a.Name, "ppa:") {
		return a.Name
	}
	return ""
}

func splitPPA(archive string) (owner, name string, err error) {
	owner, name, ok := strings.Cut(strings.TrimPrefix(archive, "ppa:"), "/")
	if !ok || owner == "" || name == "" || url.PathEscape(owner+name) != strings.ReplaceAll(owner+name, "/", "") {
		return "", "", fmt.Errorf("'%s' is not an archive such as ppa:owner/name", archive)
	}
	return owner, name, nil
}

// ppaSource returns an archive's line and file. Where add-apt-repository or Salt
// has added the archive, under either of Launchpad's host names, that is its line.
func (r apt) ppaSource(archive string, a args) (line, file string, err error) {
	owner, name, err := splitPPA(archive)
	if err != nil {
		return "", "", err
	}
	path := "/" + owner + "/" + name + "/ubuntu"
	release := r.env.Grains.Text("oscodename")
	sources, err := readSources(r.env.Host, "")
	for _, s := range sources {
		if s.kind == "deb" && !s.disabled && s.dist == release && strings.Contains(s.uri, "ppa.launchpad") && strings.HasSuffix(strings.TrimRight(s.uri, "/"), path) {
			return s.String(), s.file, err
		}
	}
	server := "ppa.launchpadcontent.net"
	if a.PPAAuth != "" {
		server = string(a.PPAAuth) + "@private-" + server
	}
	return fmt.Sprintf("deb https://%s%s %s main", server, path, release), filepath.Join(extraSources, owner+"-"+name+"-"+release+".list"), err
}

// ppaKeyID asks Launchpad for the fingerprint of an archive's key.
func (r apt) ppaKeyID(ctx context.Context, archive string) (string, error) {
	owner, name, err := splitPPA(archive)
	if err != nil {
		return "", err
	}
	text, err := download(ctx, r.env, fmt.Sprintf("%s/~%s/+archive/ubuntu/%s", launchpadAPI, owner, name))
	var answer struct {
		Fingerprint string `json:"signing_key_fingerprint"`
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &answer)
	}
	if err != nil {
		return "", fmt.Errorf("Launchpad does not know about %s/%s: %w", owner, name, err)
	}
	return answer.Fingerprint, nil
}
