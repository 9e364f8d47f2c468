package bench

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/kube"
)

func TestBatchesKeepToTheBudget(t *testing.T) {
	for name, c := range map[string]struct {
		each, budget time.Duration
		most         int
		want         []int
		note         string
	}{
		"fast":      {time.Second, time.Minute, 30, []int{6, 24}, ""},
		"slow":      {4 * time.Second, time.Minute, 30, []int{6, 9}, "zones: 15 of 30 trials were made"},
		"very slow": {time.Hour, time.Minute, 1, []int{1, 1, 1}, "zones: 3 of 30 trials were made"},
		"no budget": {time.Hour, 0, 20, []int{20, 10}, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			scope := fixtures.NewRun(&kube.Client{}, nil, fixtures.Settings{}).NewScope("bench-x", nil, fixtures.Unbounded)
			var shown []string
			b := &B{T: scope.T(t.Context()), show: func(text string) { shown = append(shown, text) }}
			var sizes []int
			for _, size := range b.batches("zones", 30, c.most, c.budget) {
				sizes = append(sizes, size)
				time.Sleep(time.Duration(size) * c.each)
			}
			notes := strings.Join(scope.Notes(), "")
			if !slices.Equal(sizes, c.want) || !strings.HasPrefix(notes, c.note) || (notes == "") != (c.note == "") {
				t.Errorf("%s: got batches %v and the note %q", name, sizes, notes)
			}
			if len(shown) != len(sizes)+2 || shown[0] != "zones: 0 of 30 trials" {
				t.Errorf("%s: it showed %q", name, shown)
			}
		})
	}
}
