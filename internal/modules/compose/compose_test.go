package compose

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestEditingAndRunning(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("docker-compose", `shift; echo "$@" >&2; exit 1`)
	n.Write("docker-compose.yml", "services:\n  web: {image: 'r.test:5000/app:1'}\n")
	n.Do("dockercompose.service_set_tag " + n.Dir + ", web, '2'")
	n.Expect("dockercompose.service_create "+n.Dir+", db, 'image: db'",
		"{'status': True, 'message': 'Service db created', 'return': {'services': {'web': {'image': 'r.test:5000/app:2'}, 'db': {'image': 'db'}}}}")
	n.Expect("dockercompose.service_create "+n.Dir+", db, 'image: db'", "error: already exists")
	n.Expect("dockercompose.up "+n.Dir+", [web]", "error: up --detach web")
}
