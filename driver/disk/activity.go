//go:build linux

package disk

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// ErrWritten means that a device changed, or may have, while it was being read.
var ErrWritten = errors.New("the device was written to")

// Unwritten calls read, and fails with ErrWritten unless the device held the same bytes from start to end.
// It is for a device whose writers cannot be paused, and goes by the kernel's I/O statistics.
func (d Device) Unwritten(read func() error) error {
	if err := d.checkStatistics(); err != nil {
		return err
	}
	before, err := d.settled()
	if err != nil {
		return err
	}
	if err := read(); err != nil {
		return err
	}
	after, err := d.settled()
	if err == nil && after != before {
		return ErrWritten
	}
	return err
}

// The fields of /sys/block/*/stat that count sectors, and the field of /sys/block/*/inflight that counts writes.
const (
	statRead, statWritten, statDiscarded = 2, 6, 13
	inflightWrites                       = 1
)

// settled counts the sectors that were ever changed, those that were in the page cache among them.
func (d Device) settled() (uint64, error) {
	if err := d.Flush(); err != nil {
		return 0, err
	}
	// A write is counted when it ends, so one that is not in flight now is in the count that follows.
	switch writes, err := d.statistic("inflight", inflightWrites); {
	case err != nil:
		return 0, err
	case writes > 0:
		return 0, ErrWritten
	}
	return d.statistic("stat", statWritten, statDiscarded)
}

// checkStatistics sees that a read is counted. With statistics turned off, every device would seem to be idle.
func (d Device) checkStatistics() error {
	before, err := d.statistic("stat", statRead)
	if err != nil {
		return err
	}
	err = With(d.Path, os.O_RDONLY|unix.O_DIRECT, func(f *os.File) error { _, err := f.ReadAt(Aligned(4096), 0); return err })
	if err != nil {
		return err
	}
	after, err := d.statistic("stat", statRead)
	if err == nil && after == before {
		return fmt.Errorf("writes to %s cannot be detected: set %s to 1", d.Path, d.sysfs("queue/iostats"))
	}
	return err
}

func (d Device) sysfs(name string) string {
	return fmt.Sprintf("/sys/dev/block/%d:%d/%s", unix.Major(d.Number), unix.Minor(d.Number), name)
}

// statistic is the sum of some fields of one of the device's files in sysfs.
func (d Device) statistic(name string, indexes ...int) (sum uint64, err error) {
	text, err := os.ReadFile(d.sysfs(name))
	if err != nil {
		return 0, err
	}
	fields := strings.Fields(string(text))
	for _, i := range indexes {
		if i >= len(fields) {
			return 0, fmt.Errorf("%s has only %d fields", d.sysfs(name), len(fields))
		}
		n, err := strconv.ParseUint(fields[i], 10, 64)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", d.sysfs(name), err)
		}
		sum += n
	}
	return sum, nil
}
