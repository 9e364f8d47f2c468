# A driver that is already installed, in the format of Kubernetes' own -storage.testdriver flag.
# `plimsoll probe` writes such a file. Or put in your own names, and declare only what the driver does:
#
#   plimsoll run --kubeconfig ~/.kube/config --driver examples/existing-class.yaml
StorageClass:
  FromExistingClassName: fast
SnapshotClass:
  FromExistingClassName: fast-snapshots
DriverInfo:
  Name: disk.csi.example.com
  SupportedSizeRange:
    Min: 1Gi
  SupportedMountOption:
    noatime: {}
  Capabilities:
    block: true
    controllerExpansion: true
    nodeExpansion: true
    fsGroup: true
    multipods: true
    snapshotDataSource: true
    topology: true
Timeouts:
  PodStart: 5m
  SnapshotCreate: 10m
