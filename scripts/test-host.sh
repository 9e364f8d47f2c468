#!/usr/bin/env bash
# Runs the tests that -short leaves out, as root, in every package but those with targets of their own.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

scripts/packages.sh lvm browser
listed=$(go list ./...)
mapfile -t packages < <(grep -vE "^$(go list -m)/(suites\$|test/)" <<<"$listed")

# Only the test programs run as root, so that the user's build cache stays the user's.
as=()
if ((EUID != 0)); then
	as_root true
	as=(-exec "sudo --preserve-env=CGO_ENABLED,PLIMSOLL_IMAGES,PLIMSOLL_NODE,PLIMSOLL_ENGINE env 'PATH=$PATH'")
fi
# One package at a time: they share the host's loop devices, and some start clusters.
go test -count=1 -p 1 "${as[@]}" "${packages[@]}"
