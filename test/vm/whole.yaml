version: 1
cluster: {nodeImage: "kindest/node:built", workers: 2, zones: 2}
timeoutScale: 5
