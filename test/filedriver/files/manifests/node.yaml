apiVersion: apps/v1
kind: DaemonSet
metadata: {name: filedriver-node, namespace: plimsoll-filedriver}
spec:
  selector:
    matchLabels: {app: filedriver-node}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 100%}
  template:
    metadata:
      labels: {app: filedriver-node}
    spec:
      automountServiceAccountToken: false
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: node-role.kubernetes.io/control-plane, operator: DoesNotExist}
      tolerations:
        - operator: Exists
      hostNetwork: true
      dnsPolicy: Default
      enableServiceLinks: false
      priorityClassName: system-node-critical
      terminationGracePeriodSeconds: 5
      containers:
        - name: filedriver-node
          image: DRIVER_IMAGE
          command: [/usr/local/bin/filedriver, node, --node=$(NODE_NAME)]
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          securityContext: {privileged: true}
          volumeMounts:
            - {name: dev, mountPath: /dev}
            - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
            - {name: shared, mountPath: /plimsoll/shared}
      volumes:
        - {name: dev, hostPath: {path: /dev, type: Directory}}
        - {name: kubelet, hostPath: {path: /var/lib/kubelet, type: Directory}}
        - {name: shared, hostPath: {path: /plimsoll/shared, type: Directory}}
