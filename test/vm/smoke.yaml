version: 1
cluster: {nodeImage: "kindest/node:built", workers: 1, zones: 1, volumeStatsAggPeriod: 1s}
lvm: {type: Thin, volumeGroupSize: 8Gi}
timeoutScale: 3
parallel: 3
