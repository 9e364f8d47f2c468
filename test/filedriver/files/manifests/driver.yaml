apiVersion: v1
kind: Namespace
metadata:
  name: plimsoll-filedriver
  labels: {pod-security.kubernetes.io/enforce: privileged}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: files.plimsoll.dev}
spec:
  attachRequired: true
  podInfoOnMount: true
  storageCapacity: true
  fsGroupPolicy: File
  volumeLifecycleModes: [Persistent, Ephemeral]
