package job

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/progress"
)

// Clean removes from an existing cluster what the given run left, or with "" what any run left.
func Clean(ctx context.Context, o Options, run string, display *progress.Display) error {
	j := &job{Options: o, display: display, config: config.Default()}
	c, err := j.reach(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	left, err := c.Leftovers(ctx)
	if err != nil {
		return err
	}
	maps.DeleteFunc(left, func(id string, _ int) bool { return run != "" && id != run })
	if len(left) == 0 {
		display.Printf("nothing of Plimsoll's is in what this user may list")
	}
	var errs []error
	for _, id := range slices.Sorted(maps.Keys(left)) {
		if o.DryRun {
			display.Printf("run %s has %s", id, plural(left[id], "object"))
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
		errs = append(errs, display.Step(fmt.Sprintf("remove the %s of run %s", plural(left[id], "object"), id), func(*progress.Task) error { return c.Clean(ctx, id) }))
		cancel()
	}
	return errors.Join(errs...)
}
