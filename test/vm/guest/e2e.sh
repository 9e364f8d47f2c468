#!/usr/bin/env bash
# Usage: e2e.sh USER SCENARIO...
#
# Needs root. Runs plimsoll as USER once for each scenario, beside somebody else's volume group,
# and checks what it leaves. The programs, images/ and the scenarios lie beside this script.
set -euo pipefail
cd "$(dirname "$0")"
. ./devices.sh
. ./bystander.sh
user=$1
shift

as_user() { runuser -u "$user" -- env PLIMSOLL_ENGINE=docker PLIMSOLL_CACHE="$PWD/cache" "$@"; }
containers() { as_user docker ps --all --quiet | sort; }

status=0
fail() {
	echo "FAIL: $*"
	status=1
}

mkdir -p out
chown -R "$user" .
exec 3< <(exec ./mirror serve images)
registry=$!
trap 'kill $registry; bystander_remove' EXIT
read -r address <&3
trap 'exit 130' INT TERM
bystander_create "$PWD/bystander.img" "bystander$$"
state=$(bystander_state)
devices_before=$(devices)
containers_before=$(containers)

for scenario; do
	echo "== $scenario, as $user"
	echo "images: {mirror: \"$address\"}" >>"$scenario.yaml"
	as_user ./plimsoll run --config "$scenario.yaml" --focus "$(<"$scenario.regexp")" --skip '^bench-' --out "out/$scenario" ||
		fail "plimsoll ended with $?."
	no_new_devices "$devices_before" || status=1
	left=$(comm -13 <(echo "$containers_before") <(containers))
	[[ -z $left ]] || fail "containers were left: $left"
	if [[ $(bystander_state) == "$state" ]]; then
		echo "The bystander volume group is untouched."
	else
		fail "the bystander volume group changed."
	fi
done
exit $status
