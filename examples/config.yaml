# A larger cluster and a longer measurement than the default. Every key but version is optional:
#
#   plimsoll run --config examples/config.yaml
version: 1
cluster:
  workers: 4
  zones: 2
  volumeStatsAggPeriod: 10s
lvm:
  type: Thick
  volumeGroupSize: 32Gi
rateLimits:
  # The defaults of kube-controller-manager, which Plimsoll otherwise lifts.
  controllerManager:
    qps: 20
    burst: 30
samples:
  bind: 200
  zone: 60
bursts: [10, 50, 200]
timeoutScale: 1.5
