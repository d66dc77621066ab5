package api

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/value"
)

func returned(answers ...value.Value) *value.Dict { return value.DictOf("return", answers) }

func (s *server) welcome(x *exchange) error {
	if strings.Contains(x.request.Header.Get("Accept"), "text/html") && (s.settings.Bool("app") || s.hasDashboard()) {
		return s.serveApp(x)
	}
	return x.reply(value.DictOf("return", "Welcome", "clients", slices.Sorted(maps.Keys(s.clients()))))
}

func (s *server) runAndReply(x *exchange, chunks ...*value.Dict) error {
	answers, err := s.run(x, chunks...)
	if err != nil {
		return err
	}
	return x.reply(returned(answers...))
}

// runOne is for a chunk whose answer is one mapping. Any other answer is the text of a failure.
func (s *server) runOne(x *exchange, chunk *value.Dict) (*value.Dict, error) {
	answers, err := s.run(x, chunk)
	if err != nil {
		return nil, err
	}
	answer := answers[0]
	if wrapped, _ := answer.(*value.Dict); chunk.Text("client") == "wheel" {
		answer = wrapped.Dict("data").Get("return")
	}
	if mapping, ok := answer.(*value.Dict); ok {
		return mapping, nil
	}
	return nil, badRequest("%s", value.String(answer))
}

func (s *server) runChunks(x *exchange) error {
	chunks, err := x.chunks()
	if err != nil {
		return err
	}
	return s.runAndReply(x, chunks...)
}

func (s *server) listMinions(x *exchange) error {
	return s.runAndReply(x, value.DictOf("client", "local", "tgt", cmp.Or(x.parameter("mid"), "*"), "fun", "grains.items"))
}

func (s *server) startJobs(x *exchange) error {
	chunks, err := x.chunks()
	if err != nil {
		return err
	}
	for _, chunk := range chunks {
		chunk.Set("client", value.Str("local_async"))
	}
	answers, err := s.run(x, chunks...)
	if err != nil {
		return err
	}
	links := value.NewList()
	for _, answer := range answers {
		if job, _ := answer.(*value.Dict); job.Has("jid") {
			links.Append(value.DictOf("href", "/jobs/"+job.Text("jid")))
		}
	}
	x.status = http.StatusAccepted
	return x.reply(value.DictOf("return", answers, "_links", value.DictOf("jobs", links)))
}

func (s *server) listJobs(x *exchange) error {
	if x.parameter("jid") != "" {
		return s.showJob(x)
	}
	return s.runAndReply(x, value.DictOf("client", "runner", "fun", "jobs.list_jobs"))
}

func (s *server) showJob(x *exchange) error {
	id := x.parameter("jid")
	answers, err := s.run(x, value.DictOf("client", "runner", "fun", "jobs.list_job", "jid", id))
	if err != nil {
		return err
	}
	job, isReport := answers[0].(*value.Dict)
	if !isReport {
		job = value.DictOf("jid", id, "Error", answers[0], "Result", value.NewDict())
	}
	if !job.Has("StartTime") { // clients poll for a job, and expect an answer of the usual shape meanwhile
		job.Set("StartTime", value.Str(""))
	}
	returns := value.NewDict()
	for minion := range job.Dict("Result").Named() {
		returns.Set(minion, job.Dict("Result").Dict(minion).Get("return"))
	}
	return x.reply(value.DictOf("info", value.NewList(job), "return", value.NewList(returns)))
}

func (s *server) listKeys(x *exchange) error {
	chunk := value.DictOf("client", "wheel", "fun", "key.list_all")
	if id := x.parameter("mid"); id != "" {
		chunk.Update(value.DictOf("fun", "key.finger", "match", id))
	}
	listing, err := s.runOne(x, chunk)
	if err != nil {
		return err
	}
	return x.reply(value.DictOf("return", listing))
}

// generateKey answers with a tar file of a new pair of keys, of which the master has accepted the public one.
func (s *server) generateKey(x *exchange) error {
	x.request.Header.Del("Accept") // the answer is neither JSON nor YAML
	chunks, err := x.credentials()
	if err != nil {
		return err
	}
	chunk := chunks[0]
	chunk.Update(value.DictOf("client", "wheel", "fun", "key.gen_accept"))
	if chunk.Has("mid") {
		chunk.Set("id_", chunk.Delete("mid"))
	}
	pair, err := s.runOne(x, chunk)
	if err != nil {
		return err
	}
	if !pair.Has("priv") {
		return refuse(http.StatusConflict, "%s has an accepted key already; force=true replaces it", textOf(chunk, "id_"))
	}
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, file := range []struct{ name, text string }{{"minion.pub", pair.Text("pub")}, {"minion.pem", pair.Text("priv")}} {
		headerErr := archive.WriteHeader(&tar.Header{Name: file.name, Size: int64(len(file.text)), Mode: 0o600, ModTime: time.Now()})
		_, writeErr := archive.Write([]byte(file.text))
		err = errors.Join(err, headerErr, writeErr)
	}
	if err = errors.Join(err, archive.Close()); err != nil {
		return err
	}
	x.w.Header().Set("Content-Type", "application/x-tar")
	x.w.Header().Set("Content-Disposition", `attachment; filename=`+strconv.QuoteToASCII("saltkeys-"+textOf(chunk, "id_")+".tar"))
	_, _ = packed.WriteTo(x.w) // the client may have gone
	return nil
}
