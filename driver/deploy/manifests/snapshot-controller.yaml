{{template "account" "snapshot-controller"}}
  - {apiGroups: [""], resources: [persistentvolumes{{if .Distributed}}, nodes{{end}}], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotclasses], verbs: [get, list, watch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshotcontents], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots/status, volumesnapshotcontents/status], verbs: [update, patch]}
---
{{template "singleton" "snapshot-controller"}}
      securityContext: {runAsUser: 65532, runAsGroup: 65532}
      containers:
        - name: snapshot-controller
          image: {{quote .Image}}
          args:
            - --enable-distributed-snapshotting={{.Distributed}}
            # Left on, it waits 30 s for CRDs that are not installed.
            - --feature-gates=CSIVolumeGroupSnapshot=false
            {{- template "pace"}}
          {{- template "relay" .}}
