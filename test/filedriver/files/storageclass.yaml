apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: filedriver}
provisioner: files.plimsoll.dev
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
