//go:build linux

package csi_test

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	spec "github.com/container-storage-interface/spec/lib/go/csi"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/roottest"
	"github.com/plimsoll/plimsoll/driver/tools"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

const block = "block"

// claim describes a volume, and holds its id once it is made.
type claim struct {
	name, class string
	size        int64
	// fs is a filesystem, or block.
	fs               string
	options          []string
	thin, contiguous bool
	cleanup          params.Cleanup
	source           *spec.VolumeContentSource
	id               string
}

// eachType runs a test side by side for Thick and, on device-mapper, for Thin.
func eachType(t *testing.T, test func(t *testing.T, d *driver, thin bool)) {
	t.Parallel()
	t.Run("Thick", func(t *testing.T) { t.Parallel(); test(t, start(t, 4*gib), false) })
	if roottest.Activation == volumes.ActivationDeviceMapper {
		t.Run("Thin", func(t *testing.T) { t.Parallel(); test(t, startThin(t), true) })
	}
}

func startThin(t *testing.T) *driver { return start(t, 4*gib, volumes.Pool{Name: "p", Size: 2 * gib}) }

func (c claim) parameters() map[string]string {
	class := params.Class{Name: cmp.Or(c.class, "class"), Thin: c.thin, Contiguous: c.contiguous, Cleanup: c.cleanup, Groups: []params.Group{{Name: "g"}}}
	if c.thin {
		class.Groups[0].Pool = "p"
	}
	return class.Map()
}

func (c claim) capability() *spec.VolumeCapability {
	capability := &spec.VolumeCapability{
		AccessMode: &spec.VolumeCapability_AccessMode{Mode: spec.VolumeCapability_AccessMode_SINGLE_NODE_MULTI_WRITER},
		AccessType: &spec.VolumeCapability_Mount{Mount: &spec.VolumeCapability_MountVolume{FsType: c.fs, MountFlags: c.options}},
	}
	if c.fs == block {
		capability.AccessType = &spec.VolumeCapability_Block{Block: &spec.VolumeCapability_BlockVolume{}}
	}
	return capability
}

func (c claim) request() *spec.CreateVolumeRequest {
	return &spec.CreateVolumeRequest{
		Name: c.name, Parameters: c.parameters(), CapacityRange: &spec.CapacityRange{RequiredBytes: c.size},
		VolumeCapabilities: []*spec.VolumeCapability{c.capability()}, VolumeContentSource: c.source,
	}
}

// clone describes a volume like c, with its contents.
func (c claim) clone(name string) claim {
	c.name, c.source = name, &spec.VolumeContentSource{Type: &spec.VolumeContentSource_Volume{Volume: &spec.VolumeContentSource_VolumeSource{VolumeId: c.id}}}
	return c
}

// restored describes a volume like c, with a snapshot's contents.
func (c claim) restored(name, snapshot string) claim {
	c.name, c.source = name, &spec.VolumeContentSource{Type: &spec.VolumeContentSource_Snapshot{Snapshot: &spec.VolumeContentSource_SnapshotSource{SnapshotId: snapshot}}}
	return c
}

func (d *driver) tryCreate(c claim) (claim, error) {
	r, err := d.CreateVolume(d.t.Context(), c.request())
	c.id, c.size = r.GetVolume().GetVolumeId(), r.GetVolume().GetCapacityBytes()
	return c, err
}

func (d *driver) create(c claim) claim {
	d.t.Helper()
	c, err := d.tryCreate(c)
	must(d.t, err)
	return c
}

func (d *driver) delete(c claim) error {
	_, err := d.DeleteVolume(d.t.Context(), &spec.DeleteVolumeRequest{VolumeId: c.id})
	return err
}

func (d *driver) trySnapshot(c claim, name string) (string, error) {
	r, err := d.CreateSnapshot(d.t.Context(), &spec.CreateSnapshotRequest{Name: name, SourceVolumeId: c.id})
	return r.GetSnapshot().GetSnapshotId(), err
}

func (d *driver) snapshot(c claim, name string) string {
	d.t.Helper()
	id, err := d.trySnapshot(c, name)
	must(d.t, err)
	return id
}

func (d *driver) deleteSnapshot(id string) {
	d.t.Helper()
	_, err := d.DeleteSnapshot(d.t.Context(), &spec.DeleteSnapshotRequest{SnapshotId: id})
	must(d.t, err)
}

func (d *driver) staging(c claim) string { return d.path("staging", c.name) }
func (d *driver) target(c claim) string  { return d.path("pods", c.name) }

func (d *driver) stage(c claim) error {
	_, err := d.NodeStageVolume(d.t.Context(), &spec.NodeStageVolumeRequest{VolumeId: c.id, StagingTargetPath: d.staging(c), VolumeCapability: c.capability()})
	return err
}

func (d *driver) publish(c claim, target string, readOnly bool) error {
	_, err := d.NodePublishVolume(d.t.Context(), &spec.NodePublishVolumeRequest{
		VolumeId: c.id, StagingTargetPath: d.staging(c), TargetPath: target, VolumeCapability: c.capability(), Readonly: readOnly,
	})
	return err
}

// mount does what the kubelet does for a pod.
func (d *driver) mount(c claim) claim {
	d.t.Helper()
	must(d.t, d.stage(c))
	must(d.t, d.publish(c, d.target(c), false))
	return c
}

func (d *driver) tryUnmount(c claim) error {
	_, unpublish := d.NodeUnpublishVolume(d.t.Context(), &spec.NodeUnpublishVolumeRequest{VolumeId: c.id, TargetPath: d.target(c)})
	_, unstage := d.NodeUnstageVolume(d.t.Context(), &spec.NodeUnstageVolumeRequest{VolumeId: c.id, StagingTargetPath: d.staging(c)})
	return errors.Join(unpublish, unstage)
}

func (d *driver) unmount(c claim) { d.t.Helper(); must(d.t, d.tryUnmount(c)) }

func (d *driver) expand(c claim, size int64) (int64, error) {
	r, err := d.NodeExpandVolume(d.t.Context(), &spec.NodeExpandVolumeRequest{VolumeId: c.id, VolumePath: d.target(c), CapacityRange: &spec.CapacityRange{RequiredBytes: size}})
	return r.GetCapacityBytes(), err
}

func (d *driver) capacity(c claim) (available, largest int64) {
	d.t.Helper()
	r, err := d.GetCapacity(d.t.Context(), &spec.GetCapacityRequest{Parameters: c.parameters()})
	must(d.t, err)
	return r.GetAvailableCapacity(), r.GetMaximumVolumeSize().GetValue()
}

// file is where a mounted claim's data goes.
func (d *driver) file(c claim) string {
	if c.fs == block {
		return d.target(c)
	}
	return path.Join(d.target(c), "file")
}

func (d *driver) write(c claim, data []byte) {
	d.t.Helper()
	f, err := os.OpenFile(d.file(c), os.O_WRONLY|os.O_CREATE, 0o600)
	must(d.t, err)
	_, err = f.Write(data)
	must(d.t, errors.Join(err, f.Sync(), f.Close()))
}

func (d *driver) wantData(c claim, want []byte) {
	d.t.Helper()
	if got := d.read(disk.Span{Path: d.file(c), Size: int64(len(want))}, 0); !bytes.Equal(got, want) {
		d.t.Fatalf("%s holds %.32q, want %.32q, or differs later", c.name, got, want)
	}
}

func (d *driver) read(s disk.Span, flag int) []byte {
	d.t.Helper()
	data := disk.Aligned(int(s.Size))
	must(d.t, disk.With(s.Path, flag, func(f *os.File) error { _, err := f.ReadAt(data, s.Offset); return err }))
	return data
}

// df is the size of a mounted claim, as its pod sees it.
func (d *driver) df(c claim) int64 {
	d.t.Helper()
	if c.fs == block {
		whole, err := disk.Whole(d.target(c))
		must(d.t, err)
		return whole.Size
	}
	var fs unix.Statfs_t
	must(d.t, unix.Statfs(d.target(c), &fs))
	return int64(fs.Blocks) * fs.Bsize
}

// inLVM lists the volumes and snapshots that LVM itself has.
func (d *driver) inLVM() []wire.Volume {
	d.t.Helper()
	all, err := tools.Inspect(d.t.Context(), d.path("files"))
	must(d.t, err)
	return slices.DeleteFunc(all, func(v wire.Volume) bool { return v.Pool })
}

func (d *driver) wantInLVM(n int) {
	d.t.Helper()
	if all := d.inLVM(); len(all) != n {
		d.t.Fatalf("LVM has %v, want %d volumes", all, n)
	}
}

// extents is where a Thick claim's first segment lies.
func (d *driver) extents(c claim) disk.Span {
	d.t.Helper()
	all := d.inLVM()
	s := all[slices.IndexFunc(all, func(v wire.Volume) bool { return v.Name == c.name })].Segments[0]
	return disk.Span{Path: s.File, Offset: s.Offset, Size: s.Size}
}

// marked returns size bytes of markers. A word has at most 14 letters.
func marked(word string, size int64) []byte {
	return bytes.Repeat([]byte((marker(word) + strings.Repeat(".", 512))[:512]), int(size/512))
}

func marker(word string) string { return "<" + word + ">" }

// wantOnDisk checks how many bytes of a word's markers the backing files hold.
func (d *driver) wantOnDisk(word string, size int64) {
	d.t.Helper()
	count, err := tools.Scan(d.t.Context(), d.path("files"), marker(word))
	must(d.t, err)
	if count*512 != size {
		d.t.Fatalf("the backing files hold %d bytes marked %q, want %d", count*512, word, size)
	}
}

func wantCode(t testing.TB, err error, code codes.Code, text string) {
	t.Helper()
	if status.Code(err) != code || !strings.Contains(status.Convert(err).Message(), text) {
		t.Fatalf("got %v, want %s with %q", err, code, text)
	}
}
