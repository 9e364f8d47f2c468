//go:build linux

package plugin

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/plimsoll/plimsoll/driver/naming"
)

// Store is the state that the controller and the nodes share.
type Store struct {
	volumes   table[volume]
	snapshots table[snapshot]
	groups    table[group]
	inline    table[inlineVolume]
	nodes     table[nodeRecord]
	// directories holds the data of inline volumes, and scratch the images that only faults need.
	directories, scratch string
	// Earlier is set in a process that stands for an earlier version of the driver.
	Earlier bool
}

// nodeRecord is how the controller knows that a node exists.
type nodeRecord struct{ Region region }

// OpenStore creates the store in dir, unless it is there.
func OpenStore(dir string) (*Store, error) {
	var err error
	sub := func(name string) string {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(path, 0o755))
		return path
	}
	s := &Store{
		volumes:     table[volume]{sub("volumes"), "volume"},
		snapshots:   table[snapshot]{sub("snapshots"), "snapshot"},
		groups:      table[group]{sub("groups"), "group snapshot"},
		inline:      table[inlineVolume]{sub("inline"), "volume"},
		nodes:       table[nodeRecord]{sub("nodes"), "node"},
		directories: sub("directories"),
		scratch:     sub("scratch"),
	}
	return s, err
}

// Handles returns the id of each volume whose parameter `fault` is exactly faults.
func (s *Store) Handles(faults string) ([]string, error) {
	volumes, err := s.volumes.list(func(v *volume) bool { return v.FaultParameter == faults })
	handles := make([]string, len(volumes))
	for i, v := range volumes {
		handles[i] = v.ID
	}
	return handles, err
}

func (s *Store) scratchImage(parts ...string) string {
	return filepath.Join(s.scratch, naming.Hash(24, parts...)+".img")
}

// newID derives an id from a request's name, so that a repeated call finds what the first created.
func newID(prefix string, name ...string) string { return prefix + "-" + naming.Hash(24, name...) }
