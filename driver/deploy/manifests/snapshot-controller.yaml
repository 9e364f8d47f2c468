{{template "account" "snapshot-controller"}}
  - {apiGroups: [""], resources: [persistentvolumes{{if .Distributed}}, nodes{{end}}], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotclasses], verbs: [get, list, watch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotcontents], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots/status, volumesnapshotcontents/status], verbs: [update, patch]}
{{- if .Groups}}
  # It creates a VolumeSnapshot for each member of a group.
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: [create, delete]}
  - {apiGroups: [groupsnapshot.storage.k8s.io], resources: [volumegroupsnapshotclasses], verbs: [get, list, watch]}
  - {apiGroups: [groupsnapshot.storage.k8s.io], resources: [volumegroupsnapshots], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [groupsnapshot.storage.k8s.io], resources: [volumegroupsnapshotcontents], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: [groupsnapshot.storage.k8s.io], resources: [volumegroupsnapshots/status, volumegroupsnapshotcontents/status], verbs: [update, patch]}
{{- end}}
---
{{template "singleton" "snapshot-controller"}}
      securityContext: {runAsUser: 65532, runAsGroup: 65532}
      containers:
        - name: snapshot-controller
          image: {{quote .Image}}
          args:
            - --enable-distributed-snapshotting={{.Distributed}}
            # Left on without its CRDs, it waits 30 s for them.
            - --feature-gates=CSIVolumeGroupSnapshot={{.Groups}}
            {{- template "pace"}}
          {{- template "relay" .}}
