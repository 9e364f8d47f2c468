#!/bin/sh
# The images stay packed outside /var, which the engine copies for every node,
# and a worker skips the control plane's.
set -eu
files='/kind/images/node/*.tar'
case $(uname -n) in *-control-plane*) files="/kind/images/control-plane/*.tar $files" ;; esac
snapshotter=$(sed -n 's/^ *snapshotter = "\(.*\)"/\1/p' /etc/containerd/config.toml | head -n 1)
# shellcheck disable=SC2086 # The patterns are meant to expand.
printf '%s\n' $files | xargs -P 4 -n 1 ctr --namespace k8s.io images import --local --snapshotter "$snapshotter"
touch /var/lib/containerd/images-loaded
