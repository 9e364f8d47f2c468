# Static programs, and one build cache for every target.
export CGO_ENABLED := 0

DRIVER_PROGRAM := bin/plimsoll-driver-linux-$(shell go env GOARCH)
SHELL_SCRIPTS := .ci/run $(wildcard scripts/*.sh test/vm/*.sh test/vm/guest/*.sh)

.PHONY: help build images run test test-short test-host test-suites test-dm test-vm test-faults test-drivers test-published mutants soak \
	generate lint release nightly site engine FORCE
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-15s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

run: engine build ## Run the checks and benchmarks, and write out/report.html; flags go in ARGS
	@scripts/packages.sh images -- $(ARGS)
	bin/plimsoll run $(ARGS)

build: $(DRIVER_PROGRAM) ## Build bin/plimsoll, and the driver beside it
	go build -o bin/plimsoll ./cmd/plimsoll

bin/plimsoll-driver-linux-%: FORCE
	GOOS=linux GOARCH=$* go build -ldflags '-s -w' -o $@ ./cmd/plimsoll-driver

images: engine build ## Pull or build the cluster's images
	@scripts/packages.sh images
	bin/plimsoll images

engine:
	@scripts/packages.sh engine

test: images test-short test-host test-suites test-dm ## Run the next four

test-short: ## Test what needs no engine, root or browser
	go test -short ./...

test-host: images ## Test each package in full, as root, with real LVM and a browser
	scripts/test-host.sh

test-suites: images ## Run the checks and benchmarks that are not extended, through go test
	go test -timeout 40m ./suites -args -skip-extended

test-dm: ## Test the driver on device-mapper; takes PKGS and TESTFLAGS
	test/vm/test-dm.sh

test-vm: build ## Run plimsoll on Docker, cgroup v2 and device-mapper, not as root; takes SCENARIOS
	test/vm/test-vm.sh

test-faults: images ## Interrupt and break real runs, and check what they leave
	go test -count=1 -timeout 60m ./test/faults

test-drivers: images ## Check the verdicts on other drivers and clusters, and the library example
	go test -count=1 -timeout 3h -v ./test/drivers
	go test -C examples/library -count=1 ./...

test-published: images ## Run the checks on a node like kind's own, with every image pulled from a loopback registry
	go test -count=1 -timeout 30m -v ./test/published

mutants: images ## Show that the checks catch broken drivers
	go run ./test/mutants

soak: images ## Run random operations under faults for 30 minutes; flags go in ARGS
	bin/plimsoll soak --out out/soak $(ARGS)

generate: ## Regenerate the generated files
	go generate ./...

lint: ## Lint the Go code, the scripts and the workflows
	@scripts/packages.sh shellcheck
	shellcheck --external-sources --source-path=scripts:test/vm/guest $(SHELL_SCRIPTS)
	scripts/tool.sh actionlint
	go vet -tags dm ./...
	scripts/tool.sh golangci-lint run
	go vet -C examples/library ./...
	scripts/tool.sh -C examples/library golangci-lint run

release: ## Build the release archives in dist/, and publish nothing
	scripts/tool.sh goreleaser release --snapshot --clean

nightly: engine build ## Run one cell of the nightly matrix; takes KUBERNETES, PLIMSOLL_ENGINE, DRIVER and ARGS
	scripts/nightly.sh $(ARGS)

site: build ## Compare out/nightly with the last good night, and render out/site
	scripts/site.sh
