//go:build linux

package volumes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/plimsoll/plimsoll/driver/dm"
	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/lvm"
	"github.com/plimsoll/plimsoll/driver/params"
)

// Manager runs a node's volumes. Its methods are idempotent, and safe to call at the same time.
//
// A method's context bounds its waiting. Once a copy or a wipe has begun, only Close stops it.
type Manager struct {
	options    Options
	lvm        *lvm.Client
	activation activation
	// noThin says why the node cannot have thin pools, and is nil if it can.
	noThin error

	ready     chan struct{}
	markReady func()
	life      context.Context
	end       context.CancelFunc
	resumed   sync.WaitGroup

	// volumeLocks is keyed by logical volume name, and the others by group name and pool.
	volumeLocks, groupLocks, poolLocks locks
	// settled holds, by id, when a Stage dealt with a volume's expansion, until the next Publish or Unstage.
	settled sync.Map

	mu sync.Mutex
	// groups holds nil for a group that failed to load.
	groups  map[string]*group
	removed map[string]bool
	// holders maps the real name of a volume group to the group that has it.
	holders map[string]string
}

// New makes a Manager with no groups.
func New(o Options) (*Manager, error) {
	if o.Owner == "" || o.Node == "" {
		return nil, errors.New("an owner and a node name are needed")
	}
	o.Log = cmp.Or(o.Log, slog.Default())
	if o.ClassCleanup == nil {
		o.ClassCleanup = func(string) params.Cleanup { return params.None }
	}
	if o.PendingSize == nil {
		o.PendingSize = func(context.Context, string) int64 { return 0 }
	}
	if o.Changed == nil {
		o.Changed = func(string) {}
	}
	m := &Manager{options: o, ready: make(chan struct{}), groups: map[string]*group{}, removed: map[string]bool{}, holders: map[string]string{}}
	if err := errors.Join(m.chooseActivation(), loop.MakeSpareNodes()); err != nil {
		return nil, err
	}
	var err error
	if m.lvm, err = lvm.NewClient(m.Activation() == ActivationDeviceMapper); err != nil {
		return nil, err
	}
	m.markReady = sync.OnceFunc(func() { close(m.ready) })
	m.life, m.end = context.WithCancel(context.Background())
	return m, nil
}

func (m *Manager) chooseActivation() error {
	absent := dm.Probe()
	switch want := m.options.Activation; {
	case want == ActivationLoop:
		m.activation, m.noThin = loopActivation{}, errors.New("thin pools need device-mapper, and the driver is set to use loop devices")
	case want == "" && absent != nil:
		m.activation, m.noThin = loopActivation{}, errors.New("thin pools need device-mapper, which this node's kernel lacks")
	case want != "" && want != ActivationDeviceMapper:
		return fmt.Errorf("unknown activation %q", want)
	case absent != nil:
		return fmt.Errorf("device-mapper is not available: %w", absent)
	default:
		m.activation = mapperActivation{}
		if err := dm.ProbeTarget("thin-pool"); err != nil {
			m.noThin = fmt.Errorf("this node's kernel lacks the dm-thin-pool module: %w", err)
		}
	}
	return nil
}

// Activation is ActivationLoop or ActivationDeviceMapper.
func (m *Manager) Activation() string { return m.activation.name() }

// Ready says that EnsureGroup has been tried for each of the node's groups. Calls about volumes wait for it.
func (m *Manager) Ready() { m.markReady() }

// Close interrupts copies and wipes, which the next Manager takes up. Volumes stay active and mounted.
func (m *Manager) Close() error {
	m.end()
	m.resumed.Wait()
	m.volumeLocks.drain()
	return m.lvm.Close()
}

func (m *Manager) await(ctx context.Context) error {
	select {
	case <-m.ready:
		return m.life.Err()
	case <-m.life.Done():
		return m.life.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// group returns a loaded group. Only one that was removed is ErrNotFound: any other may yet hold the caller's volume.
func (m *Manager) group(name string) (*group, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch g := m.groups[name]; {
	case g != nil:
		return g, nil
	case m.removed[name]:
		return nil, fmt.Errorf("group %q: %w", name, ErrNotFound)
	default:
		return nil, fmt.Errorf("group %q: %w", name, ErrNotLoaded)
	}
}

// has reports whether the group belongs on this node, loaded or not.
func (m *Manager) has(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, ok := m.groups[name]
	return ok
}

func (m *Manager) loaded() []*group {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(m.groups)), func(g *group) bool { return g == nil })
}

// find returns a volume or snapshot in whatever state it is.
func (m *Manager) find(ctx context.Context, id string) (*group, volume, error) {
	groupName, name, ok := parseID(id)
	if !ok {
		return nil, volume{}, fmt.Errorf("%q: %w", id, ErrNotFound)
	}
	if err := m.await(ctx); err != nil {
		return nil, volume{}, err
	}
	g, err := m.group(groupName)
	if err != nil {
		return nil, volume{}, err
	}
	v, ok := g.volume(name)
	if !ok || v.kind == "" {
		return nil, volume{}, fmt.Errorf("%q: %w", id, ErrNotFound)
	}
	return g, v, nil
}

// with calls use while it holds the lock of a volume or snapshot, in whatever state it is.
func (m *Manager) with(ctx context.Context, id string, use func(*group, volume) error) error {
	_, v, err := m.find(ctx, id)
	if err != nil {
		return err
	}
	return m.volumeLocks.do(ctx, v.Name, func() error {
		g, v, err := m.find(ctx, id)
		if err == nil && v.swapping {
			if err = g.reload(ctx); err == nil {
				g, v, err = m.find(ctx, id)
			}
		}
		if err != nil {
			return err
		}
		return use(g, v)
	})
}

// withUsable is like with, for one that is whole and of the given kind. It asks LVM, which others can change too.
func (m *Manager) withUsable(ctx context.Context, id string, k kind, use func(*group, volume) error) error {
	return m.with(ctx, id, func(g *group, v volume) error {
		if err := g.reload(ctx); err != nil {
			return err
		}
		v, _ = g.volume(v.Name)
		if err := v.usable(k); err != nil {
			return err
		}
		return use(g, v)
	})
}

// Log is where the Manager logs.
func (m *Manager) Log() *slog.Logger { return m.options.Log }
