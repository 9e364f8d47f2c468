//go:build linux && !dm

package csi_test

import "testing"

// LVM refuses to remove a volume that device-mapper has open, and knows nothing of a loop device.
func TestVanishedVolumeInUseKeepsItsExtentsOverARestart(t *testing.T) {
	t.Parallel()
	d := start(t, gib)
	before, _ := d.capacity(claim{})
	c := d.filled(claim{name: "v", size: 8 * mib, fs: block})
	d.vanish(c)
	d.restart()
	next := d.mount(d.create(claim{name: "next", size: 8 * mib, fs: block}))
	d.write(next, marked("next", mib))
	d.wantData(c, data)
	d.unmount(c)
	if after, _ := d.capacity(claim{}); after != before-next.size {
		t.Fatalf("%d are available, want %d", after, before-next.size)
	}
}
