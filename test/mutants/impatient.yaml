# For a broken driver whose volumes cannot be deleted, so that the clean-up gives up soon.
version: 1
timeoutScale: 0.2
