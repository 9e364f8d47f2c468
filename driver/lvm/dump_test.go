//go:build linux

package lvm

import (
	"os"
	"reflect"
	"slices"
	"testing"
)

// The two files are what those versions of thin_dump print for the same metadata.
func TestSharedLeavesBelongToEachDeviceThatRefersToThem(t *testing.T) {
	read := func(version string) Mappings {
		text, err := os.ReadFile("testdata/thin_dump-" + version + ".xml")
		if err != nil {
			t.Fatal(err)
		}
		m, err := parseMappings(text)
		if err != nil {
			t.Fatalf("%s: %v", version, err)
		}
		return m
	}
	m := read("1.1.0")
	if want := read("0.9.0"); !reflect.DeepEqual(m, want) {
		t.Fatalf("got %v, want %v", m, want)
	}
	if got, want := m.Exclusive(1), []Blocks{{2000 * ChunkSize, 2252 * ChunkSize}}; !slices.Equal(got, want) {
		t.Fatalf("device 1 alone has %v, want %v", got, want)
	}
}

func TestDumpThatIsNotUnderstoodIsRefused(t *testing.T) {
	const single = `<single_mapping data_block="5"/>`
	const def = `<def name="a">` + single + `</def>`
	device := func(body string) string { return `<device dev_id="1" mapped_blocks="1">` + body + `</device>` }
	for name, body := range map[string]string{
		"an unknown element in the superblock": `<pool/>` + device(single),
		"an unknown element in a device":       device(`<leaf/>`),
		"an unknown element in a def":          `<def name="a"><leaf/></def>` + device(single),
		"an element in a mapping":              device(`<single_mapping data_block="5"><leaf/></single_mapping>`),
		"a ref with no def":                    device(`<ref name="a"/>`),
		"a repeated def":                       def + def + device(single),
		"a repeated device":                    device(single) + device(single),
		"a mapping with no block":              device(`<single_mapping/>`),
		"a range with no length":               device(`<range_mapping data_begin="5"/>`),
	} {
		if m, err := parseMappings([]byte("<superblock>" + body + "</superblock>")); err == nil {
			t.Errorf("%s gave %v", name, m)
		}
	}
	if m, err := parseMappings([]byte("<error/>")); err == nil {
		t.Errorf("a dump with no superblock gave %v", m)
	}
}
