version: 1
cluster: {workers: 1}
