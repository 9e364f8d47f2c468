//go:build linux

package tools

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"

	"github.com/plimsoll/plimsoll/driver/command"
	"github.com/plimsoll/plimsoll/driver/disk"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/driver/wipe"
)

// fill overwrites all of a device that nothing has mounted, and times that up to the last sync.
func fill(ctx context.Context, device, method string) (wire.Fill, error) {
	whole, err := disk.Whole(device)
	if err != nil {
		return wire.Fill{}, err
	}
	if (disk.Device{Path: device}).Claimed() {
		return wire.Fill{}, fmt.Errorf("%s is in use", device)
	}
	spans := []disk.Span{whole}
	result := wire.Fill{Method: method, Bytes: whole.Size, Passes: max(1, wipe.Passes(params.Cleanup(method)))}
	var pass func() error
	switch method {
	case string(params.RandomFillSinglePass), string(params.RandomFillThreePass):
		pass = func() error { return wipe.Random(ctx, spans) }
	case string(params.Discard):
		pass = func() error { return errors.Join(wipe.Clear(ctx, spans), disk.Device{Path: device}.Flush()) }
	case wire.MethodCeiling:
		chunk := disk.Huge(disk.ChunkSize)
		_, _ = rand.Read(chunk) // It never fails. Zeros could be cheaper for the disk.
		pass = func() error { return wipe.Repeat(ctx, spans, chunk) }
	case wire.MethodShred:
		pass = func() error { _, err := command.Run(ctx, nil, "shred", "-n1", "--", device); return err }
	default:
		return wire.Fill{}, fmt.Errorf("unknown method %q", method)
	}
	disk.Warm()
	start := time.Now()
	for range result.Passes {
		if err := pass(); err != nil {
			return wire.Fill{}, err
		}
	}
	result.Seconds = time.Since(start).Seconds()
	// A child's peak includes its parent's, so shred's cannot be had.
	if method != wire.MethodShred {
		result.PeakRSS, err = peakRSS()
	}
	return result, err
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

func peakRSS() (int64, error) {
	// Unlike getrusage, this leaves out the program that started this one.
	status, err := os.ReadFile("/proc/self/status")
	match := highWater.FindSubmatch(status)
	if match == nil {
		return 0, errors.Join(errors.New("no peak memory in /proc/self/status"), err)
	}
	kibibytes, err := strconv.ParseInt(string(match[1]), 10, 64)
	return kibibytes << 10, err
}

// fillVolume fills a Thick volume through a loop device of its own for each segment. The volume must not be in use.
func fillVolume(ctx context.Context, dir, name, method string) (total wire.Fill, err error) {
	err = withVolume(ctx, dir, name, func(v found) error {
		if len(v.Segments) == 0 {
			return fmt.Errorf("%s is not a Thick volume", name)
		}
		for _, s := range v.Segments {
			// Its tag starts like the group's, so the device is swept even if this process is killed.
			d, err := loop.Attach(v.tag+"+fill", disk.Span{Path: s.File, Offset: s.Offset, Size: s.Size}, false)
			if err != nil {
				return err
			}
			part, err := fill(ctx, d.Path, method)
			if err = errors.Join(err, d.Detach(ctx)); err != nil {
				return err
			}
			part.Bytes, part.Seconds = part.Bytes+total.Bytes, part.Seconds+total.Seconds
			total = part
		}
		return nil
	})
	return total, err
}
