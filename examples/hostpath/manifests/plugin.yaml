# The driver keeps its volumes and its state on the node where it runs, so there is exactly one pod.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hostpath
  namespace: plimsoll-hostpath
spec:
  replicas: 1
  serviceName: hostpath
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: csi-driver-host-path
  template:
    metadata:
      labels: *labels
    spec:
      serviceAccountName: hostpath
      # Checks that fill a node must not evict the driver.
      priorityClassName: system-node-critical
      containers:
        - name: hostpath
          image: registry.k8s.io/sig-storage/hostpathplugin:v1.17.1
          args:
            - --endpoint=unix:///csi/csi.sock
            - --nodeid=$(NODE)
            - --statedir=/data
            - --enable-attach
            # The level at which it logs each call.
            - --v=3
          env:
            - name: NODE
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          securityContext: {privileged: true}
          volumeMounts:
            - &socket {name: socket, mountPath: /csi}
            - {name: data, mountPath: /data}
            - {name: dev, mountPath: /dev}
            - {name: pods, mountPath: /var/lib/kubelet/pods, mountPropagation: Bidirectional}
            - {name: plugins, mountPath: /var/lib/kubelet/plugins, mountPropagation: Bidirectional}
        - name: node-driver-registrar
          image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0
          args:
            - --csi-address=/csi/csi.sock
            - --kubelet-registration-path=/var/lib/kubelet/plugins/plimsoll-hostpath/csi.sock
          volumeMounts:
            - *socket
            - {name: registry, mountPath: /registration}
        - name: csi-provisioner
          image: registry.k8s.io/sig-storage/csi-provisioner:v6.4.1
          args: [--csi-address=/csi/csi.sock]
          volumeMounts: [*socket]
        - name: csi-attacher
          image: registry.k8s.io/sig-storage/csi-attacher:v4.12.0
          args: [--csi-address=/csi/csi.sock]
          volumeMounts: [*socket]
        - name: csi-resizer
          image: registry.k8s.io/sig-storage/csi-resizer:v2.3.1
          args: [--csi-address=/csi/csi.sock]
          volumeMounts: [*socket]
        - name: csi-snapshotter
          image: registry.k8s.io/sig-storage/csi-snapshotter:v8.7.1
          args:
            - --csi-address=/csi/csi.sock
            # Group snapshots have CRDs of their own, which are not installed.
            - --feature-gates=CSIVolumeGroupSnapshot=false
          volumeMounts: [*socket]
      volumes:
        - name: socket
          hostPath: {path: /var/lib/kubelet/plugins/plimsoll-hostpath, type: DirectoryOrCreate}
        - name: data
          hostPath: {path: /var/lib/plimsoll-hostpath, type: DirectoryOrCreate}
        - name: dev
          hostPath: {path: /dev, type: Directory}
        - name: pods
          hostPath: {path: /var/lib/kubelet/pods, type: Directory}
        - name: plugins
          hostPath: {path: /var/lib/kubelet/plugins, type: Directory}
        - name: registry
          hostPath: {path: /var/lib/kubelet/plugins_registry, type: Directory}
