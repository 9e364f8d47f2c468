# The same program, told to stand for an earlier version, so that an upgrade replaces every pod.
Base: driver.yaml
ExtraArgs:
  filedriver-controller: [--earlier]
  filedriver-node: [--earlier]
