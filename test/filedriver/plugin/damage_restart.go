//go:build linux

package plugin

import (
	"context"
	"errors"

	fusefs "github.com/hanwen/go-fuse/v2/fs"

	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// damageStaged does what faults do to the volumes that a node plugin finds staged when it starts.
func (n *Node) damageStaged(ctx context.Context) error {
	staged, err := n.store.volumes.list(func(v *volume) bool { return len(v.Faults) > 0 && v.stagingPath(n.name) != "" })
	for _, found := range staged {
		err = errors.Join(err, ignoreNotFound(n.store.volumes.update(ctx, found.ID, func(v *volume) error {
			v.History.StagedEarlier = true
			if v.has(fault.CrashLosesData) && !v.Block && !isMounted(v.stagingPath(n.name)) {
				return n.store.empty(v)
			}
			return nil
		})))
	}
	return err
}

// DamageVolumes does what faults do to the volumes that a controller finds when it starts.
func (c *Controller) DamageVolumes(ctx context.Context) error {
	doomed, err := c.store.volumes.list(func(v *volume) bool { return v.has(fault.RestartLosesData) })
	for _, v := range doomed {
		err = errors.Join(err, ignoreNotFound(c.store.volumes.with(ctx, v.ID, c.store.empty)))
	}
	return err
}

// serveByFUSE shows a directory at target through a FUSE server in this process.
func serveByFUSE(dir, target string) error {
	root, err := fusefs.NewLoopbackRoot(dir)
	if err == nil {
		_, err = fusefs.Mount(target, root, &fusefs.Options{AllowOther: true, DirectMountStrict: true})
	}
	return err
}
