package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/runner"
)

// sizes are the smallest volumes that drivers are known to make, xfs's and the clouds' among them.
var sizes = []string{"1Mi", "16Mi", "64Mi", "300Mi", "1Gi", "4Gi", "10Gi", "20Gi", "100Gi", "1Ti"}

// findMinSize asks for ever larger volumes until one can be mounted and written, and has the rest of the probe ask for no less.
func findMinSize(ctx context.Context, r *runner.Runner) (resource.Quantity, error) {
	usual, units := r.Run.ClaimSize, r.Limits.Units
	use := func(size resource.Quantity) {
		if r.Run.ClaimSize = size; units > 0 {
			r.Limits.Units = cmp.Or(int(int64(units)*usual.Value()/size.Value()), -1)
		}
	}
	var (
		granted resource.Quantity
		last    string
	)
	item := runner.Item{ID: "minimum-size", StorageBudget: fixtures.StorageBudget{Claims: 1}, Run: func(t *fixtures.T) {
		claim := pvc.CreateBound(t, storageclass.Create(t))
		files.Write(t, pods.Run(t, pods.Mount(claim)), pods.DataDir+"/file")
		granted = *claim.Status.Capacity.Storage()
	}}
	for _, text := range sizes {
		size := resource.MustParse(text)
		use(size)
		outcomes, err := runAll(ctx, r, []runner.Item{item})
		if err != nil {
			return size, err
		}
		switch outcome := outcomes[item.ID]; outcome.Status {
		case reports.Passed:
			r.Display.Printf("minimum size: a claim of %s works, and gets %s", text, &granted)
			if size.Cmp(usual) < 0 {
				use(usual)
			}
			return size, nil
		case reports.Unsupported:
			return size, fmt.Errorf("no smaller volume works, and one of %s cannot be tried: %s%s", text, outcome.Reason, last)
		default:
			last = "\nThe last try " + outcome.Reason
			r.Display.Printf("minimum size: not %s, as it %s", text, outcome.Reason)
		}
	}
	return usual, errors.New("no volume of any size works" + last)
}
