---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: volumegroupsnapshotcontents.groupsnapshot.storage.k8s.io
spec:
  group: groupsnapshot.storage.k8s.io
  names:
    kind: VolumeGroupSnapshotContent
    listKind: VolumeGroupSnapshotContentList
    plural: volumegroupsnapshotcontents
    shortNames:
    - vgsc
    - vgscs
    singular: volumegroupsnapshotcontent
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - description: Indicates if all the individual snapshots in the group are ready
        to be used to restore a group of volumes.
      jsonPath: .status.readyToUse
      name: ReadyToUse
      type: boolean
    - description: Determines whether this VolumeGroupSnapshotContent and its physical
        group snapshot on the underlying storage system should be deleted when its
        bound VolumeGroupSnapshot is deleted.
      jsonPath: .spec.deletionPolicy
      name: DeletionPolicy
      type: string
    - description: Name of the CSI driver used to create the physical group snapshot
        on the underlying storage system.
      jsonPath: .spec.driver
      name: Driver
      type: string
    - description: Name of the VolumeGroupSnapshotClass from which this group snapshot
        was (or will be) created.
      jsonPath: .spec.volumeGroupSnapshotClassName
      name: VolumeGroupSnapshotClass
      type: string
    - description: Namespace of the VolumeGroupSnapshot object to which this VolumeGroupSnapshotContent
        object is bound.
      jsonPath: .spec.volumeGroupSnapshotRef.namespace
      name: VolumeGroupSnapshotNamespace
      type: string
    - description: Name of the VolumeGroupSnapshot object to which this VolumeGroupSnapshotContent
        object is bound.
      jsonPath: .spec.volumeGroupSnapshotRef.name
      name: VolumeGroupSnapshot
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              deletionPolicy:
                enum:
                - Delete
                - Retain
                type: string
              driver:
                type: string
                x-kubernetes-validations:
                - message: driver is immutable once set
                  rule: self == oldSelf
              source:
                properties:
                  groupSnapshotHandles:
                    properties:
                      volumeGroupSnapshotHandle:
                        type: string
                      volumeSnapshotHandles:
                        items:
                          type: string
                        type: array
                    required:
                    - volumeGroupSnapshotHandle
                    - volumeSnapshotHandles
                    type: object
                    x-kubernetes-validations:
                    - message: groupSnapshotHandles is immutable
                      rule: self == oldSelf
                  volumeHandles:
                    items:
                      type: string
                    type: array
                    x-kubernetes-validations:
                    - message: volumeHandles is immutable
                      rule: self == oldSelf
                type: object
                x-kubernetes-validations:
                - message: volumeHandles is required once set
                  rule: '!has(oldSelf.volumeHandles) || has(self.volumeHandles)'
                - message: groupSnapshotHandles is required once set
                  rule: '!has(oldSelf.groupSnapshotHandles) || has(self.groupSnapshotHandles)'
                - message: exactly one of volumeHandles and groupSnapshotHandles must
                    be set
                  rule: (has(self.volumeHandles) && !has(self.groupSnapshotHandles))
                    || (!has(self.volumeHandles) && has(self.groupSnapshotHandles))
              volumeGroupSnapshotClassName:
                type: string
                x-kubernetes-validations:
                - message: volumeGroupSnapshotClassName is immutable once set
                  rule: self == oldSelf
              volumeGroupSnapshotRef:
                properties:
                  apiVersion:
                    type: string
                  fieldPath:
                    type: string
                  kind:
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                  resourceVersion:
                    type: string
                  uid:
                    type: string
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: both volumeGroupSnapshotRef.name and volumeGroupSnapshotRef.namespace
                    must be set
                  rule: has(self.name) && has(self.__namespace__)
                - message: volumeGroupSnapshotRef.name and volumeGroupSnapshotRef.namespace
                    are immutable
                  rule: self.name == oldSelf.name && self.__namespace__ == oldSelf.__namespace__
                - message: volumeGroupSnapshotRef.uid is immutable once set
                  rule: '!has(oldSelf.uid) || (has(self.uid) && self.uid == oldSelf.uid)'
            required:
            - deletionPolicy
            - driver
            - source
            - volumeGroupSnapshotRef
            type: object
          status:
            properties:
              creationTime:
                format: date-time
                type: string
              error:
                properties:
                  message:
                    type: string
                  time:
                    format: date-time
                    type: string
                type: object
              readyToUse:
                type: boolean
              volumeGroupSnapshotHandle:
                type: string
                x-kubernetes-validations:
                - message: volumeGroupSnapshotHandle is immutable once set
                  rule: self == oldSelf
              volumeSnapshotInfoList:
                items:
                  properties:
                    creationTime:
                      format: int64
                      type: integer
                    readyToUse:
                      type: boolean
                    restoreSize:
                      format: int64
                      type: integer
                    snapshotHandle:
                      type: string
                    volumeHandle:
                      type: string
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
