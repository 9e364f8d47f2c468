#!/usr/bin/env bash
# Usage: make nightly [KUBERNETES=v1.36.4] [PLIMSOLL_ENGINE=podman] [DRIVER=hostpath] [ARGS=FLAGS]
#
# Runs one cell of the nightly matrix with --full. Its reports, its configuration and plimsoll's
# exit code go to out/nightly/KUBERNETES-ENGINE-DRIVER, with "default" for what is not given.
# Built images exist for fewer versions than published ones: docs/quick-start.md lists them.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

driver=${DRIVER:-lvm}
[[ ${KUBERNETES:-} =~ ^(v[0-9]+\.[0-9]+\.[0-9]+)?$ ]] || die "KUBERNETES must look like v1.37.0."
[[ ${PLIMSOLL_ENGINE:-} =~ ^(docker|podman)?$ ]] || die "PLIMSOLL_ENGINE must be docker or podman."
[[ $driver =~ ^(lvm|hostpath)$ ]] || die "DRIVER must be lvm or hostpath."

out=out/nightly/${KUBERNETES:-default}-${PLIMSOLL_ENGINE:-default}-$driver
rm -rf "$out"
mkdir -p "$out"
{
	echo 'version: 1'
	if [[ ${KUBERNETES:-} ]]; then echo "cluster: {kubernetes: $KUBERNETES}"; fi
} >"$out/config.yaml"

run=(bin/plimsoll run --full --driver "$driver" --config "$out/config.yaml" --out "$out" "$@")
# A cell that is killed must not drop out of the site.
echo 2 >"$out/exit-code"
scripts/packages.sh images -- --config "$out/config.yaml" "$@"
status=0
if [[ ${PLIMSOLL_ENGINE:-} == podman ]]; then
	# Rootless Podman cannot make loop devices.
	as_root env "PATH=$PATH" PLIMSOLL_ENGINE=podman "PLIMSOLL_IMAGES=${PLIMSOLL_IMAGES:-auto}" "PLIMSOLL_NODE=${PLIMSOLL_NODE:-}" \
		"${run[@]}" || status=$?
	as_root chown -R "$EUID" "$out"
else
	"${run[@]}" || status=$?
fi
echo $status >"$out/exit-code"
exit $status
