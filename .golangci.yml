version: "2"

run:
  build-tags: [dm]

linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, modernize, revive, unparam]
  settings:
    # Imports go one way. A pkg is a prefix, unless it ends in $.
    depguard:
      rules:
        # The module's other packages would bring Kubernetes in with them.
        reports:
          list-mode: lax
          files:
            - ${base-path}/reports/**
            - "!$test"
          allow: [github.com/plimsoll/plimsoll/reports]
          deny:
            - {pkg: k8s.io, desc: reports only read results}
            - {pkg: sigs.k8s.io, desc: reports only read results}
            - {pkg: github.com/kubernetes-csi, desc: reports only read results}
            - {pkg: github.com/plimsoll/plimsoll, desc: reports only read results}
        # A cluster is of use without the suite.
        clusters:
          list-mode: lax
          files:
            - ${base-path}/clusters/**
            - "!$test"
          deny:
            - {pkg: github.com/plimsoll/plimsoll/bench, desc: clusters know nothing of checks}
            - {pkg: github.com/plimsoll/plimsoll/fixtures, desc: clusters know nothing of checks}
            - {pkg: github.com/plimsoll/plimsoll/runner, desc: clusters know nothing of checks}
            - {pkg: github.com/plimsoll/plimsoll/suites, desc: clusters know nothing of checks}
        # These must be as right about another's driver and cluster as about ours.
        portable:
          list-mode: lax
          files:
            - ${base-path}/bench/**
            - ${base-path}/csiwire/**
            - ${base-path}/feature/**
            - ${base-path}/fixtures/**
            - ${base-path}/kube/**
            - ${base-path}/probe/**
            - ${base-path}/runner/**
            - ${base-path}/soak/**
            - ${base-path}/suites/**
            - ${base-path}/target/**
            - "!${base-path}/suites/gendocs/**"
            - "!${base-path}/suites/lvm/**"
            - "!$test"
          deny:
            - {pkg: github.com/plimsoll/plimsoll/clusters, desc: this code runs on any driver and cluster}
            - {pkg: github.com/plimsoll/plimsoll/driver/, desc: this code runs on any driver and cluster}
            - {pkg: github.com/plimsoll/plimsoll/suites/lvm, desc: this code runs on any driver and cluster}
        # The bundled driver's checks show that the public API is enough.
        lvm:
          list-mode: lax
          files:
            - ${base-path}/suites/lvm/**
            - "!$test"
          deny:
            - {pkg: github.com/plimsoll/plimsoll$, desc: a suite uses only what another module's could}
            - {pkg: github.com/plimsoll/plimsoll/internal/, desc: a suite uses only what another module's could}
        # Any package may import these, so they import none of the rest.
        internal:
          list-mode: lax
          files:
            - ${base-path}/internal/**
            - "!$test"
          allow: [github.com/plimsoll/plimsoll/internal/]
          deny:
            - {pkg: github.com/plimsoll/plimsoll, desc: internal is the bottom of the import graph}
        # The driver owes nothing to what tests it.
        driver:
          list-mode: lax
          files:
            - ${base-path}/driver/**
            - "!$test"
          allow: [github.com/plimsoll/plimsoll/driver/, github.com/plimsoll/plimsoll/internal/]
          deny:
            - {pkg: github.com/plimsoll/plimsoll, desc: the driver knows nothing of the suite}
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
