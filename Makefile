export CGO_ENABLED := 0
BUILD := go build -trimpath -ldflags='-s -w'

.PHONY: build test lint docs cross vulncheck clean

# Both binaries and every Salt name, in bin/.
build:
	$(BUILD) -o bin/ ./cmd/...
	bin/brine links bin

test:
	go test ./...

lint:
	go vet ./...
	golangci-lint run ./...

# The pages that are generated from the declarations.
docs:
	go test ./test/docs -run TestGeneratedPages -update

cross:
	for target in linux/amd64 linux/arm64 freebsd/amd64 freebsd/arm64 darwin/amd64 darwin/arm64; do \
	  GOOS=$${target%/*} GOARCH=$${target#*/} $(BUILD) -o dist/$$target/ ./cmd/... || exit; \
	done

# Needs the internet, and so is no part of .ci/run.
vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@latest ./...

clean:
	rm -rf bin dist
