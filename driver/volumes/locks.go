//go:build linux

package volumes

import (
	"context"
	"sync"
)

// locks is a mutex for each name, whose waiters give up with their context.
type locks struct {
	mu   sync.Mutex
	held map[string]chan struct{}
}

func (l *locks) do(ctx context.Context, name string, work func() error) error {
	for {
		released, mine := l.try(name)
		if mine {
			defer l.release(name)
			return work()
		}
		select {
		case <-released:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *locks) try(name string) (released chan struct{}, mine bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if released = l.held[name]; released != nil {
		return released, false
	}
	if l.held == nil {
		l.held = map[string]chan struct{}{}
	}
	l.held[name] = make(chan struct{})
	return nil, true
}

func (l *locks) release(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.held[name])
	delete(l.held, name)
}

// drain waits for those who hold a lock now.
func (l *locks) drain() {
	l.mu.Lock()
	var held []chan struct{}
	for _, released := range l.held {
		held = append(held, released)
	}
	l.mu.Unlock()
	for _, released := range held {
		<-released
	}
}
