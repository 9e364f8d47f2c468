# csi-driver-host-path with its sidecars' API rate limits lifted from 5 requests a second,
# so that a burst of claims times the driver and not the limit:
#
#   plimsoll run --driver examples/hostpath-unthrottled.yaml
Base: hostpath
ExtraArgs:
  csi-provisioner: &lifted
    - --kube-api-qps=2000
    - --kube-api-burst=4000
  csi-attacher: *lifted
  csi-resizer: *lifted
  csi-snapshotter: *lifted
