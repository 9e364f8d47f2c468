//go:build linux

// Package lvm is the one place that runs LVM's programs.
//
// Every command is limited to its own devices and has its own configuration, so it never sees the host's groups.
package lvm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/plimsoll/plimsoll/driver/command"
)

const (
	// ExtentSize is the unit of allocation.
	ExtentSize = 4 << 20
	// DataOffset is where a device's first extent starts. The metadata before it has room for about 6000 volumes.
	DataOffset = 8 << 20
	// ChunkSize is a thin pool's unit of allocation.
	ChunkSize = 64 << 10
)

// The system id makes the groups foreign to the host's own LVM, which can see every loop device.
// There is no udev and no daemon to wait for. Asynchronous I/O takes longer to tear down than a command takes to run.
// Nothing extends a full pool, so writes to it fail at once.
const configuration = `global { activation=%d use_aio=0 use_lvmpolld=0 notify_dbus=0 system_id_source="lvmlocal" }
local { system_id="plimsoll" }
activation { udev_sync=0 udev_rules=0 monitoring=0 error_when_full=1 reserved_memory=0 reserved_stack=0 process_priority=0 mlock_filter=["/"] }
devices { scan=[%q] obtain_device_list_from_udev=0 use_devicesfile=0 hints="none" md_component_detection=0 multipath_component_detection=0 }
allocation { thin_pool_metadata_require_separate_pvs=0 zero_metadata=0 }
backup { backup=0 archive=0 }
`

// Client holds the configuration of the commands, and each group's shell.
type Client struct {
	dir      string
	activate bool

	mu     sync.Mutex
	shells map[string]*shell
}

// NewClient makes a Client. Without activate, its commands change metadata only and never call device-mapper.
func NewClient(activate bool) (*Client, error) {
	dir, err := os.MkdirTemp("", "plimsoll-lvm-")
	if err != nil {
		return nil, err
	}
	c := &Client{dir: dir, activate: activate, shells: map[string]*shell{}}
	if err := errors.Join(os.Mkdir(c.link(""), 0o700), c.configure(dir)); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Client) configure(dir string) error {
	flag := 0
	if c.activate {
		flag = 1
	}
	return errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "lvm.conf"), fmt.Appendf(nil, configuration, flag, c.link("")), 0o600))
}

func environment(configured string) []string {
	return []string{"LVM_SYSTEM_DIR=" + configured, "LVM_SUPPRESS_FD_WARNINGS=1", "DM_DISABLE_UDEV=1"}
}

// Close ends the shells, and removes the configuration.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.shells {
		s.stop()
	}
	return os.RemoveAll(c.dir)
}

// shell returns a group's shell. One that knew other devices is ended.
func (c *Client) shell(group string, devices []string) *shell {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.shells[group]; old != nil {
		if slices.Equal(old.devices, devices) {
			return old
		}
		old.stop()
	}
	c.shells[group] = &shell{client: c, devices: devices}
	return c.shells[group]
}

// link is the name by which LVM knows a device. It lists a directory of such links, and not the far larger /dev.
func (c *Client) link(device string) string {
	return filepath.Join(c.dir, "dev", strings.TrimPrefix(device, "/dev/"))
}

// Group runs commands on one volume group.
type Group struct {
	Name    string
	client  *Client
	devices []string
	shell   *shell
}

// Group names a volume group, and the devices, directly under /dev, that its commands may look at.
func (c *Client) Group(name string, devices []string) (Group, error) {
	g := Group{Name: name, client: c}
	for _, d := range devices {
		if err := os.Symlink(d, c.link(d)); err != nil && !errors.Is(err, os.ErrExist) {
			return Group{}, err
		}
		g.devices = append(g.devices, c.link(d))
	}
	if len(devices) == 0 {
		return Group{}, errors.New("a volume group needs a device")
	}
	g.shell = c.shell(name, g.devices)
	return g, nil
}

func (g Group) output(ctx context.Context, verb string, args ...string) ([]byte, error) {
	return command.Run(ctx, environment(g.client.dir), "lvm", append([]string{verb, "--devices", strings.Join(g.devices, ",")}, args...)...)
}

func (g Group) run(ctx context.Context, verb string, args ...string) error {
	_, err := g.output(ctx, verb, args...)
	return err
}

func (g Group) path(lv string) string { return g.Name + "/" + lv }

// MapperName is the name of a logical volume's device-mapper device.
func (g Group) MapperName(lv string) string {
	return strings.ReplaceAll(g.Name, "-", "--") + "-" + strings.ReplaceAll(lv, "-", "--")
}
