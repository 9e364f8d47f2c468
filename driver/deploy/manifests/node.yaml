apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: lvm.plimsoll.dev}
spec:
  attachRequired: false
  storageCapacity: true
  fsGroupPolicy: File
  volumeLifecycleModes: [Persistent]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: plimsoll-node, namespace: plimsoll-system}
spec:
  selector:
    matchLabels: {app: plimsoll-node}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 100%}
  template:
    metadata:
      labels: {app: plimsoll-node}
      annotations: {kubectl.kubernetes.io/default-container: driver}
    spec:
      serviceAccountName: plimsoll-node
      {{- template "pod"}}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: node-role.kubernetes.io/control-plane, operator: DoesNotExist}
      containers:
        - name: driver
          image: {{quote .Image}}
          command: [/usr/local/bin/plimsoll-driver]
          args:
            - node
            - {{quote (print "--owner=" .Owner)}}
            - --node=$(NODE_NAME)
          {{- template "env" .}}
          securityContext: {privileged: true}
          volumeMounts:
            - {name: dev, mountPath: /dev}
            - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
            - {name: modules, mountPath: /lib/modules, readOnly: true}
            - {name: data, mountPath: /var/lib/plimsoll}
        # The controller picks nodes for Immediate claims and publishes capacity, so this sidecar does neither.
        - name: provisioner
          image: {{quote .ProvisionerImage}}
          args:
            - --csi-address=/csi/csi.sock
            - --node-deployment
            - --node-deployment-immediate-binding=false
            - --strict-topology
            # The driver needs the claim to learn a new volume's reclaim policy.
            - --extra-create-metadata
            - --default-fstype=ext4
            - --timeout=60s
            # After a write conflict it leaves its finalizer on a restored snapshot until this comes round.
            - --snapshot-orphan-sweep-interval=2s
            {{- template "pace"}}
          {{- template "relay" .}}
          volumeMounts:
            - {name: socket, mountPath: /csi}
        - name: snapshotter
          image: {{quote .SnapshotterImage}}
          args:
            - --csi-address=/csi/csi.sock
            - --node-deployment
            - --feature-gates=CSIVolumeGroupSnapshot=false
            {{- template "pace"}}
          {{- template "relay" .}}
          volumeMounts:
            - {name: socket, mountPath: /csi}
      # The sidecars must be the owner of the driver's socket.
      securityContext: {runAsUser: 0}
      volumes:
        - {name: dev, hostPath: {path: /dev, type: Directory}}
        - {name: kubelet, hostPath: {path: /var/lib/kubelet, type: Directory}}
        - {name: modules, hostPath: {path: /lib/modules}}
        - {name: data, hostPath: {path: /var/lib/plimsoll, type: DirectoryOrCreate}}
        - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/lvm.plimsoll.dev, type: DirectoryOrCreate}}
