export CGO_ENABLED := 0
# Modules other than file spend their time waiting for programs, so inlining there only makes the agent larger.
SMALL := -gcflags='./internal/modules/...=-l' -gcflags='./internal/modules/file/...='
BUILD := go build -trimpath $(SMALL) -ldflags='-s -w -funcalign=16'
PLATFORMS := linux/amd64 linux/arm64 freebsd/amd64 freebsd/arm64 darwin/amd64 darwin/arm64

.PHONY: build profile test race lint docs cross cross-check dist vulncheck clean

# Both binaries and every Salt name, in bin/.
build:
	$(BUILD) -o bin/ ./cmd/...
	bin/brine links bin

# The profile by which the compiler optimises the agent. Record it again after large changes to a state run's code.
profile:
	go test -trimpath ./internal/cli/call -run - -bench Highstate -benchtime 30s -cpuprofile $(CURDIR)/cmd/brine-agent/default.pgo -o /dev/null

test:
	go test ./...

# The tests, with the binaries that they run, under the race detector. It needs a C compiler. The detector
# cannot start under a cap on address space, so the tests of limits are left out.
race:
	CGO_ENABLED=1 go test -race -timeout=60m -skip='TestCases/truth/(limit|timeout)-' ./internal/... ./test/conformance ./test/fleetload

lint:
	go vet ./...
	golangci-lint run ./...
	ruff check --no-cache .
	mypy --cache-dir=/dev/null

# The pages that are generated from the declarations.
docs:
	go test ./test/docs -run TestGeneratedPages -update

# With a build on linux/amd64, this links the agent for each system and each CPU. test/platforms type-checks
# both binaries for all six platforms, since 'make cross' would take CI past 20 minutes.
cross-check:
	for target in darwin/arm64 freebsd/arm64; do \
	  GOOS=$${target%/*} GOARCH=$${target#*/} go build -trimpath -pgo=off -gcflags='all=-N -l -dwarf=false' -o /dev/null ./cmd/brine-agent || exit; \
	done

# Both binaries for every platform, in dist/.
cross:
	for target in $(PLATFORMS); do \
	  GOOS=$${target%/*} GOARCH=$${target#*/} $(BUILD) -o dist/$$target/ ./cmd/... || exit; \
	done

# Debs, rpms and tar files for PLATFORMS, in dist/packages/. It needs nfpm, which .ci/install builds.
dist: build cross
	rm -rf dist/packages
	packaging/pack bin/brine dist dist/packages $(PLATFORMS)

# Needs the internet, and so is no part of .ci/run.
vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@latest ./...

clean:
	rm -rf bin dist
