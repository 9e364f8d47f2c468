---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: lvmvolumegroups.storage.deckhouse.io
spec:
  group: storage.deckhouse.io
  names:
    kind: LVMVolumeGroup
    listKind: LVMVolumeGroupList
    plural: lvmvolumegroups
    shortNames:
    - lvg
    singular: lvmvolumegroup
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .spec.local.nodeName
      name: Node
      type: string
    - jsonPath: .status.vgSize
      name: Size
      type: string
    - jsonPath: .status.vgFree
      name: Free
      type: string
    - jsonPath: .status.activation
      name: Activation
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: LVMVolumeGroup asks one node for a volume group on backing files.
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
            description: LVMVolumeGroupSpec is the wanted group. Devices and pools
              can be added and can grow.
            properties:
              actualVGNameOnTheNode:
                description: ActualVGNameOnTheNode starts the volume group's name.
                  The driver adds a suffix, because nodes may share a kernel.
                maxLength: 40
                pattern: ^[a-zA-Z0-9][a-zA-Z0-9_.+-]*$
                type: string
                x-kubernetes-validations:
                - message: actualVGNameOnTheNode is immutable
                  rule: self == oldSelf
              fileDevices:
                items:
                  description: FileDevice is a sparse backing file, on a loop device.
                  properties:
                    directory:
                      description: Directory is an absolute path. One outside /var/lib/plimsoll
                        is kept below /var/lib/plimsoll/root on the node.
                      maxLength: 1024
                      pattern: ^/[^\x00-\x1f]*$
                      type: string
                      x-kubernetes-validations:
                      - message: directory is immutable
                        rule: self == oldSelf
                    name:
                      maxLength: 63
                      pattern: ^[a-zA-Z0-9][a-zA-Z0-9_.-]*$
                      type: string
                    size:
                      anyOf:
                      - type: integer
                      - type: string
                      maxLength: 32
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: size must be at least 1Gi and at most 16Ti
                        rule: '!quantity(string(self)).isLessThan(quantity(''1Gi''))
                          && !quantity(string(self)).isGreaterThan(quantity(''16Ti''))'
                      - message: size cannot shrink
                        rule: '!quantity(string(self)).isLessThan(quantity(string(oldSelf)))'
                  required:
                  - directory
                  - name
                  - size
                  type: object
                maxItems: 16
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: fileDevices cannot be removed
                  rule: oldSelf.all(o, self.exists(d, d.name == o.name))
              local:
                description: LocalSpec names the group's node.
                properties:
                  nodeName:
                    maxLength: 253
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: nodeName is immutable
                      rule: self == oldSelf
                required:
                - nodeName
                type: object
              thinPools:
                items:
                  description: ThinPool is a pool for Thin volumes.
                  properties:
                    allocationLimit:
                      default: 150%
                      description: AllocationLimit caps the sum of the pool's volumes,
                        as a percentage of the pool's size.
                      pattern: ^[1-9][0-9]{0,3}%$
                      type: string
                    name:
                      maxLength: 40
                      pattern: ^[a-zA-Z0-9][a-zA-Z0-9_.+-]*$
                      type: string
                    size:
                      description: Size is a quantity, or a percentage of the group.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: size must be a percentage from 1% to 100%, or a positive
                          quantity of at most 256Ti
                        rule: self.matches('^([1-9][0-9]?|100)%$') || (isQuantity(self)
                          && quantity(self).isGreaterThan(quantity('0')) && !quantity(self).isGreaterThan(quantity('256Ti')))
                  required:
                  - name
                  - size
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              type:
                enum:
                - Local
                type: string
            required:
            - actualVGNameOnTheNode
            - fileDevices
            - local
            - type
            type: object
            x-kubernetes-validations:
            - fieldPath: .thinPools
              message: thinPools cannot be removed
              rule: '!has(oldSelf.thinPools) || oldSelf.thinPools.all(o, has(self.thinPools)
                && self.thinPools.exists(p, p.name == o.name))'
          status:
            default:
              phase: Pending
            description: LVMVolumeGroupStatus is what the group's node last reported.
            properties:
              activation:
                description: 'Activation is how logical volumes become block devices:
                  device-mapper or loop.'
                type: string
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
              largestContiguous:
                anyOf:
                - type: integer
                - type: string
                description: LargestContiguous is the longest run of free extents.
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
              largestVolume:
                anyOf:
                - type: integer
                - type: string
                description: LargestVolume is the largest Thick volume that fits.
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
              observedGeneration:
                format: int64
                type: integer
              phase:
                description: GroupPhase sums up the state of an LVMVolumeGroup.
                enum:
                - Pending
                - Ready
                - NotReady
                - Terminating
                type: string
              thinPools:
                items:
                  description: ThinPoolStatus is a thin pool's use.
                  properties:
                    actualSize:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    allocatedSize:
                      anyOf:
                      - type: integer
                      - type: string
                      description: AllocatedSize is the sum of the sizes of the pool's
                        volumes.
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    availableSpace:
                      anyOf:
                      - type: integer
                      - type: string
                      description: AvailableSpace is what the allocation limit leaves
                        for new volumes.
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    message:
                      description: Message says why the pool is not ready.
                      type: string
                    name:
                      type: string
                    ready:
                      type: boolean
                    usedSize:
                      anyOf:
                      - type: integer
                      - type: string
                      description: UsedSize is what the pool has mapped.
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                  required:
                  - actualSize
                  - allocatedSize
                  - availableSpace
                  - name
                  - ready
                  - usedSize
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              vgFree:
                anyOf:
                - type: integer
                - type: string
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
              vgName:
                description: VGName is the volume group's real name.
                type: string
              vgSize:
                anyOf:
                - type: integer
                - type: string
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
              volumes:
                description: Volumes counts volumes and snapshots, with those that
                  are being wiped.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.local.nodeName
    served: true
    storage: true
    subresources:
      status: {}
