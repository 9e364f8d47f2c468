//go:build linux

package lvm

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSubtractAgreesWithSetsOfBlocks(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	const blocks = 40
	members := func(all []Blocks) (in [blocks]int) {
		for _, b := range all {
			for i := b.Start; i < b.End; i++ {
				in[i]++
			}
		}
		return in
	}
	ranges := rapid.SliceOf(rapid.Custom(func(t *rapid.T) Blocks {
		start := rapid.Int64Range(0, blocks-1).Draw(t, "start")
		return Blocks{start, rapid.Int64Range(start+1, blocks).Draw(t, "end")}
	}))
	rapid.Check(t, func(t *rapid.T) {
		var from []Blocks
		for _, b := range ranges.Draw(t, "from") {
			if counts := members(append(slices.Clip(from), b)); !slices.Contains(counts[:], 2) {
				from = append(from, b)
			}
		}
		taken := ranges.Draw(t, "taken")
		want := members(from)
		for i, n := range members(taken) {
			want[i] = max(0, want[i]-n)
		}
		if got := Subtract(from, taken); members(got) != want {
			t.Fatalf("got %v", got)
		}
	})
}

func TestMappingsAreReadWholeOrNotAtAll(t *testing.T) {
	const dump = `<superblock>
  <device dev_id="1" mapped_blocks="4">
    <range_mapping origin_begin="0" data_begin="10" length="3" time="0"/>
    <single_mapping origin_block="9" data_block="2" time="1"/>
  </device>
  <device dev_id="2" mapped_blocks="1"><single_mapping origin_block="1" data_block="11" time="0"/></device>
</superblock>`
	m, err := parseMappings([]byte(dump))
	want := []Blocks{{2 * ChunkSize, 3 * ChunkSize}, {10 * ChunkSize, 11 * ChunkSize}, {12 * ChunkSize, 13 * ChunkSize}}
	if got := m.Exclusive(1); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %v, %v; want %v", got, err, want)
	}
	if _, err := parseMappings([]byte(strings.Replace(dump, `length="3"`, `size="3"`, 1))); err == nil {
		t.Fatal("a map with blocks missing was accepted")
	}
}
