#!/bin/sh
# Readies a node, at first and after any node restarts. Usage: node.sh INDEX ADDRESS...
# The addresses are those of all the nodes, and this one's is number INDEX, from 0.
set -eu
me=$1
shift

# A node's /dev is a copy made at start, and the kubelet needs a loop device for each raw block volume.
[ -e /dev/loop-control ] || mknod /dev/loop-control c 10 237
/plimsoll/files/plimsoll-driver spare-nodes
[ ! -L /var/lib/plimsoll-spare.link ] || ln -sfn "$(readlink /var/lib/plimsoll-spare.link)" /dev/plimsoll-spare

mkdir -p /etc/cni/net.d
[ -e /etc/cni/net.d/10-plimsoll.conflist ] || cat >/etc/cni/net.d/10-plimsoll.conflist <<EOF
{"cniVersion": "0.3.1", "name": "plimsoll", "plugins": [
  {"type": "ptp", "mtu": $(cat /sys/class/net/eth0/mtu), "ipam": {"type": "host-local", "dataDir": "/run/cni-ipam",
    "routes": [{"dst": "0.0.0.0/0"}], "ranges": [[{"subnet": "10.244.$me.0/24"}]]}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}
EOF
i=0
for address; do
	[ "$i" = "$me" ] || ip route replace "10.244.$i.0/24" via "$address"
	i=$((i + 1))
done

# The engine returns as soon as the entrypoint starts, which picks the iptables to use and then starts containerd.
until [ -S /run/containerd/containerd.sock ]; do sleep 0.05; done
rule() { iptables -w -C "$@" 2>/dev/null || iptables -w -A "$@"; }
rule POSTROUTING -t nat -s "10.244.$me.0/24" ! -d 10.244.0.0/16 -j MASQUERADE
# Until kube-proxy translates them, packets for a Service would leave for the host's network.
rule FORWARD -d 10.96.0.0/16 -j REJECT
rule OUTPUT -d 10.96.0.0/16 -j REJECT
