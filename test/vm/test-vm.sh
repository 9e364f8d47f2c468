#!/usr/bin/env bash
# Usage: make test-vm [SCENARIOS='NAME ...']
#
# Runs plimsoll end to end as most people do: on Docker, cgroup v2 and device-mapper, as a user who is not root,
# with a node like kind's own and every image pulled, from a registry on loopback. It uses this host if it is all
# that, and otherwise a virtual machine. The scenario NAME is the configuration test/vm/NAME.yaml and the checks of
# test/vm/NAME.focus, or without that file every check. Reports go to out/vm/NAME.
# It fails unless the checks passed, nothing was left, and another volume group is intact.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

read -ra scenarios <<<"${SCENARIOS:-ordinary}"
patterns() { if [[ -f test/vm/$1.focus ]]; then grep -vE '^(#|$)' "test/vm/$1.focus"; fi; }

use_host() {
	((EUID != 0)) && use_host_device_mapper && [[ -e /sys/fs/cgroup/cgroup.controllers ]] && docker info &>/dev/null
}

PLIMSOLL_IMAGES=build scripts/packages.sh images jq
scratch "$cache/vm"
mkdir -p "$work/job"
cp bin/plimsoll "bin/plimsoll-driver-linux-$(go env GOARCH)" test/vm/guest/{e2e,devices,bystander}.sh "$work/job"
for name in "${scenarios[@]}"; do
	[[ $name =~ ^[a-z0-9-]+$ && -f test/vm/$name.yaml ]] || die "No scenario $name: it takes test/vm/$name.yaml."
	cp "test/vm/$name.yaml" "$work/job"
	focus=$(patterns "$name" | paste -sd'|')
	echo "^(${focus:-.*})\$" >"$work/job/$name.regexp"
	rm -rf "out/vm/$name"
done
go build -o "$work/job" ./test/mirror/cmd/mirror
PLIMSOLL_IMAGES=build PLIMSOLL_NODE=kind "$work/job/mirror" pack "$work/job/images"

status=0
if use_host; then
	scripts/packages.sh lvm
	as_root "$work/job/e2e.sh" "$(id -un)" "${scenarios[@]}" || status=$?
	mkdir -p out/vm
	cp -R "$work/job/out/." out/vm
else
	test/vm/vm.sh --slow-clock --out out/vm "$work/job" ./e2e.sh tester "${scenarios[@]}" &
	wait $! || status=$?
fi

for name in "${scenarios[@]}"; do
	jq -r --arg name "$name" --arg patterns "$(patterns "$name")" -f test/vm/verdict.jq "out/vm/$name/results.json" ||
		status=1
done
exit $status
