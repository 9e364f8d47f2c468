#!/usr/bin/env bash
# Usage: dm.sh [TEST FLAG...]
#
# Runs every *.test binary below this script, each in its own directory as go test would. Needs root.
set -uo pipefail
cd "$(dirname "$0")" || exit 2
. ./devices.sh

modprobe -a loop dm_thin_pool || exit 2
echo "$(lvm version 2>/dev/null | head -n 1 | tr -s ' '), thin tools $(thin_dump --version)"
before=$(devices)
status=0
mapfile -t binaries < <(find . -name '*.test' -type f | sort)
for binary in "${binaries[@]}"; do
	package=$(dirname "$binary")
	start=$SECONDS verdict=ok
	(cd "$package" && "./${binary##*/}" -test.v -test.timeout=30m "$@") 2>&1 | tee -a tests.log || verdict=FAIL status=1
	printf '%s\t%s\t%ss\n' $verdict "$package" $((SECONDS - start))
done

# Not anchored: csi-sanity prints its dots on the same lines.
count() { grep -acE -e "--- $1: " tests.log; }
no_new_devices "$before" || status=1
echo "On device-mapper: $(count PASS) passed, $(count FAIL) failed, $(count SKIP) skipped, with subtests."
if (($(count PASS) + $(count FAIL) == 0)); then
	echo "FAIL: no test ran to its end."
	status=1
fi
exit $status
