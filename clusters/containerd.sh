#!/bin/sh
# Fits containerd to the host, each time before it starts.
set -eu
config=/etc/containerd/config.toml

# Without CAP_SYS_RESOURCE, bit 24, containerd cannot lower a container's OOM score.
if [ $((0x$(sed -n 's/^CapBnd:\t//p' /proc/1/status) >> 24 & 1)) = 0 ]; then
	sed -i 's/restrict_oom_score_adj = false/restrict_oom_score_adj = true/' $config
fi

# On cgroup v1 the systemd driver loses on a busy host: runc must freeze each new container, which can fail,
# and systemd removes a killed one's cgroup before the OOM kill is read. The kubelet follows containerd's choice.
if [ ! -e /sys/fs/cgroup/cgroup.controllers ]; then
	sed -i 's/SystemdCgroup = true/SystemdCgroup = false/' $config
fi
