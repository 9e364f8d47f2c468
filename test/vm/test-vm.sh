#!/usr/bin/env bash
# Usage: make test-vm [SCENARIOS='NAME ...']
#
# Runs plimsoll end to end on Docker, cgroup v2 and device-mapper, as a user who is not root: on
# this host if it is all that, otherwise in a virtual machine. The scenario NAME is the
# configuration test/vm/NAME.yaml and the checks of test/vm/NAME.focus. Reports go to out/vm/NAME.
# It fails unless each of those checks passed, nothing was left, and another volume group is intact.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

read -ra scenarios <<<"${SCENARIOS:-ordinary}"
patterns() { grep -vE '^(#|$)' "test/vm/$1.focus"; }

use_host() {
	((EUID != 0)) && use_host_device_mapper && [[ -e /sys/fs/cgroup/cgroup.controllers ]] && docker info &>/dev/null
}

# Loading the node image takes minutes under emulation, so keep a disk that has it.
node_layer() {
	local image=("$work"/job/cache/images/node-*.tar)
	[[ ${#image[@]} == 1 && -f ${image[0]} ]] || die "Expected one exported node image, found: ${image[*]}"
	layer=$(test/vm/disk.sh)/$(basename "${image[0]}" .tar).qcow2
	if [[ -f $layer ]]; then return; fi
	say "Loading the node image into the virtual machine, once."
	mkdir "$work/load"
	ln "${image[0]}" "$work/load"
	cp test/vm/guest/load.sh "$work/load"
	test/vm/vm.sh --save "$layer" "$work/load" ./load.sh
}

PLIMSOLL_IMAGES=build scripts/packages.sh images jq
scratch "$cache/vm"
mkdir -p "$work/job/cache"
cp bin/plimsoll "bin/plimsoll-driver-linux-$(go env GOARCH)" test/vm/guest/{e2e,devices,bystander}.sh "$work/job"
for name in "${scenarios[@]}"; do
	[[ $name =~ ^[a-z0-9-]+$ && -f test/vm/$name.yaml && -f test/vm/$name.focus ]] ||
		die "No scenario $name: it takes test/vm/$name.yaml and test/vm/$name.focus."
	cp "test/vm/$name.yaml" "$work/job"
	echo "^($(patterns "$name" | paste -sd'|'))\$" >"$work/job/$name.regexp"
	rm -rf "out/vm/$name"
done
PLIMSOLL_IMAGES=build bin/plimsoll images --export "$work/job/cache"

status=0
if use_host; then
	scripts/packages.sh lvm
	as_root "$work/job/e2e.sh" "$(id -un)" "${scenarios[@]}" || status=$?
	mkdir -p out/vm
	cp -R "$work/job/out/." out/vm
else
	node_layer
	test/vm/vm.sh --from "$layer" --out out/vm "$work/job" ./e2e.sh tester "${scenarios[@]}" &
	wait $! || status=$?
fi

for name in "${scenarios[@]}"; do
	jq -r --arg name "$name" --arg patterns "$(patterns "$name")" -f test/vm/verdict.jq "out/vm/$name/results.json" ||
		status=1
done
exit $status
