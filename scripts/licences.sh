#!/usr/bin/env bash
# Writes bin/THIRD-PARTY-LICENSES: the licences and notices of the modules in the two programs.
set -euo pipefail
cd "$(dirname "$0")/.."

mkdir -p bin
GOOS=linux go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/... | sort -u |
	while read -r module directory; do
		find "$directory" -maxdepth 2 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' -o -name ftl.txt \) ! -name '*.go' | sort |
			while read -r file; do
				printf '\n==== %s ====\n\n' "$module${file#"$directory"}"
				cat "$file"
			done
	done >bin/THIRD-PARTY-LICENSES
