{{template "account" "plimsoll-node"}}
  # driver
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
  - {apiGroups: [storage.deckhouse.io], resources: [localstorageclasses], verbs: [list, watch]}
  - {apiGroups: [storage.deckhouse.io], resources: [lvmvolumegroups], verbs: [list, watch, patch]}
  - {apiGroups: [storage.deckhouse.io], resources: [lvmvolumegroups/status], verbs: [update]}
  # provisioner; the driver reads the first three too
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, update]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: [get, list, watch, update]}
  # snapshotter
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotclasses], verbs: [get, list, watch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotcontents], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotcontents/status], verbs: [update, patch]}
---
{{template "account" "plimsoll-controller"}}
  # controller
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, patch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [storage.deckhouse.io], resources: [lvmvolumegroups], verbs: [list, watch]}
  - {apiGroups: [storage.deckhouse.io], resources: [localstorageclasses], verbs: [get, list, watch, patch]}
  - {apiGroups: [storage.deckhouse.io], resources: [localstorageclasses/status], verbs: [update]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: [get]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotcontents], verbs: [get, list, watch, patch]}
  # resizer
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [get, list, watch, patch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: plimsoll-controller, namespace: plimsoll-system}
rules:
  - {apiGroups: [storage.k8s.io], resources: [csistoragecapacities], verbs: [list, watch, create, update, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: plimsoll-controller, namespace: plimsoll-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plimsoll-controller}
subjects:
  - {kind: ServiceAccount, name: plimsoll-controller, namespace: plimsoll-system}
