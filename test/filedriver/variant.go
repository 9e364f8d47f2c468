package filedriver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Variant is another way to use the installed driver.
type Variant struct {
	// Faults are in the form that fault.Parse reads.
	Faults string
	// NoBlock has the class refuse raw block volumes, and the driver file declare none.
	NoBlock bool
}

const variantClass = `apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: filedriver}
provisioner: files.plimsoll.dev
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
parameters: {fault: %q, block: "%t"}
`

const variantFile = `Base: %[1]q
StorageClass: {FromFile: storageclass.yaml}
InlineVolumes:
  - {Attributes: {fault: %[2]q}}
  - {Attributes: {fault: %[2]q, shared: common}, Shared: true}
ListVolumes:
  Container: filedriver-controller
  Command: [/usr/local/bin/filedriver, list, --fault, %[2]q]
Capabilities: {block: %[3]t}
`

// Write writes a driver file that builds on Prepare's into dir, and returns its path.
func (v Variant) Write(base, dir string) (string, error) {
	path := filepath.Join(dir, "driver.yaml")
	base, err := filepath.Abs(base)
	return path, errors.Join(err, os.MkdirAll(dir, 0o755),
		os.WriteFile(filepath.Join(dir, "storageclass.yaml"), fmt.Appendf(nil, variantClass, v.Faults, !v.NoBlock), 0o644),
		os.WriteFile(path, fmt.Appendf(nil, variantFile, base, v.Faults, !v.NoBlock), 0o644))
}
