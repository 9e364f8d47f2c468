#!/usr/bin/env bash
# Usage: rootfs.sh SUITE HOST_SUITE SOURCES.LIST DIR
#
# Run as root by disk.sh. Writes vmlinuz, initrd and root.raw into DIR. Any change to this file
# builds the disk again, so what can wait until boot belongs in guest/init.sh.
set -euo pipefail
suite=$1 host_suite=$2 sources=$3 dir=$4
root=$dir/root
trap 'rm -rf --one-file-system "$root"' EXIT

first_available() {
	local package
	for package; do
		if apt-cache show "$package" 2>/dev/null | grep '^Filename:' >/dev/null; then
			echo "$package"
			return
		fi
	done
}

# The host's lists say nothing of another release. These are the names from Debian 13 on.
packages=(linux-image-cloud-amd64 docker-cli)
if [[ $suite == "$host_suite" ]]; then
	packages=(
		"$(first_available linux-image-6.12-cloud-amd64 linux-image-cloud-amd64 linux-image-virtual)"
		"$(first_available docker-cli docker.io)"
	)
fi
packages+=(
	initramfs-tools systemd-sysv udev dbus kmod procps iproute2 iptables busybox
	docker.io apparmor lvm2 thin-provisioning-tools xfsprogs e2fsprogs
)

# Only the packages that dpkg unpacks are needed; the initrd is made once, below.
# shellcheck disable=SC2016 # mmdebstrap passes the root to each hook as $1
mmdebstrap --variant=apt --include="${packages[*]}" \
	--aptopt='Acquire::Check-Valid-Until "false"' \
	--aptopt="$(apt-config dump | grep -Ei '^Acquire::(Check-Date|https?::Proxy)' || echo '//')" \
	--dpkgopt=force-unsafe-io \
	--dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
	--essential-hook='mkdir -p "$1/etc/initramfs-tools/conf.d"' \
	--essential-hook='printf "MODULES=list\nCOMPRESS=gzip\nCOMPRESSLEVEL=1\nRESUME=none\n" >"$1/etc/initramfs-tools/conf.d/vm"' \
	--essential-hook='chroot "$1" dpkg-divert --rename --add /usr/sbin/update-initramfs' \
	--essential-hook='ln -s /bin/true "$1/usr/sbin/update-initramfs"' \
	--customize-hook='printf "virtio_pci\nvirtio_blk\next4\n" >>"$1/etc/initramfs-tools/modules"' \
	--customize-hook='rm -f "$1"/usr/share/initramfs-tools/hooks/lvm2 "$1"/usr/share/initramfs-tools/hooks/thin* "$1"/usr/share/initramfs-tools/hooks/xfs' \
	--customize-hook='chroot "$1" mkinitramfs -o /initrd "$(ls "$1/lib/modules")"' \
	"$suite" "$root" "$sources"

chroot "$root" useradd --create-home --groups docker tester
echo plimsoll-vm >"$root/etc/hostname"
echo '127.0.0.1 localhost plimsoll-vm' >"$root/etc/hosts"
rm -f "$root/etc/resolv.conf"
touch "$root/etc/resolv.conf"

cat >"$root/etc/systemd/system/job.service" <<'UNIT'
[Service]
ExecStart=/bin/sh -c 'mkdir -p /job && mount /dev/vdb /job && exec bash /job/.init'
ExecStopPost=/bin/sh -c 'echo b >/proc/sysrq-trigger'
StandardOutput=tty
TTYPath=/dev/ttyS0
TasksMax=infinity
UNIT
# Docker starts when its socket is first used, which spares the jobs that never use it.
cat >"$root/etc/systemd/system/job.target" <<'UNIT'
[Unit]
Requires=basic.target job.service
Wants=docker.socket
UNIT
systemctl_in_root() { chroot "$root" systemctl "$@"; }
systemctl_in_root mask tmp.mount ldconfig.service systemd-hwdb-update.service systemd-firstboot.service \
	systemd-random-seed.service timers.target
chroot "$root" systemd-machine-id-setup

mv "$root/initrd" "$dir/initrd"
cp "$root"/boot/vmlinuz-* "$dir/vmlinuz"
mkfs.ext4 -q -m 0 -O ^has_journal -E lazy_itable_init=0 -N 1000000 -d "$root" "$dir/root.raw" 100G
chmod 444 "$dir"/{initrd,vmlinuz,root.raw}
