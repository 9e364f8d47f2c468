apiVersion: v1
kind: Namespace
metadata:
  name: plimsoll-system
  labels: {pod-security.kubernetes.io/enforce: privileged}
