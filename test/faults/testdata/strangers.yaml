# Volumes that any careless claim of ours would bind, and claims that would bind any careless volume of ours.
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: stranger}}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: stranger-in-class, labels: {stranger: "true"}}
  spec: {storageClassName: plimsoll, capacity: {storage: 100Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /tmp/stranger}}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: stranger-classless, labels: {stranger: "true"}}
  spec: {capacity: {storage: 100Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /tmp/stranger}}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: classless, namespace: stranger, labels: {stranger: "true"}}
  spec:
    storageClassName: ""
    accessModes: [ReadWriteOnce]
    resources: {requests: {storage: 1Mi}}
    selector: {matchExpressions: [{key: stranger, operator: DoesNotExist}]}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: in-class, namespace: stranger, labels: {stranger: "true"}}
  spec:
    storageClassName: plimsoll
    accessModes: [ReadWriteOnce]
    resources: {requests: {storage: 1Mi}}
    selector: {matchExpressions: [{key: stranger, operator: DoesNotExist}]}
