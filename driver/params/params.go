// Package params is the contract between the bundled driver's controller and its nodes: the driver's names, and the
// parameters of its StorageClasses. Those are self-contained, so a copy of a StorageClass works under any name.
package params

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	// DriverName is the CSI driver's name, and so the provisioner of its StorageClasses.
	DriverName = "lvm.plimsoll.dev"
	// NodeKey is the topology key whose value is a node's name.
	NodeKey = DriverName + "/node"
	// ZoneKey is the topology key whose value is a node's zone.
	ZoneKey = "topology.kubernetes.io/zone"
	// FSTypeKey is the parameter from which external-provisioner takes a volume's filesystem.
	FSTypeKey = reservedPrefix + "fstype"

	reservedPrefix = "csi.storage.k8s.io/"
	keyClass       = DriverName + "/class"
	keyType        = DriverName + "/type"
	keyContiguous  = DriverName + "/contiguous"
	keyCleanup     = DriverName + "/cleanup"
	keyGroups      = DriverName + "/groups"

	thick, thin = "Thick", "Thin"
)

// Group is a place for a class's volumes.
type Group struct {
	// Name is that of an LVMVolumeGroup.
	Name string `json:"name"`
	// Pool is a thin pool of that group, and empty for Thick.
	Pool string `json:"pool,omitempty"`
}

// Class is what a StorageClass asks of the driver.
type Class struct {
	// Name is that of the LocalStorageClass from which the parameters came. It may be empty, or name one that is gone.
	Name             string
	Thin, Contiguous bool
	Cleanup          Cleanup
	Groups           []Group
}

// Parse reads StorageClass parameters. It ignores those reserved for the sidecars, and refuses any other unknown key.
func Parse(parameters map[string]string) (Class, error) {
	var c Class
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		if err := c.set(key, parameters[key]); err != nil {
			return Class{}, fmt.Errorf("parameter %q: %w", key, err)
		}
	}
	if err := c.validate(); err != nil {
		return Class{}, err
	}
	return c, nil
}

func (c *Class) set(key, value string) (err error) {
	switch key {
	case keyClass:
		c.Name = value
	case keyType:
		if value != thick && value != thin {
			return fmt.Errorf("%q is neither %s nor %s", value, thick, thin)
		}
		c.Thin = value == thin
	case keyContiguous:
		c.Contiguous, err = strconv.ParseBool(value)
	case keyCleanup:
		c.Cleanup, err = ParseCleanup(value)
	case keyGroups:
		err = json.Unmarshal([]byte(value), &c.Groups)
	default:
		if !strings.HasPrefix(key, reservedPrefix) {
			return errors.New("unknown key")
		}
	}
	return err
}

func (c Class) validate() error {
	switch {
	case len(c.Groups) == 0:
		return fmt.Errorf("parameter %q must name at least one volume group", keyGroups)
	case c.Thin && c.Contiguous:
		return fmt.Errorf("parameter %q is for Thick volumes only", keyContiguous)
	case c.Thin && c.Cleanup == Discard:
		return fmt.Errorf("parameter %q: Discard is for Thick volumes only", keyCleanup)
	}
	for _, g := range c.Groups {
		if g.Name == "" || c.Thin != (g.Pool != "") {
			return fmt.Errorf("parameter %q: each entry needs a name, and a pool for Thin but not for Thick", keyGroups)
		}
	}
	return nil
}

// Map is the inverse of Parse.
func (c Class) Map() map[string]string {
	groups, _ := json.Marshal(c.Groups) // Strings always encode.
	m := map[string]string{keyType: thick, keyGroups: string(groups)}
	if c.Name != "" {
		m[keyClass] = c.Name
	}
	if c.Thin {
		m[keyType] = thin
	}
	if c.Contiguous {
		m[keyContiguous] = "true"
	}
	if c.Cleanup != None {
		m[keyCleanup] = string(c.Cleanup)
	}
	return m
}
