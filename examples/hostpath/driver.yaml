# csi-driver-host-path, as a single instance on one worker. This is what `--driver hostpath` runs,
# and a directory to copy for a driver of your own:
#
#   plimsoll run --driver examples/hostpath/driver.yaml
Manifests:
  - manifests
Images:
  - registry.k8s.io/sig-storage/hostpathplugin:v1.17.1
  - registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0
  - registry.k8s.io/sig-storage/csi-attacher:v4.12.0
  - registry.k8s.io/sig-storage/csi-provisioner:v6.4.1
  - registry.k8s.io/sig-storage/csi-resizer:v2.3.1
  - registry.k8s.io/sig-storage/csi-snapshotter:v8.7.1
SnapshotController: true

StorageClass:
  FromName: true
SnapshotClass:
  FromName: true
# Each pod gets a new directory, and the driver needs no attributes for it.
InlineVolumes:
  - Shared: false
DriverInfo:
  Name: hostpath.csi.k8s.io
  SupportedSizeRange:
    Min: 1Mi
  # A filesystem volume is a directory on one node: it has no size of its own, and the driver
  # ignores mount options and unknown parameters.
  Capabilities:
    attach: true
    block: true
    controllerExpansion: true
    nodeExpansion: true
    exec: true
    fsGroup: true
    # A directory has no filesystem to grow.
    FSResizeFromSourceNotSupported: true
    multiplePVsSameID: true
    multipods: true
    pvcDataSource: true
    readWriteOncePod: true
    snapshotDataSource: true
    topology: true
    # The figures are those of the node's filesystem.
    volumeStats: true
# Faults of v1.17.1. Each may pass, so that a file which builds on this one can test a later version.
ExpectedFailures:
  - {ID: volume-size-decimal-block, MayPass: true, Reason: A raw block volume's size is rounded down to a whole MiB.}
  - {ID: expansion-grow-block, MayPass: true, Reason: Expansion changes only the recorded size of a raw block volume.}
  - {ID: topology-allowed-impossible, MayPass: true, Reason: CreateVolume ignores the requisite topology.}
  - {ID: snapshot-restore-metadata, MayPass: true, Reason: A snapshot is a tar file that does not keep holes.}
  - {ID: resilience-node-plugin-killed, MayPass: true, Reason: A plugin that has restarted cannot find the loop device of a raw block volume.}
  - {ID: csi-idempotency, MayPass: true, Reason: CreateVolume refuses a repeat of the call that made a clone.}
  - {ID: snapshot-under-writes, MayPass: true, Reason: A snapshot is copied while the volume is being written to.}
  - {ID: snapshot-under-writes-block, MayPass: true, Reason: A snapshot is copied while the volume is being written to.}
