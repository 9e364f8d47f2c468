apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: filedriver-fast}
driverName: files.plimsoll.dev
parameters: {tier: fast}
