//go:build linux

package volumes

import (
	"flag"
	"fmt"
	"regexp"
	"testing"

	"pgregory.net/rapid"

	"github.com/plimsoll/plimsoll/driver/lvm"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

const extentsInGiB = 1 << 30 / lvm.ExtentSize

func emptyGroup(extents int64) *group {
	return &group{extents: []lvm.Run{{Device: "d", Count: extents}}, volumes: map[string]volume{}}
}

func (g *group) add(name string, count int64, whole bool) (volume, error) {
	runs, err := place(g.free(), count, whole)
	v := volume{Name: name, Size: count * lvm.ExtentSize, Runs: runs, kind: kindVolume}
	if err == nil {
		g.store(v)
	}
	return v, err
}

func TestPlacementTakesOnlyFreeExtentsAndFailsOnlyWithoutRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := emptyGroup(500)
		for range 40 {
			name := fmt.Sprint(rapid.IntRange(0, 15).Draw(t, "name"))
			delete(g.volumes, name)
			count, whole := rapid.Int64Range(1, 150).Draw(t, "count"), rapid.Bool().Draw(t, "whole")
			free := lvm.Extents(runsOf(g.free()))
			fits := count <= free && (!whole || count <= longest(g.free()))
			v, err := g.add(name, count, whole)
			taken := free - lvm.Extents(runsOf(g.free()))
			if fits != (err == nil) || fits && (taken != count || lvm.Extents(v.Runs) != count || whole && len(v.Runs) != 1) {
				t.Fatalf("%d extents got %v, %v and took %d; fits: %t", count, v.Runs, err, taken, fits)
			}
		}
	})
}

func TestEverydayVolumesCanGrowFourfold(t *testing.T) {
	g := emptyGroup(16 * extentsInGiB)
	for i := range 20 {
		if _, err := g.add(fmt.Sprint(i), []int64{8, 16, 25, 16, 8, 75}[i%6], true); err != nil {
			t.Fatal(err)
		}
	}
	for _, v := range g.all() {
		if _, err := placeAfter(g.free(), v.Runs[0], 3*v.Runs[0].Count, true); err != nil {
			t.Errorf("volume %s: %v", v.Name, err)
		}
	}
}

func TestSmallVolumesDoNotStarveALargeOne(t *testing.T) {
	g := emptyGroup(16 * extentsInGiB)
	for i := range 400 {
		if _, err := g.add(fmt.Sprint(i), 8, true); err != nil {
			t.Fatal(err)
		}
		if gaps := g.free(); 5*longest(gaps) < 2*lvm.Extents(runsOf(gaps)) {
			t.Fatalf("after %d volumes the longest run has %d of %d free extents", i+1, longest(gaps), lvm.Extents(runsOf(gaps)))
		}
	}
}

func TestAnyRecordSurvivesAsTags(t *testing.T) {
	legal := regexp.MustCompile(`^[a-z][A-Za-z0-9_+./=!:&#-]*$`)
	rapid.Check(t, func(t *rapid.T) {
		r := record{
			kind: kindSnapshot, class: rapid.String().Draw(t, "class"), source: rapid.String().Draw(t, "source"),
			contiguous: rapid.Bool().Draw(t, "contiguous"), taken: rapid.Int64().Draw(t, "taken"),
		}
		for _, tag := range r.tags() {
			if !legal.MatchString(tag) {
				t.Fatalf("LVM refuses the tag %q", tag)
			}
		}
		if got := parseRecord(r.tags()); got != r {
			t.Fatalf("got %+v, want %+v", got, r)
		}
	})
}
