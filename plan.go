package plimsoll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/owned"
	"github.com/plimsoll/plimsoll/runner"
	"github.com/plimsoll/plimsoll/suites"
)

// DryRun prints what Run would create on an existing cluster, and creates nothing.
func DryRun(ctx context.Context, o Options, out io.Writer) error {
	if o.Kubeconfig == "" {
		return errors.New("--dry-run is for an existing cluster: name it with --kubeconfig")
	}
	j, err := newJob(o)
	if err != nil {
		return err
	}
	defer j.close()
	s, err := j.openExisting(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	return printPlan(out, s, j.selected(s.limits))
}

// printPlan lists what each item would hold, and the most that all would hold at once.
func printPlan(out io.Writer, s *session, items []runner.Item) error {
	var (
		text       strings.Builder
		namespaces = sets.New[string]()
		// Checks overlap, but a benchmark runs alone.
		together, alone fixtures.StorageBudget
		count, own      int
	)
	for _, item := range items {
		if why := s.runner(nil).UnsupportedReason(item); why != "" {
			fmt.Fprintf(&text, "%s\tnot run: %s\n", item.ID, why)
			continue
		}
		count++
		needs := item.FeaturesOn(s.Cluster)
		namespaces.Insert(strings.Replace(s.NamespaceFor(needs), s.ID, "RUN", 1))
		if slices.Contains(needs, feature.Namespaces) {
			own++
		}
		h := item.BudgetIn(s.Run)
		size := s.Size(h.Size())
		if h.Claims == 0 {
			fmt.Fprintf(&text, "%s\tno storage\n", item.ID)
		} else {
			fmt.Fprintf(&text, "%s\t%s, %s\n", item.ID, plural(h.Claims, "claim"), &size)
		}
		if item.Exclusive == suites.WholeCluster {
			alone = fixtures.StorageBudget{Claims: max(alone.Claims, h.Claims), Units: max(alone.Units, h.Size())}
		} else {
			together = fixtures.StorageBudget{Claims: together.Claims + h.Claims, Units: together.Units + h.Size()}
		}
	}
	claims := max(alone.Claims, min(together.Claims, s.limits.Claims))
	size := s.Size(max(alone.Units, min(together.Units, s.limits.Units)))
	fmt.Fprintf(&text, "\n%d of %d would run, in these namespaces: %s", count, len(items), strings.Join(sets.List(namespaces), ", "))
	if own > 0 {
		fmt.Fprintf(&text, ", and %d checks' own", own)
	}
	fmt.Fprintf(&text, ".\nThey would create pods of %s, claims, snapshots, quotas, static volumes with nothing behind them, and\n", s.Image)
	class := cmp.Or(ptr.Deref(s.Cluster.Driver.Class, storagev1.StorageClass{}).Name, "(the driver file's)")
	fmt.Fprintf(&text, "copies of class %s, each labelled %s=RUN. The checks provision up to %d volumes in all.\n", class, owned.RunLabel, together.Claims)
	fmt.Fprintf(&text, "The most held at once: %d claims and %s, plus snapshots of them. Nothing was created.\n", claims, &size)
	for _, note := range s.notes {
		text.WriteString(note + "\n")
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}
