#!/usr/bin/env bash
# Usage: scripts/tool.sh [-C DIRECTORY] NAME [ARG...]
#
# Runs the program that tools/NAME.mod pins. Compiling one takes minutes, so where micromamba is
# installed, conda-forge's build is tried first.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

directory=.
if [[ ${1:-} == -C ]]; then
	directory=$2
	shift 2
fi
name=${1:-}
[[ -f tools/$name.mod ]] || die "Usage: $0 NAME [ARG...], where tools/NAME.mod exists"
shift

version=$(sed -nE "s|^\s*github.com/[^/]+/$name(/v[0-9]+)? v([0-9.]+).*|\2|p" "tools/$name.mod")
# A linter's findings depend on its exact version; archives come out the same from any of one major.
if [[ $name == goreleaser ]]; then version=${version%%.*}; fi
prefix=$cache/tools/$name-$version

prebuilt() {
	[[ $version ]] && have micromamba || return 1
	[[ -x $prefix/bin/$name ]] ||
		micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$name=$version" >&2 ||
		return 1
	# golangci-lint cannot read code for a newer Go than the one that built it.
	[[ $name != golangci-lint || $("$prefix/bin/$name" --version) == *"built with $(go env GOVERSION | cut -d. -f1,2)"* ]]
}

if prebuilt; then program=$prefix/bin/$name; else program=$(go tool -n -modfile="tools/$name.mod" "$name"); fi
cd "$directory"
exec "$program" "$@"
