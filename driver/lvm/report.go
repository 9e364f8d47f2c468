//go:build linux

package lvm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Run is consecutive extents of one device.
type Run struct {
	Device       string
	Start, Count int64
}

// End is the extent just past the run.
func (r Run) End() int64 { return r.Start + r.Count }

// Bytes is where the run lies on its device.
func (r Run) Bytes() (offset, size int64) {
	return DataOffset + r.Start*ExtentSize, r.Count * ExtentSize
}

// Extents is the sum of the runs' lengths.
func Extents(runs []Run) (count int64) {
	for _, r := range runs {
		count += r.Count
	}
	return count
}

// Volume is a logical volume.
type Volume struct {
	Name string
	Size int64
	Tags []string
	// Runs are in the volume's own order. Thin volumes and pools have none: a pool's are those of its hidden parts.
	Runs []Run
	// Pool and ThinID are set for a thin volume.
	Pool   string
	ThinID int64
	// Transaction is the last one that LVM asked of a pool, or the one on top of which a thin volume was made.
	Transaction    int64
	IsPool, Hidden bool
}

// The suffixes that name a pool's hidden parts.
const (
	PoolData     = "_tdata"
	PoolMetadata = "_tmeta"
)

// State is a volume group's metadata.
type State struct {
	Name string
	// Devices holds one run of all its extents for each device.
	Devices []Run
	Volumes []Volume
}

type report struct {
	VG []struct {
		Name    string `json:"vg_name"`
		Missing int    `json:"vg_missing_pv_count,string"`
	}
	PV []struct {
		Name    string `json:"pv_name"`
		Start   int64  `json:"pe_start,string"`
		Extents int64  `json:"pv_pe_count,string"`
	}
	LV []struct {
		UUID string `json:"lv_uuid"`
		Name string `json:"lv_name"`
		Size int64  `json:"lv_size,string"`
		Tags string `json:"lv_tags"`
		Pool string `json:"pool_lv"`
	}
	Seg []segment
}

type segment struct {
	UUID        string `json:"lv_uuid"`
	Start       int64  `json:"seg_start_pe,string"`
	Type        string `json:"segtype"`
	Ranges      string `json:"seg_pe_ranges"`
	ThinID      string `json:"thin_id"`
	Transaction string `json:"transaction_id"`
}

// Read returns the metadata of the group on the devices, whatever its name. If there is none, State.Name is empty.
func (g Group) Read(ctx context.Context) (State, error) {
	out, err := g.output(ctx, "fullreport", "-a", "--reportformat", "json", "--units", "b", "--nosuffix",
		"--configreport", "vg", "-o", "vg_name,vg_missing_pv_count",
		"--configreport", "pv", "-o", "pv_name,pe_start,pv_pe_count",
		"--configreport", "lv", "-o", "lv_uuid,lv_name,lv_size,lv_tags,pool_lv",
		"--configreport", "seg", "-o", "lv_uuid,seg_start_pe,segtype,seg_pe_ranges,thin_id,transaction_id",
		"--configreport", "pvseg", "-o", "pvseg_start")
	if err != nil {
		return State{}, err
	}
	var all struct{ Report []report }
	if err := json.Unmarshal(out, &all); err != nil {
		return State{}, fmt.Errorf("reading LVM's report: %w", err)
	}
	groups := slices.DeleteFunc(all.Report, func(r report) bool { return len(r.VG) == 0 || r.VG[0].Name == "" })
	switch len(groups) {
	case 0:
		return State{}, nil
	case 1:
		return groups[0].state()
	default:
		return State{}, fmt.Errorf("the devices hold %d volume groups", len(groups))
	}
}

func devicePath(link string) string { return "/dev/" + filepath.Base(link) }

func (r report) state() (State, error) {
	s := State{Name: r.VG[0].Name}
	if n := r.VG[0].Missing; n > 0 {
		return State{}, fmt.Errorf("volume group %s lacks %d of its devices", s.Name, n)
	}
	for _, pv := range r.PV {
		if pv.Start != DataOffset {
			return State{}, fmt.Errorf("the extents of %s start at %d, not %d", pv.Name, pv.Start, DataOffset)
		}
		s.Devices = append(s.Devices, Run{devicePath(pv.Name), 0, pv.Extents})
	}
	slices.SortFunc(r.Seg, func(a, b segment) int { return cmp.Compare(a.Start, b.Start) })
	segments := map[string][]segment{}
	for _, seg := range r.Seg {
		segments[seg.UUID] = append(segments[seg.UUID], seg)
	}
	for _, lv := range r.LV {
		v := Volume{Name: strings.Trim(lv.Name, "[]"), Hidden: strings.HasPrefix(lv.Name, "["), Size: lv.Size, Pool: lv.Pool}
		v.Tags = strings.FieldsFunc(lv.Tags, func(c rune) bool { return c == ',' })
		for _, seg := range segments[lv.UUID] {
			if err := v.add(seg); err != nil {
				return State{}, fmt.Errorf("logical volume %s: %w", v.Name, err)
			}
		}
		s.Volumes = append(s.Volumes, v)
	}
	return s, nil
}

func (v *Volume) add(seg segment) error {
	switch seg.Type {
	case "thin-pool":
		v.IsPool = true
		_, err := fmt.Sscan(seg.Transaction, &v.Transaction)
		return err
	case "thin":
		_, err := fmt.Sscan(seg.ThinID+" "+seg.Transaction, &v.ThinID, &v.Transaction)
		return err
	case "linear":
		link, extents, _ := strings.Cut(filepath.Base(seg.Ranges), ":")
		var first, last int64
		_, err := fmt.Sscanf(extents, "%d-%d", &first, &last)
		v.Runs = append(v.Runs, Run{devicePath(link), first, last - first + 1})
		return err
	default:
		return fmt.Errorf("segments of type %q are not supported", seg.Type)
	}
}
