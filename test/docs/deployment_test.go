package docs

import (
	"os"
	"regexp"
	"testing"

	"github.com/brine-cm/brine/test/sandbox"
)

// example returns the files of a page, which are the blocks that begin with a path in a comment, and its first shell block.
func example(t *testing.T, page string) (files map[string]string, commands string) {
	t.Helper()
	text, err := os.ReadFile(root + "/docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	return exampleFiles(string(text)), regexp.MustCompile("(?s)```sh\n(.*?)```").FindStringSubmatch(string(text))[1]
}

func exampleFiles(page string) map[string]string {
	files := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```yaml\n# (/\\S+)\n(.*?)```").FindAllStringSubmatch(page, -1) {
		files[block[1]] = block[2]
	}
	return files
}

func TestRollingDeploymentStopsAtTheFirstFailure(t *testing.T) {
	files, commands := example(t, "automation.md")
	got, stderr := sandbox.Run(t, `
		fleet_up web1 web2 web3
		deploy() { { set -e; `+commands+` } >&2; }
		(deploy); echo "status $?"; grep -r . /opt/shop | sort; ls /opt/shop/*/in-service
		touch /opt/shop/web2/broken
		salt-run state.orchestrate orch.deploy pillar='{"version": 3}' >&2; echo "status $?"; grep -r . /opt/shop | sort; ls /opt/shop/*/in-service`, files)
	const want = `status 0
/opt/shop/web1/version:2
/opt/shop/web2/version:2
/opt/shop/web3/version:2
/opt/shop/web1/in-service
/opt/shop/web2/in-service
/opt/shop/web3/in-service
status 1
/opt/shop/web1/version:3
/opt/shop/web2/version:3
/opt/shop/web3/version:2
/opt/shop/web1/in-service
/opt/shop/web3/in-service
`
	if got != want {
		t.Errorf("got:\n%s\nstderr:\n%s", got, stderr)
	}
}
