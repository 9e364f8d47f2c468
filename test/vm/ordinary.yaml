version: 1
cluster: {workers: 1, zones: 1}
lvm: {type: Thin, volumeGroupSize: 8Gi}
timeoutScale: 10
parallel: 3
