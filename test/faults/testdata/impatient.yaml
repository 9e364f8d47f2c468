version: 1
timeoutScale: 0.2
