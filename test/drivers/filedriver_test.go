package drivers_test

import (
	"context"
	"path/filepath"
	"slices"
	"testing"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
	"github.com/plimsoll/plimsoll/test/filedriver"
)

// TestFileDriver runs the reference driver whose volumes are attached, and move between nodes.
func TestFileDriver(t *testing.T) {
	file := must(filedriver.Prepare(t.Context(), ".", t.TempDir()))(t)
	held := must(plimsoll.Up(t.Context(), plimsoll.Options{Driver: file, Out: t.TempDir(), Progress: display}))(t)
	t.Cleanup(func() { must(0, held.Down(context.Background()))(t) })
	options := func(t *testing.T, file, focus string) plimsoll.Options {
		return plimsoll.Options{Held: held, Driver: file, Focus: focus, Skip: "^bench-", Out: filepath.Join("out", "drivers", t.Name()), Progress: display}
	}

	t.Run("every check of a driver passes", func(t *testing.T) {
		v := run(t, options(t, file, "")).failOnly()
		// The first is for a driver with less, and the second for a host with more than some have.
		excused := []string{"volume-block-refused", "volume-expand-online-ext4"}
		for _, check := range suites.Portable().Checks {
			if check.Subject == reports.Driver && !slices.Contains(excused, check.ID) {
				v.are(reports.Passed, "", check.ID)
			}
		}
	})

	t.Run("a class with no raw block", func(t *testing.T) {
		variant := must(filedriver.Variant{NoBlock: true}.Write(file, t.TempDir()))(t)
		run(t, options(t, variant, "^volume-block")).failOnly().are(reports.Passed, "", "volume-block-refused")
	})
}
