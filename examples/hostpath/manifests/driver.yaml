apiVersion: v1
kind: Namespace
metadata:
  name: plimsoll-hostpath
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: hostpath.csi.k8s.io
spec:
  attachRequired: true
  podInfoOnMount: true
  # Volumes have no filesystem type, and without one the default policy ignores fsGroup.
  fsGroupPolicy: File
  volumeLifecycleModes: [Persistent, Ephemeral]
