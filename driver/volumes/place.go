//go:build linux

package volumes

import (
	"fmt"
	"slices"

	"github.com/plimsoll/plimsoll/driver/lvm"
)

// gap is a run of free extents.
type gap struct {
	lvm.Run
	// neighbour is the size, in extents, of the volume that ends where the gap starts.
	neighbour int64
}

func runsOf(gaps []gap) []lvm.Run {
	runs := make([]lvm.Run, len(gaps))
	for i, g := range gaps {
		runs[i] = g.Run
	}
	return runs
}

func longest(gaps []gap) (count int64) {
	for _, g := range gaps {
		count = max(count, g.Count)
	}
	return count
}

// reaches say how far a volume of a given size should be able to grow in place, most generous first.
var reaches = []func(count int64) int64{
	func(count int64) int64 { return max(4*count, 256<<20/lvm.ExtentSize) },
	func(count int64) int64 { return 4 * count },
	func(count int64) int64 { return 2 * count },
}

// placeWhole finds one run for a volume that has to move if it cannot grow in place.
//
// It leaves room after the volume and after its neighbour, so long as one run keeps half of the free space for
// large volumes. Past that point it takes the far end of the smallest gap that fits.
func placeWhole(gaps []gap, count int64) (lvm.Run, bool) {
	free, largest := lvm.Extents(runsOf(gaps)), longest(gaps)
	for _, reach := range reaches {
		for _, g := range gaps {
			start := g.Start
			if g.neighbour > 0 {
				start += reach(g.neighbour) - g.neighbour
			}
			spoils := g.Count == largest && start > g.Start && 2*(g.End()-start-count) < free-count
			if start+reach(count) <= g.End() && !spoils {
				return lvm.Run{Device: g.Device, Start: start, Count: count}, true
			}
		}
	}
	var best gap
	for _, g := range gaps {
		if g.Count >= count && (best.Count == 0 || g.Count < best.Count) {
			best = g
		}
	}
	start := best.End() - count
	if best.neighbour == 0 {
		start = best.Start
	}
	return lvm.Run{Device: best.Device, Start: start, Count: count}, best.Count > 0
}

// place finds extents for a new volume: in one run if whole, and otherwise in one if there is one.
func place(gaps []gap, count int64, whole bool) ([]lvm.Run, error) {
	free := lvm.Extents(runsOf(gaps))
	if free < count {
		return nil, fmt.Errorf("%w: %s are needed and %s are free", ErrNoSpace, mebibytes(count), mebibytes(free))
	}
	if whole {
		run, ok := placeWhole(gaps, count)
		if !ok {
			return nil, fmt.Errorf("%w: %s of contiguous space are needed, and the %s that are free lie in pieces of at most %s",
				ErrNoSpace, mebibytes(count), mebibytes(free), mebibytes(longest(gaps)))
		}
		return []lvm.Run{run}, nil
	}
	if i := slices.IndexFunc(gaps, func(g gap) bool { return g.Count >= count }); i >= 0 {
		gaps = gaps[i:]
	}
	var runs []lvm.Run
	for _, r := range runsOf(gaps) {
		if r.Count = min(r.Count, count); r.Count > 0 {
			runs, count = append(runs, r), count-r.Count
		}
	}
	return runs, nil
}

// errMustMove means that a volume can grow, but not where it is.
var errMustMove = fmt.Errorf("%w: the volume must move to grow, and will when it is next mounted", ErrInUse)

// placeAfter finds more extents for a volume whose last run is given.
func placeAfter(gaps []gap, last lvm.Run, count int64, whole bool) ([]lvm.Run, error) {
	var room int64
	if i := slices.IndexFunc(gaps, func(g gap) bool { return g.Device == last.Device && g.Start == last.End() }); i >= 0 {
		room = gaps[i].Count
	}
	switch {
	case room >= count:
		return []lvm.Run{{Device: last.Device, Start: last.End(), Count: count}}, nil
	case whole && longest(gaps) >= last.Count+count:
		return nil, errMustMove
	case whole:
		return nil, fmt.Errorf("%w: the volume must stay contiguous, and needs %s more where %s are free after it, or %s elsewhere where at most %s are",
			ErrNoSpace, mebibytes(count), mebibytes(room), mebibytes(last.Count+count), mebibytes(longest(gaps)))
	default:
		return place(gaps, count, false)
	}
}

func mebibytes(extents int64) string { return fmt.Sprintf("%d MiB", extents*(lvm.ExtentSize>>20)) }
