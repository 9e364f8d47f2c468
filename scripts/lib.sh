# shellcheck shell=bash
# Shared by the scripts that run on the host. Source it; it changes to the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 2
export CGO_ENABLED=0
# Debian keeps mkfs and lvm off an ordinary user's PATH.
export PATH=$PATH:/usr/sbin:/sbin
# shellcheck disable=SC2034 # read by the scripts that source this file
cache=${PLIMSOLL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/plimsoll}

say() { printf '%s\n' "$*" >&2; }

# die ends with 2, which means "could not run" here as it does for plimsoll.
die() {
	say "$*"
	exit 2
}

have() { command -v "$1" >/dev/null; }

as_root() {
	if ((EUID == 0)); then
		"$@"
	else
		have sudo || die "This needs root, and sudo is not installed: $*"
		sudo "$@"
	fi
}

# digest names a cache entry after its standard input.
digest() { sha256sum | cut -c1-16; }

# scratch makes the directory $work under $1, and on exit ends this shell's jobs and removes it.
scratch() {
	mkdir -p "$1"
	work=$(mktemp -d "$1/tmp.XXXXXX")
	trap remove_scratch EXIT
	trap 'exit 130' INT
	trap 'exit 143' TERM HUP
}

remove_scratch() {
	local pid
	# make passes a signal on, so a second one can arrive here.
	trap '' INT TERM HUP
	for pid in $(jobs -pr); do kill "$pid" 2>/dev/null || true; done
	wait
	rm -rf "$work"
}

# Unless PLIMSOLL_VM=1 or PLIMSOLL_VM_SUITE asks for the virtual machine, a kernel with thin provisioning will do.
use_host_device_mapper() {
	[[ ${PLIMSOLL_VM:-} != 1 && -z ${PLIMSOLL_VM_SUITE:-} && -e /dev/mapper/control ]] || return 1
	[[ -d /sys/module/dm_thin_pool ]] || modinfo dm_thin_pool &>/dev/null
}
