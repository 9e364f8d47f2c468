# There is one replica, replaced and never overlapped, so there is no leader to elect.
# The sidecars have no rate limit to speak of, and retry quickly: most failures are a cache that is a moment behind.
apiVersion: apps/v1
kind: Deployment
metadata: {name: filedriver-controller, namespace: plimsoll-filedriver}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: filedriver-controller}
  template:
    metadata:
      labels: {app: filedriver-controller}
    spec:
      serviceAccountName: filedriver-controller
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations:
        - operator: Exists
      hostNetwork: true
      dnsPolicy: Default
      enableServiceLinks: false
      priorityClassName: system-node-critical
      terminationGracePeriodSeconds: 5
      # The sidecars must be the owner of the driver's socket.
      securityContext: {runAsUser: 0}
      containers:
        - name: filedriver-controller
          image: DRIVER_IMAGE
          command: [/usr/local/bin/filedriver, controller]
          # The API server is on this node, and answers there before kube-proxy runs.
          env: &env
            - {name: KUBERNETES_SERVICE_HOST, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
            - {name: KUBERNETES_SERVICE_PORT, value: "6443"}
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: KUBE_FEATURE_WatchListClient, value: "false"}
          # It mounts a volume's loop device, to freeze the filesystem for a copy.
          securityContext: {privileged: true}
          volumeMounts:
            - {name: socket, mountPath: /csi}
            - {name: shared, mountPath: /plimsoll/shared}
        - name: provisioner
          image: PROVISIONER_IMAGE
          args:
            - --csi-address=/csi/csi.sock
            - --timeout=60s
            - --kube-api-qps=10000
            - --kube-api-burst=10000
            - --retry-interval-start=100ms
            - --retry-interval-max=10s
            - --strict-topology
            # Some faults need to know the claim.
            - --extra-create-metadata
            # After a write conflict it leaves its finalizer on a restored snapshot until this comes round.
            - --snapshot-orphan-sweep-interval=2s
            # A pod cannot be scheduled until its new class has a CSIStorageCapacity.
            - --enable-capacity
            - --capacity-ownerref-level=-1
            - --capacity-threads=4
            - --kube-api-capacity-qps=10000
            - --kube-api-capacity-burst=10000
          env: *env
          volumeMounts:
            - {name: socket, mountPath: /csi}
        - name: resizer
          image: RESIZER_IMAGE
          args:
            - --csi-address=/csi/csi.sock
            - --timeout=60s
            - --kube-api-qps=10000
            - --kube-api-burst=10000
            - --retry-interval-start=100ms
            - --retry-interval-max=10s
            - --handle-volume-inuse-error=false
          env: *env
          volumeMounts:
            - {name: socket, mountPath: /csi}
        - name: snapshotter
          image: SNAPSHOTTER_IMAGE
          args:
            - --csi-address=/csi/csi.sock
            - --timeout=60s
            - --kube-api-qps=10000
            - --kube-api-burst=10000
            - --retry-interval-start=100ms
            - --retry-interval-max=10s
            - --feature-gates=CSIVolumeGroupSnapshot=true
          env: *env
          volumeMounts:
            - {name: socket, mountPath: /csi}
      volumes:
        - {name: socket, emptyDir: {}}
        - {name: shared, hostPath: {path: /plimsoll/shared, type: Directory}}
