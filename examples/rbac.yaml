# What `plimsoll run`, `probe` and `clean` need with --kubeconfig. Apply it, then bind it:
#
#   kubectl create clusterrolebinding plimsoll --clusterrole plimsoll --user NAME
#
# A run creates its own namespaces, so the role holds in every namespace. It can start
# and enter any pod there: give it only to someone you would trust as an administrator.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plimsoll
rules:
  # Namespaces
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch, create, delete]}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [create]}
  - {apiGroups: [""], resources: [resourcequotas], verbs: [get, list, watch, create, patch, delete]}
  # Pods
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
  - {apiGroups: [""], resources: [pods/resize], verbs: [patch]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
  # Volumes
  - {apiGroups: [""], resources: [persistentvolumeclaims, persistentvolumes], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [storage.k8s.io], resources: [csidrivers, csinodes, volumeattachments], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [nodes], verbs: [get, list]}
  # Capacity
  - {apiGroups: [storage.k8s.io], resources: [csistoragecapacities], verbs: [get, list, watch]}
  # Snapshots
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots, volumesnapshotclasses], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotcontents], verbs: [get, list, watch]}
  # Pre-provisioned and retained snapshots
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotcontents], verbs: [create, patch, delete]}
  # Group snapshots
  - {apiGroups: [groupsnapshot.storage.k8s.io], resources: [volumegroupsnapshots, volumegroupsnapshotclasses], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [groupsnapshot.storage.k8s.io], resources: [volumegroupsnapshotcontents], verbs: [get, list, watch]}
  # Volume attributes
  - {apiGroups: [storage.k8s.io], resources: [volumeattributesclasses], verbs: [get, list, watch, create, patch, delete]}
  # The driver's pods and their logs
  - {apiGroups: [apps], resources: [deployments, daemonsets], verbs: [get]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  # For --allow node-changes:
  # - {apiGroups: [""], resources: [nodes], verbs: [patch]}
  # For --allow pressure, and for volume statistics:
  # - {apiGroups: [""], resources: [nodes/proxy], verbs: [get]}
