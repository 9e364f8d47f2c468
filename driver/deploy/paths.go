package deploy

import (
	"path"
	"strings"
)

// DataDir holds every backing file. It has the same path on a node and in the driver's pod.
const DataDir = "/var/lib/plimsoll"

// PathInPod gives the real place of a file device's directory, on the node and in the driver's pod. A directory outside
// DataDir is kept below it, so that any name works and none lets the driver write elsewhere on the node.
func PathInPod(directory string) string {
	clean := path.Join("/", directory)
	if strings.HasPrefix(clean+"/", DataDir+"/") {
		return clean
	}
	return path.Join(DataDir, "root", clean)
}
