//go:build linux

package plugin

import (
	"context"
	"errors"

	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// damageStaged does what faults do to the volumes that a node plugin finds staged when it starts.
func (n *Node) damageStaged(ctx context.Context) error {
	staged, err := n.store.volumes.list(func(v *volume) bool { return len(v.Faults) > 0 && v.stagingPath(n.name) != "" })
	for _, found := range staged {
		err = errors.Join(err, ignoreNotFound(n.store.volumes.update(ctx, found.ID, func(v *volume) error {
			v.History.StagedEarlier = true
			switch path := v.stagingPath(n.name); {
			case v.has(fault.DiesWithPlugin) && !v.Block && isMounted(path):
				return shutDown(path)
			case v.has(fault.CrashLosesData) && !v.Block && !isMounted(path):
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
