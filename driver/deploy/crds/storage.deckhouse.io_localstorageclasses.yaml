---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: localstorageclasses.storage.deckhouse.io
spec:
  group: storage.deckhouse.io
  names:
    kind: LocalStorageClass
    listKind: LocalStorageClassList
    plural: localstorageclasses
    shortNames:
    - lsc
    singular: localstorageclass
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: LocalStorageClass asks for a StorageClass of the same name, whose
          volumes live in the chosen volume groups.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: LocalStorageClassSpec is the wanted class.
            properties:
              fsType:
                default: ext4
                enum:
                - ext4
                - xfs
                type: string
                x-kubernetes-validations:
                - message: fsType is immutable
                  rule: self == oldSelf
              lvm:
                description: LVMSpec says which logical volumes to make, and where.
                properties:
                  lvmVolumeGroups:
                    description: LVMVolumeGroups chooses the groups, at most one on
                      a node.
                    items:
                      description: GroupChoice chooses LVMVolumeGroups, by name or
                        by label.
                      properties:
                        labelSelector:
                          description: LabelSelector is the usual label selector,
                            with rules that the API server can enforce.
                          properties:
                            matchExpressions:
                              items:
                                description: LabelRequirement is one test of a label.
                                properties:
                                  key:
                                    minLength: 1
                                    type: string
                                  operator:
                                    description: A label selector operator is the
                                      set of operators that can be used in a selector
                                      requirement.
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                                x-kubernetes-validations:
                                - fieldPath: .values
                                  message: values are required for In and NotIn, and
                                    not allowed for Exists and DoesNotExist
                                  rule: (self.operator == 'In' || self.operator ==
                                    'NotIn') == (has(self.values) && self.values.size()
                                    > 0)
                              maxItems: 256
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              type: object
                          type: object
                        name:
                          maxLength: 253
                          minLength: 1
                          type: string
                        thin:
                          description: ThinChoice names a thin pool that each chosen
                            group must have.
                          properties:
                            poolName:
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - poolName
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: an entry needs exactly one of name and labelSelector
                        rule: has(self.name) != has(self.labelSelector)
                    maxItems: 256
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: lvmVolumeGroups must use name in every entry or labelSelector
                        in every entry
                      rule: '!self.exists(e, has(e.name) && !has(e.labelSelector))
                        || !self.exists(e, has(e.labelSelector) && !has(e.name))'
                    - message: each name may appear in lvmVolumeGroups at most once
                      rule: 'self.transformMapEntry(i, e, has(e.name), {e.name: i}).size()
                        <= self.size()'
                  thick:
                    description: ThickSpec holds the settings of Thick volumes.
                    properties:
                      contiguous:
                        description: Contiguous puts each volume in one run of extents.
                        type: boolean
                        x-kubernetes-validations:
                        - message: thick.contiguous is immutable
                          rule: self == oldSelf
                    type: object
                  type:
                    description: VolumeType says how a volume gets its extents.
                    enum:
                    - Thick
                    - Thin
                    type: string
                    x-kubernetes-validations:
                    - message: type is immutable
                      rule: self == oldSelf
                  volumeCleanup:
                    description: VolumeCleanup is how a volume's bytes are destroyed
                      when it is deleted.
                    enum:
                    - RandomFillSinglePass
                    - RandomFillThreePass
                    - Discard
                    type: string
                required:
                - lvmVolumeGroups
                - type
                type: object
                x-kubernetes-validations:
                - fieldPath: .thick.contiguous
                  message: thick.contiguous is not allowed with type Thin
                  rule: self.type != 'Thin' || !has(self.thick) || !has(self.thick.contiguous)
                - fieldPath: .thick.contiguous
                  message: thick.contiguous is immutable, and cannot be added or removed
                  rule: (has(self.thick) && has(self.thick.contiguous)) == (has(oldSelf.thick)
                    && has(oldSelf.thick.contiguous))
                - fieldPath: .volumeCleanup
                  message: volumeCleanup Discard is not allowed with type Thin
                  rule: self.type != 'Thin' || !has(self.volumeCleanup) || self.volumeCleanup
                    != 'Discard'
                - fieldPath: .lvmVolumeGroups
                  message: thin.poolName is required in every entry with type Thin
                  rule: self.type != 'Thin' || self.lvmVolumeGroups.all(e, has(e.thin))
                - fieldPath: .lvmVolumeGroups
                  message: thin.poolName is not allowed with type Thick
                  rule: self.type != 'Thick' || self.lvmVolumeGroups.all(e, !has(e.thin))
              reclaimPolicy:
                description: PersistentVolumeReclaimPolicy describes a policy for
                  end-of-life maintenance of persistent volumes.
                enum:
                - Delete
                - Retain
                type: string
                x-kubernetes-validations:
                - message: reclaimPolicy is immutable
                  rule: self == oldSelf
              volumeBindingMode:
                description: VolumeBindingMode indicates how PersistentVolumeClaims
                  should be bound.
                enum:
                - Immediate
                - WaitForFirstConsumer
                type: string
                x-kubernetes-validations:
                - message: volumeBindingMode is immutable
                  rule: self == oldSelf
            required:
            - lvm
            - reclaimPolicy
            - volumeBindingMode
            type: object
          status:
            description: LocalStorageClassStatus is absent until the controller's
              first pass.
            properties:
              conditions:
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                format: int64
                type: integer
              phase:
                description: ClassPhase is the outcome of the controller's last pass
                  over a LocalStorageClass.
                enum:
                - Created
                - Failed
                type: string
              reason:
                description: Reason says why the phase is Failed.
                maxLength: 32768
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
