//go:build linux

package csi_test

import (
	"testing"

	spec "github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
)

func TestUnsupportedCapabilityHasTheCodeOfItsCall(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.filled(claim{name: "v", size: 32 * mib, fs: "ext4"})
	shared := c.capability()
	shared.AccessMode.Mode = spec.VolumeCapability_AccessMode_MULTI_NODE_MULTI_WRITER
	for text, capability := range map[string]*spec.VolumeCapability{
		"ReadWriteOnce": shared, "btrfs": claim{fs: "btrfs"}.capability(), "holds ext4": claim{fs: "xfs"}.capability(),
	} {
		_, err := d.NodeStageVolume(t.Context(), &spec.NodeStageVolumeRequest{VolumeId: c.id, StagingTargetPath: d.staging(c), VolumeCapability: capability})
		wantCode(t, err, codes.FailedPrecondition, text)
		_, err = d.NodePublishVolume(t.Context(), &spec.NodePublishVolumeRequest{
			VolumeId: c.id, StagingTargetPath: d.staging(c), TargetPath: d.target(c), VolumeCapability: capability,
		})
		wantCode(t, err, codes.FailedPrecondition, text)
		_, err = d.NodeExpandVolume(t.Context(), &spec.NodeExpandVolumeRequest{VolumeId: c.id, VolumePath: d.target(c), VolumeCapability: capability})
		wantCode(t, err, codes.InvalidArgument, text)
		r, err := d.ValidateVolumeCapabilities(t.Context(), &spec.ValidateVolumeCapabilitiesRequest{VolumeId: c.id, VolumeCapabilities: []*spec.VolumeCapability{capability}})
		if must(t, err); r.GetConfirmed() != nil {
			t.Fatalf("%v was confirmed", capability)
		}
	}
	modeless := c.capability()
	modeless.AccessMode = nil
	_, err := d.NodeStageVolume(t.Context(), &spec.NodeStageVolumeRequest{VolumeId: c.id, StagingTargetPath: d.staging(c), VolumeCapability: modeless})
	wantCode(t, err, codes.InvalidArgument, "access mode")
}

func TestPublishWithNoStagingPathFailsItsPrecondition(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.create(claim{name: "v", size: 32 * mib})
	_, err := d.NodePublishVolume(t.Context(), &spec.NodePublishVolumeRequest{VolumeId: c.id, TargetPath: d.target(c), VolumeCapability: c.capability()})
	wantCode(t, err, codes.FailedPrecondition, "staging path")
}

func TestBadPagingTokenAbortsAndAGoodOneOutlivesItsSnapshot(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	c := d.create(claim{name: "v", size: mib})
	ids := []string{d.snapshot(c, "a"), d.snapshot(c, "b"), d.snapshot(c, "c")}
	_, err := d.ListSnapshots(t.Context(), &spec.ListSnapshotsRequest{StartingToken: "invalid-token"})
	wantCode(t, err, codes.Aborted, "token")
	page, err := d.ListSnapshots(t.Context(), &spec.ListSnapshotsRequest{MaxEntries: 1})
	must(t, err)
	d.deleteSnapshot(ids[1])
	page, err = d.ListSnapshots(t.Context(), &spec.ListSnapshotsRequest{StartingToken: page.GetNextToken()})
	if must(t, err); len(page.GetEntries()) != 1 || page.GetEntries()[0].GetSnapshot().GetSnapshotId() != ids[2] {
		t.Fatalf("the second page is %v, want %s alone", page, ids[2])
	}
}
