version: "2"

run:
  build-tags: [dm]

linters:
  default: standard
  enable: [errorlint, gocritic, misspell, revive, unparam]
  settings:
    errcheck:
      exclude-functions:
        # Progress and messages: there is nowhere to report that they could not be written.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    # No locale is set: the prose is British, and Kubernetes' names are American.
    misspell: {}
  exclusions:
    rules:
      # A test's helper may take a parameter for the reader's sake.
      - path: _test\.go$
        linters: [unparam]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
