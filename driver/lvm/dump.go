//go:build linux

package lvm

import (
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
)

// dump is the XML that thin_dump prints. Version 1 gives leaves that devices share once, as a def, and a ref to it in
// each of those devices.
type dump struct {
	XMLName xml.Name `xml:"superblock"`
	Defs    []struct {
		Name    string      `xml:"name,attr"`
		Entries []dumpEntry `xml:",any"`
	} `xml:"def"`
	Devices []struct {
		ID      int64       `xml:"dev_id,attr"`
		Mapped  int64       `xml:"mapped_blocks,attr"`
		Entries []dumpEntry `xml:",any"`
	} `xml:"device"`
	Unknown []xml.Name `xml:",any"`
}

// dumpEntry is a single_mapping, a range_mapping or a ref.
type dumpEntry struct {
	XMLName xml.Name
	Block   *int64     `xml:"data_block,attr"`
	Begin   *int64     `xml:"data_begin,attr"`
	Length  int64      `xml:"length,attr"`
	Def     string     `xml:"name,attr"`
	Unknown []xml.Name `xml:",any"`
}

// parseMappings refuses whatever it does not understand: a misread map would have another volume's blocks overwritten.
func parseMappings(text []byte) (Mappings, error) {
	var d dump
	err := xml.Unmarshal(text, &d)
	if err == nil {
		var all Mappings
		if all, err = d.mappings(); err == nil {
			return all, nil
		}
	}
	return nil, fmt.Errorf("reading thin_dump's output: %w", err)
}

func (d dump) mappings() (Mappings, error) {
	if len(d.Unknown) > 0 {
		return nil, unknownElement(d.Unknown[0])
	}
	defs := definitions{}
	for _, def := range d.Defs {
		blocks, err := defs.resolve(def.Entries)
		if _, repeated := defs[def.Name]; repeated {
			err = errors.New("it is listed twice")
		}
		if err != nil {
			return nil, fmt.Errorf("def %q: %w", def.Name, err)
		}
		defs[def.Name] = blocks
	}
	all := Mappings{}
	for _, device := range d.Devices {
		blocks, err := defs.resolve(device.Entries)
		if _, repeated := all[device.ID]; repeated {
			err = errors.New("it is listed twice")
		} else if count := countChunks(blocks); err == nil && count != device.Mapped {
			err = fmt.Errorf("%d of its %d blocks are listed", count, device.Mapped)
		}
		if err != nil {
			return nil, fmt.Errorf("thin device %d: %w", device.ID, err)
		}
		all[device.ID] = blocks
	}
	return all, nil
}

// definitions holds the blocks of each def, by name.
type definitions map[string][]Blocks

func (defs definitions) resolve(entries []dumpEntry) (blocks []Blocks, err error) {
	for _, e := range entries {
		switch element := e.XMLName.Local; {
		case !slices.Contains([]string{"single_mapping", "range_mapping", "ref"}, element):
			return nil, unknownElement(e.XMLName)
		case len(e.Unknown) > 0:
			return nil, unknownElement(e.Unknown[0])
		case element == "ref":
			shared, ok := defs[e.Def]
			if !ok {
				return nil, fmt.Errorf("there is no def %q", e.Def)
			}
			blocks = append(blocks, shared...)
		case element == "single_mapping" && e.Block != nil:
			blocks = append(blocks, chunks(*e.Block, 1))
		case element == "range_mapping" && e.Begin != nil && e.Length > 0:
			blocks = append(blocks, chunks(*e.Begin, e.Length))
		default:
			return nil, fmt.Errorf("a <%s> does not give its blocks", element)
		}
	}
	return blocks, nil
}

func unknownElement(name xml.Name) error {
	return fmt.Errorf("the element <%s> is unknown", name.Local)
}

func chunks(first, count int64) Blocks { return Blocks{first * ChunkSize, (first + count) * ChunkSize} }

func countChunks(blocks []Blocks) (count int64) {
	for _, b := range blocks {
		count += (b.End - b.Start) / ChunkSize
	}
	return count
}
