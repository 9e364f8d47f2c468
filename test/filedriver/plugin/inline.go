//go:build linux

package plugin

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// inlineVolume is the record of one pod's CSI inline volume. Its directory lasts while any record names it.
type inlineVolume struct {
	Directory string
	Faults    fault.Set
}

func (v *inlineVolume) has(f fault.Fault) bool { return v.Faults.Has(f, fault.Filesystem) }

func (s *Store) directory(name string) string { return filepath.Join(s.directories, name) }

// leakedDirectory is where fault.InlineLeaks keeps a volume's data for the next.
const leakedDirectory = "leaked"

func newInlineVolume(id string, attributes map[string]string) (*inlineVolume, error) {
	if err := checkKeys(attributes, faultKey, sharedKey); err != nil {
		return nil, err
	}
	faults, err := parseFaults(attributes)
	if err != nil {
		return nil, err
	}
	v := &inlineVolume{Directory: newID("own", id), Faults: faults}
	switch shared := attributes[sharedKey]; {
	case v.has(fault.InlineRefused):
		return nil, errBroken
	case shared != "" && !v.has(fault.InlinePrivate), shared == "" && v.has(fault.InlineShares):
		// The faults are part of the name, so that a broken volume never shares with a sound one.
		v.Directory = newID("shared", shared, attributes[faultKey])
	}
	return v, nil
}

func (n *Node) publishInline(ctx context.Context, r *csi.NodePublishVolumeRequest) error {
	if isBlock(r.GetVolumeCapability()) {
		return status.Error(codes.InvalidArgument, "an inline volume cannot be a raw block volume")
	}
	v, err := newInlineVolume(r.GetVolumeId(), r.GetVolumeContext())
	if err != nil {
		return err
	}
	if r.GetReadonly() && v.has(fault.RefusesReadOnly) {
		return errBroken
	}
	unlock, err := lock(ctx, n.store.directories)
	if err != nil {
		return err
	}
	defer unlock()
	target, dir := r.GetTargetPath(), n.store.directory(v.Directory)
	if err := n.store.inline.put(r.GetVolumeId(), v); err != nil || isMounted(target) {
		return err
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		if !v.has(fault.InlineLeaks) || os.Rename(n.store.directory(leakedDirectory), dir) != nil {
			// The mode is set apart, because the umask applies to Mkdir.
			if err := errors.Join(os.Mkdir(dir, 0o700), os.Chmod(dir, 0o777)); err != nil {
				return err
			}
		}
	}
	if err := os.MkdirAll(target, 0o750); err != nil {
		return err
	}
	return filesystem.Bind(dir, target, r.GetReadonly() && !v.has(fault.IgnoresReadOnly))
}

// unpublishInline also serves a persistent volume that was detached by force and deleted, and so has no record.
func (n *Node) unpublishInline(ctx context.Context, id, target string) error {
	unlock, err := lock(ctx, n.store.directories)
	if err != nil {
		return err
	}
	defer unlock()
	if err := removeTarget(target); err != nil {
		return err
	}
	v, err := n.store.inline.get(id)
	if err != nil {
		return ignoreNotFound(err)
	}
	users, err := n.store.inline.list(func(o *inlineVolume) bool { return o.Directory == v.Directory })
	switch dir, leaked := n.store.directory(v.Directory), n.store.directory(leakedDirectory); {
	case err != nil || len(users) > 1:
	case v.has(fault.InlineLeaks):
		err = errors.Join(os.RemoveAll(leaked), ignoreMissing(os.Rename(dir, leaked)))
	default:
		err = os.RemoveAll(dir)
	}
	if err != nil {
		return err
	}
	return n.store.inline.delete(id)
}
