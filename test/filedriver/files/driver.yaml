# The reference driver, whose volumes are sparse files in the directory that every node shares.
Manifests: [manifests]
Images:
  - DRIVER_IMAGE
  - PROVISIONER_IMAGE
  - RESIZER_IMAGE
  - SNAPSHOTTER_IMAGE
SnapshotController: true
# No server holds the files, so the controller, which manages them, stands for one.
Backend: [{Kind: Deployment, Name: filedriver-controller}]
UpgradeFrom: earlier.yaml

StorageClass: {FromFile: storageclass.yaml}
SnapshotClass: {FromName: true}
GroupSnapshotClass: {FromName: true}
VolumeAttributesClass: {FromFile: volumeattributesclass.yaml}
InlineVolumes:
  - {Attributes: {}}
  - {Attributes: {shared: common}, Shared: true}
ListVolumes:
  Container: filedriver-controller
  Command: [/usr/local/bin/filedriver, list]
MountOption: noatime

DriverInfo:
  Name: files.plimsoll.dev
  SupportedFsType: {ext3: {}, ext4: {}, xfs: {}}
  Capabilities:
    attach: true
    block: true
    capReadOnlyMany: true
    capacity: true
    controllerExpansion: true
    exec: true
    fsGroup: true
    groupSnapshot: true
    immediateBinding: true
    multiplePVsSameID: true
    multipods: true
    nodeExpansion: true
    offlineExpansion: true
    onlineExpansion: true
    pvcDataSource: true
    readWriteOncePod: true
    RWX: true
    sized-filesystem: true
    snapshotDataSource: true
    strict-parameters: true
    topology: true
    volumeLimits: true
    volumeStats: true
