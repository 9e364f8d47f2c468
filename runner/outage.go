package runner

import (
	"context"
	"errors"
	"fmt"
	"time"
)

func (r *Runner) ping(ctx context.Context) error {
	return r.Run.Client.Ping(ctx, r.Run.Scaled(15*time.Second))
}

// awaitAPI returns at once, with true, if the API server answers. Otherwise it waits until it does or ctx ends.
func (r *Runner) awaitAPI(ctx context.Context) (wasUp bool) {
	for wasUp = true; r.ping(ctx) != nil && ctx.Err() == nil; wasUp = false {
		time.Sleep(500 * time.Millisecond)
	}
	return wasUp
}

var errLost = errors.New("lost the cluster")

// awaitLoss returns once the API server has been out of reach for a minute, or with nil when ctx ends.
// Without it, a run on a dead cluster would sit out every check's timeout.
func (r *Runner) awaitLoss(ctx context.Context) error {
	for reached := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(5 * time.Second):
		}
		if err := r.ping(ctx); err == nil {
			reached = time.Now()
		} else if ctx.Err() == nil && time.Since(reached) > r.Run.Scaled(time.Minute) {
			return fmt.Errorf("%w: %w", errLost, err)
		}
	}
}
