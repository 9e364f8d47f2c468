#!/usr/bin/env bash
# Usage: scripts/packages.sh GROUP... [-- FLAG...]
#
# Installs what the groups need and this host lacks. Without apt, it names what to install.
#   engine   a working Docker or Podman
#   images   what building the images takes, unless `plimsoll run FLAG...` would not build them
#   lvm      what the driver's tests run
#   browser  what the report's tests run
#   vm       QEMU, and what makes its disk
#   jq, shellcheck
set -euo pipefail
. "$(dirname "$0")/lib.sh"

missing=()

# need PACKAGE COMMAND... wants the package unless one of the commands is there.
need() {
	local package=$1 name
	shift
	for name; do have "$name" && return; done
	missing+=("$package")
}

need_header() {
	echo "#include <$2>" | gcc -E - &>/dev/null || missing+=("$1")
}

need_engine() {
	if [[ ${PLIMSOLL_ENGINE:-} != podman ]] && docker info &>/dev/null; then return; fi
	# Docker was asked for by name, so Podman would not help; plimsoll gives the remedy.
	if [[ ${PLIMSOLL_ENGINE:-} == docker ]]; then return; fi
	have podman || missing+=(podman runc iptables netavark aardvark-dns)
}

need_images() {
	local source=${PLIMSOLL_IMAGES:-auto} before=${#missing[@]} config=() i
	if [[ $source == pull ]]; then return; fi
	# The node image is made of Debian packages, so elsewhere it can only be pulled.
	if [[ $source != build ]] && ! have apt-get; then return; fi
	for i in "${!flags[@]}"; do
		case ${flags[i]} in
		--kubeconfig | --kubeconfig=* | --cluster | --cluster=*) return ;;
		--config) config=("--config=${flags[i + 1]:-}") ;;
		--config=*) config=("${flags[i]}") ;;
		esac
	done
	need mmdebstrap mmdebstrap
	need gcc gcc
	need pkg-config pkg-config
	need_header libc6-dev stdio.h
	need_header libseccomp-dev seccomp.h
	if [[ ${PLIMSOLL_NODE:-} == kind && ! -e /usr/share/keyrings/debian-archive-keyring.gpg ]]; then missing+=(debian-archive-keyring); fi
	if [[ $source == build ]] || ((${#missing[@]} == before)); then return; fi
	# Only plimsoll knows whether it will pull. If it must build, its remedy names the packages.
	grep -qwFf <(printf '%s\n' "${missing[@]:before}") <<<"$(bin/plimsoll doctor "${config[@]}" 2>/dev/null)" ||
		missing=("${missing[@]:0:before}")
}

groups=()
while (($#)) && [[ $1 != -- ]]; do
	groups+=("$1")
	shift
done
flags=("${@:2}")
((${#groups[@]})) || die "Usage: $0 GROUP... [-- FLAG...]"
for group in "${groups[@]}"; do
	case $group in
	engine) need_engine ;;
	images) need_images ;;
	lvm)
		need lvm2 lvm
		need thin-provisioning-tools thin_check
		need xfsprogs mkfs.xfs
		need e2fsprogs mkfs.ext4
		;;
	browser) need chromium chromium chromium-browser google-chrome ;;
	vm)
		need qemu-system-x86 qemu-system-x86_64
		need qemu-utils qemu-img
		need mmdebstrap mmdebstrap
		need e2fsprogs mkfs.ext4
		;;
	jq | shellcheck) need "$group" "$group" ;;
	*) die "Unknown package group: $group" ;;
	esac
done

((${#missing[@]})) || exit 0
read -ra missing <<<"$(printf '%s\n' "${missing[@]}" | sort -u | tr '\n' ' ')"
have apt-get || die "Install these (Debian's names; Docker serves in place of Podman), then run this again: ${missing[*]}"

say "Installing missing packages: ${missing[*]}"
# One unreachable third-party source fails the update, yet leaves the lists that matter.
as_root apt-get update -qq || say "apt-get update failed; going on with the lists that there are."
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
	-o DPkg::Lock::Timeout=300 "${missing[@]}" >&2
