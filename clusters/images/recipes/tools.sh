#!/bin/sh
# Cuts a Debian root, $1, down to what the driver and kube-proxy run: every node unpacks it at start-up.
set -eu
cd "$1"
rm -rf usr/lib/python3* usr/bin/python3* usr/share/python3* usr/lib/*/perl* usr/lib/*/libperl* usr/bin/perl* usr/share/perl* \
	usr/lib/*/liblvm2cmd* usr/lib/terminfo usr/share/lintian \
	usr/lib/*/libicu* usr/lib/*/gconv usr/lib/*/libdb-* usr/lib/*/libsqlite3* usr/share/zoneinfo usr/share/bash-completion \
	usr/lib/locale var/lib/dpkg/info var/lib/dpkg/*-old var/cache/debconf var/log/*
