#!/usr/bin/env bash
# Usage: test/vm/disk.sh
#
# Prints the directory that holds the virtual machine's kernel, initrd and root disk. It is built
# from the host's own distribution, as root, unless one from the same inputs is in the cache.
# On Debian, PLIMSOLL_VM_SUITE names a later release to build it from, such as trixie.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

[[ $(uname -sm) == "Linux x86_64" && -e /etc/debian_version ]] ||
	die "The virtual machine needs Debian or Ubuntu on x86-64. Elsewhere, use a host with Docker, cgroup v2 and device-mapper."
scripts/packages.sh vm

# shellcheck disable=SC1091
host_suite=$(. /etc/os-release && echo "${UBUNTU_CODENAME:-$VERSION_CODENAME}")
suite=${PLIMSOLL_VM_SUITE:-$host_suite}
[[ $suite =~ ^[a-z]+$ ]] || die "PLIMSOLL_VM_SUITE must be a release's code name, such as trixie."

# Third-party sources are left out: they may be unreachable, and are signed by other keys.
archive_sources() {
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --format '$(ORIGIN)|$(REPO_URI)|$(RELEASE)|$(COMPONENT)' 'Identifier: Packages' |
		awk -F'|' -v suite="$suite" '$1 ~ /^(Debian|Ubuntu)$/ && $3 !~ /backports|proposed/ && $4 ~ /^(main|universe)$/ {
			sub(/^[^-]+/, suite, $3)
			print "deb", $2, $3, $4
		}' | sort -u
}

sources=$(archive_sources)
if [[ -z $sources ]]; then
	as_root apt-get update -qq >&2 || true
	sources=$(archive_sources)
fi
[[ -n $sources ]] || die "apt has no Debian or Ubuntu archive among its sources."

disk=$cache/vm/disk-$({ echo "$sources" && cat test/vm/rootfs.sh; } | digest)
mkdir -p "$cache/vm"
exec 9>"$disk.lock"
flock 9
if [[ ! -d $disk ]]; then
	say "Building the virtual machine's disk, once, in $disk"
	scratch "$cache/vm"
	mkdir "$work/disk"
	echo "$sources" >"$work/sources.list"
	as_root test/vm/rootfs.sh "$suite" "$host_suite" "$work/sources.list" "$work/disk" >"$disk.log" 2>&1 || {
		tail -n 20 "$disk.log" >&2
		die "The disk could not be built. The whole log is $disk.log"
	}
	mv "$work/disk" "$disk"
fi
echo "$disk"
