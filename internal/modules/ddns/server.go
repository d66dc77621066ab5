package ddns

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

// server says how to reach a name server, and how to sign for it.
type server struct {
	Address   string `arg:"nameserver" default:"127.0.0.1" doc:"The name server."`
	Timeout   int    `arg:"timeout" default:"5" doc:"Seconds to wait for it."`
	Port      int    `arg:"port" default:"53" doc:"Its port."`
	KeyFile   string `arg:"keyfile" doc:"A JSON file that maps the names of TSIG keys to their secrets. By default, ddns.keyfile."`
	KeyName   string `arg:"keyname" doc:"The key to use. By default, ddns.keyname, or the file's first."`
	Algorithm string `arg:"keyalgorithm" doc:"Such as hmac-sha256. By default, ddns.keyalgorithm, or hmac-md5."`
}

// record is a resource record. An empty kind or data stands for any.
type record struct {
	zone, name, kind, data string
	ttl                    int
}

func (r record) owner() string { return absolute(r.name, r.zone) }

func absolute(name, zone string) string {
	zone = strings.TrimSuffix(zone, ".") + "."
	switch {
	case name == "@" || name == "":
		return zone
	case strings.HasSuffix(name, "."):
		return name
	}
	return name + "." + zone
}

// content spells the data as the server lists it.
func (r record) content() string {
	if address, err := netip.ParseAddr(r.data); err == nil && strings.HasPrefix(strings.ToUpper(r.kind), "A") {
		return address.String()
	}
	words := strings.Fields(r.data)
	switch kind := strings.ToUpper(r.kind); {
	case len(words) == 0:
	case strings.Contains(r.data, `"`):
		return strings.TrimSpace(r.data)
	case kind == "TXT" || kind == "SPF":
		return `"` + strings.Join(words, `" "`) + `"`
	case slices.Contains([]string{"CNAME", "DNAME", "MX", "NS", "PTR", "SRV"}, kind):
		words[len(words)-1] = absolute(words[len(words)-1], r.zone)
	}
	return strings.Join(words, " ")
}

// covers tells whether a record that the server has is one of those that r stands for.
func (r record) covers(have record) bool {
	// dig cuts long hexadecimal and base64 fields into words.
	squeezed := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "")) }
	want := r.content()
	return want == "" || want == have.data || (!strings.Contains(want, `"`) && squeezed(want) == squeezed(have.data))
}

// check keeps a name or data from becoming a further command of nsupdate.
func (r record) check() error {
	if strings.ContainsAny(r.zone+r.name+r.kind, " \t\r\n;") {
		return fmt.Errorf("%q is not a DNS name and type", r.owner()+" "+r.kind)
	}
	return sysfile.OneLine("a record's data", r.data)
}

var errNoAnswer = errors.New("the name server will not tell")

// lookUp returns the server's records with r's name and kind.
func (s *server) lookUp(ctx context.Context, env *module.Env, r record) (found []record, err error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	out, err := env.Host.Output(ctx, host.Cmd("dig", "@"+s.Address, "-p", strconv.Itoa(s.Port), "+time="+strconv.Itoa(s.Timeout), "+tries=1",
		"+noall", "+comments", "+answer", "+norecurse", "-q", r.owner(), "-t", cmp.Or(r.kind, "ANY")))
	if status := strings.TrimSuffix(tool.After(strings.Fields(out), "status:"), ","); status != "" && status != "NOERROR" && status != "NXDOMAIN" {
		return nil, fmt.Errorf("%w about %s: %s", errNoAnswer, r.owner(), status)
	}
	const columns = 4 // name, TTL, class and type
	for _, line := range tool.Lines(out) {
		words := strings.Fields(line)
		if len(words) <= columns || !strings.EqualFold(words[0], r.owner()) || (r.kind != "" && !strings.EqualFold(words[3], r.kind)) {
			continue
		}
		for _, word := range words[:columns] {
			line = strings.TrimSpace(strings.TrimPrefix(line, word))
		}
		ttl, _ := strconv.Atoi(words[1]) // dig prints seconds.
		found = append(found, record{r.zone, words[0], words[3], line, ttl})
	}
	return found, err
}

// key returns nsupdate's line for the TSIG key, or "" if none is set.
func (s *server) key(env *module.Env) (string, error) {
	setting := func(given, name string) string { return cmp.Or(given, value.Text(env.Option("ddns."+name))) }
	file := setting(s.KeyFile, "keyfile")
	if file == "" {
		return "", nil
	}
	text, err := env.Host.ReadFile(file)
	if err != nil {
		return "", err
	}
	decoded, _ := pyjson.LoadString(string(text)) // Its error would quote the secret.
	keys, _ := decoded.(*value.Dict)
	wanted := strings.TrimSuffix(setting(s.KeyName, "keyname"), ".")
	algorithm, _, _ := strings.Cut(strings.ToLower(cmp.Or(setting(s.Algorithm, "keyalgorithm"), "hmac-md5")), ".")
	for name, secret := range keys.Named() {
		if wanted == "" || strings.EqualFold(wanted, strings.TrimSuffix(name, ".")) {
			line := "key " + algorithm + ":" + name + " " + value.Text(secret)
			return line, sysfile.OneLine("a TSIG key", line)
		}
	}
	return "", fmt.Errorf("%s is not a JSON mapping with the key '%s'", file, wanted)
}

// send makes changes to a zone, all or none.
func (s *server) send(ctx context.Context, env *module.Env, w *host.Writer, zone string, changes ...string) error {
	key, err := s.key(env)
	if err = cmp.Or(err, sysfile.OneLine("a name server", s.Address)); err != nil {
		return err
	}
	script := slices.Concat([]string{key, fmt.Sprintf("server %s %d", s.Address, s.Port), "zone " + zone}, changes, []string{"send\n"})
	command := host.Cmd("nsupdate", "-t", strconv.Itoa(s.Timeout))
	command.Stdin = strings.NewReader(strings.TrimPrefix(strings.Join(script, "\n"), "\n"))
	return w.Do(ctx, command)
}
