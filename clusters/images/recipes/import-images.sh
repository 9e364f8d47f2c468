#!/bin/sh
# Imports the archives in "$@" with the flags of kind's node build, and writes /var as a tar file to standard output.
set -eu
PATH=/programs:/bin
containerd >/tmp/log 2>&1 &
daemon=$!
until [ -S /run/containerd/containerd.sock ]; do
	kill -0 $daemon || { cat /tmp/log >&2 && exit 1; }
	sleep 0.1
done
for archive; do
	ctr --namespace k8s.io images import --label io.cri-containerd.pinned=pinned --all-platforms --no-unpack --digests "$archive" >&2
done
kill $daemon
wait $daemon
tar -c -C / var/lib/containerd
