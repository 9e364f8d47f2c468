#!/bin/sh
# Turns a Debian root, $1, into the base of a kind node.
set -eu
cd "$1"
mkdir -p opt/cni/bin etc/kubernetes/manifests
for plugin in host-local loopback portmap ptp; do
	cp -L "$(find usr/lib/cni usr/libexec/cni -name "$plugin" 2>/dev/null | head -n 1)" opt/cni/bin/
done
rm -rf usr/lib/cni usr/libexec/cni
# A node shares its kernel with the host, so it starts no unit that manages hardware or the kernel.
rm -f lib/systemd/system/multi-user.target.wants/* lib/systemd/system/local-fs.target.wants/* \
	lib/systemd/system/basic.target.wants/* lib/systemd/system/sockets.target.wants/*udev* \
	lib/systemd/system/sockets.target.wants/*initctl* etc/systemd/system/*.wants/* \
	lib/systemd/system/sysinit.target.wants/systemd-tmpfiles-setup.service
ln -sf /dev/null etc/systemd/system/systemd-binfmt.service
echo ReadKMsg=no >>etc/systemd/journald.conf
[ -e sbin/init ] || ln -s /lib/systemd/systemd sbin/init
# The engine copies /var for every node.
rm -rf var/lib/dpkg/info var/lib/dpkg/*-old var/cache/debconf var/log/*
