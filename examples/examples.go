// Package examples holds files for users to copy. One of them is also the built-in hostpath driver.
package examples

import "embed"

// Files holds HostPath and its manifests.
//
//go:embed hostpath
var Files embed.FS

// HostPath is the path in Files of the driver file for csi-driver-host-path.
const HostPath = "hostpath/driver.yaml"
