version: 2
project_name: plimsoll

before:
  hooks:
    # The driver runs in the cluster, so the archives for macOS carry the Linux one too.
    - make bin/plimsoll-driver-linux-amd64 bin/plimsoll-driver-linux-arm64
    - scripts/licences.sh

builds:
  - main: ./cmd/plimsoll
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    ldflags: -s -w -X github.com/plimsoll/plimsoll/internal/version.Release=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    name_template: "plimsoll_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files:
      - LICENSE
      - NOTICE
      - README.md
      - CHANGELOG.md
      - docs/*
      - examples/*.yaml
      - examples/library/*.go
      - examples/hostpath/*.yaml
      - examples/hostpath/manifests/*
      - examples/job/*
      - schemas/*
      - {src: bin/THIRD-PARTY-LICENSES, strip_parent: true}
      - src: "bin/plimsoll-driver-linux-{{ .Arch }}"
        strip_parent: true
        info: {mode: 0755}

checksum:
  name_template: checksums.txt

release:
  github: {owner: plimsoll, name: plimsoll}
  prerelease: auto
