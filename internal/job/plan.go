package job

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/suites"
)

// printPlan lists what each item would hold, and the most that all would hold at once.
func printPlan(out io.Writer, t *target, items []suites.Item) error {
	var (
		text       strings.Builder
		namespaces = sets.New[string]()
		// Checks overlap, but a benchmark runs alone.
		together, alone fixtures.Holding
		count, own      int
	)
	for _, item := range items {
		if why := item.Unsupported(t.Cluster, t.limits); why != "" {
			fmt.Fprintf(&text, "%s\tnot run: %s\n", item.ID, why)
			continue
		}
		count++
		needs := item.NeedsOn(t.Cluster)
		namespaces.Insert(strings.Replace(t.NamespaceFor(needs), t.Run, "RUN", 1))
		if sets.New(needs...).Has(fixtures.Namespaces) {
			own++
		}
		h, size := item.Holds, t.Size(item.Holds.Size())
		if h.Claims == 0 {
			fmt.Fprintf(&text, "%s\tno storage\n", item.ID)
		} else {
			fmt.Fprintf(&text, "%s\t%s, %s\n", item.ID, plural(h.Claims, "claim"), &size)
		}
		if item.Touches == suites.TheWholeCluster {
			alone = fixtures.Holding{Claims: max(alone.Claims, h.Claims), Units: max(alone.Units, h.Size())}
		} else {
			together = fixtures.Holding{Claims: together.Claims + h.Claims, Units: together.Units + h.Size()}
		}
	}
	claims := max(alone.Claims, min(together.Claims, t.limits.Claims))
	size := t.Size(max(alone.Units, min(together.Units, t.limits.Units)))
	fmt.Fprintf(&text, "\n%d of %d would run, in these namespaces: %s", count, len(items), strings.Join(sets.List(namespaces), ", "))
	if own > 0 {
		fmt.Fprintf(&text, ", and %d checks' own", own)
	}
	fmt.Fprintf(&text, ".\nThey would make pods of %s, claims, snapshots, quotas, static volumes with nothing behind them, and\n", t.Image)
	class := cmp.Or(t.BaseClass.Name, "(the driver file's)")
	fmt.Fprintf(&text, "copies of class %s, each labelled %s=RUN. The checks provision up to %d volumes in all.\n", class, fixtures.RunLabel, together.Claims)
	fmt.Fprintf(&text, "The most held at once: %d claims and %s, plus snapshots of them. Nothing was made.\n", claims, &size)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}
