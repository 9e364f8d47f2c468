package drivers_test

import (
	"testing"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites/lvm"
	"github.com/plimsoll/plimsoll/test/lab"
)

// TestWhatCSILeavesOptional runs a build of the bundled driver that leaves out what a driver may, and refuses ReadWriteOncePod.
func TestWhatCSILeavesOptional(t *testing.T) {
	const controller, identity = "driver/csi/controller.go", "driver/csi/identity.go"
	edits := []lab.Edit{
		{File: controller, Old: "SizeBytes: s.Size, ", New: ""},
		{File: controller, Old: " AccessibleTopology: []*spec.Topology{c.topology()},", New: ""},
		{File: controller, Old: "source := r.GetVolumeContentSource()", New: `source := r.GetVolumeContentSource()
if r.GetVolumeCapabilities()[0].GetAccessMode().GetMode() == spec.VolumeCapability_AccessMode_SINGLE_NODE_SINGLE_WRITER {
	return nil, invalid("no single writers here")
}`},
		{File: identity, Old: "spec.ControllerServiceCapability_RPC_CLONE_VOLUME,", New: "spec.ControllerServiceCapability_RPC_EXPAND_VOLUME,"},
		{File: identity, Old: "type nodeCapabilities ", New: `func (controllerCapabilities) ControllerExpandVolume(_ context.Context, r *spec.ControllerExpandVolumeRequest) (*spec.ControllerExpandVolumeResponse, error) {
	return &spec.ControllerExpandVolumeResponse{CapacityBytes: r.GetCapacityRange().GetRequiredBytes()}, nil
}
type nodeCapabilities `},
	}
	// With one worker, a volume that names no node is still found.
	config := write(t, "{version: 1, cluster: {workers: 1}, claimSize: 64Mi, timeoutScale: 0.5}")
	must(0, lab.With(t.Context(), plimsoll.Options{Out: "out/drivers/optional", Config: config, Progress: display}, func(l *lab.Lab) error {
		must(0, l.Install(t.Context(), edits...))(t)
		run := func(name, focus string, o plimsoll.Options) verdicts {
			o.Focus, o.Config = focus, write(t, "{version: 1, claimSize: 64Mi, timeoutScale: 0.1}")
			return verdicts{must(l.Run(t.Context(), name, o))(t), t}
		}

		run("declared", "^(snapshot-restore(-size)?|expansion-filesystem|access-rwop.*)$", plimsoll.Options{
			Driver: bundledFile(t, lvm.ClassName, "controllerExpansion: true, nodeExpansion: true, readWriteOncePod: true"),
		}).failOnly("access-rwop").are(reports.Failed, "no single writers here", "access-rwop").
			are(reports.Passed, "", "snapshot-restore", "access-rwop-scheduler").
			are(reports.Unsupported, "no size", "snapshot-restore-size").
			are(reports.Unsupported, "no step on the node", "expansion-filesystem")

		const topology = "^(topology-wffc|volume-topology|volume-mount)$"
		run("discovered", topology, plimsoll.Options{StorageClass: lvm.ClassName}).
			failOnly().are(reports.Unsupported, "no node affinity", "topology-wffc", "volume-topology")
		run("required", topology, plimsoll.Options{StorageClass: lvm.ClassName, Require: []string{"topology"}}).failOnly("topology-wffc")
		run("promised", topology, plimsoll.Options{Driver: bundledFile(t, lvm.ClassName, "topology: true")}).
			failOnly("topology-wffc").are(reports.Skipped, "topology-wffc reports", "volume-topology")
		return nil
	}))(t)
}
