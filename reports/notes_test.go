package reports

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestNotesAndBlockedChecksSurviveAndShowAsText(t *testing.T) {
	const owner = "<i>mount"
	saved := &Results{Notes: []string{"Node <b>a\x1b is left out."}, Checks: []Check{
		{ID: owner, Status: Failed}, {ID: "one", Status: Skipped, BlockedBy: owner}, {ID: "two", Status: Skipped, BlockedBy: owner}, {ID: "three", Status: Skipped},
	}}
	dir := t.TempDir()
	must(t, Save(dir, saved))
	r := load(t, filepath.Join(dir, ResultsFile))
	if !slices.Equal(r.Notes, saved.Notes) || r.Checks[1].BlockedBy != owner {
		t.Errorf("loaded %q and %+v", r.Notes, r.Checks[1])
	}
	var summary strings.Builder
	must(t, PrintSummary(&summary, r))
	must(t, Render(dir, []*Results{r}))
	const stopped = "mount reports also stopped 2 other checks"
	contains(t, summary.String(), `Node <b>a\x1b is left out.`, "<i>"+stopped)
	contains(t, read(t, dir, MarkdownFile), `Node \<b\>a\\x1b is left out.`, `\<i\>`+stopped)
	contains(t, read(t, dir, HTMLFile), `Node &lt;b&gt;a\x1b is left out.`, "&lt;i&gt;"+stopped)
}
