# The bundled driver as a class on an existing cluster, which is how its peers are timed.
StorageClass: {FromExistingClassName: plimsoll}
DriverInfo:
  Name: lvm.plimsoll.dev
  SupportedSizeRange: {Min: 1Mi}
  Capabilities: {immediateBinding: true}
