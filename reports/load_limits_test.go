package reports

import (
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// repeated is n entries with commas between them.
func repeated(entry string, n int) string { return strings.Repeat(entry+",", n-1) + entry }

func TestLoadRefusesTooManyEntriesInLittleMemory(t *testing.T) {
	for _, tc := range []struct {
		layout, entry string
		n             int
		want          string
	}{
		{`"checks": [%s]`, `{}`, 20_000_000, "10000 checks"},
		{`"checks": [%s]`, `{}`, maxChecks + 1, "10000 checks"},
		{`"checks": [%s], "checks": []`, `null`, maxChecks + 1, "10000 checks"},
		{`"error": "\"[\\", "\u0043HEC\u212aS": [%s]`, `0`, maxChecks + 1, "10000 checks"},
		{`"benchmarks": [%s]`, `{}`, maxSeries + 1, "2000 series"},
		{`"capabilities": [%s]`, `{}`, maxNames + 1, "100000 capabilities"},
		{`"command": [%s]`, `""`, maxNames + 1, "100000 words"},
		{`"verdicts": {"profiles": {%s}}`, `"":""`, maxNames + 1, "100000 verdicts"},
		{`"checks": [{"notes": [%[1]s]}, {"notes": [%[1]s]}]`, `""`, maxDetails/2 + 1, "1000000 notes"},
		{`"checks": [{"later": [[{}]], "evidence": [%s]}]`, `{}`, maxDetails + 1, "1000000 pieces of evidence"},
		{`"benchmarks": [{"labels": {%s}}]`, `"":""`, maxNames + 1, "100000 labels"},
		{`"benchmarks": [{"samples": [%s]}]`, `0`, maxTrials + 1, "1000000 samples"},
		{`"benchmarks": [{"groups": [%s]}]`, `0`, maxTrials + 1, "1000000 groups"},
		{`"benchmarks": [{"outcomes": [%s]}]`, `""`, maxTrials + 1, "1000000 outcomes"},
		{`"benchmarks": [{"model": [%s]}]`, `0`, maxDetails + 1, "1000000 values"},
		{`"checks": [%s], "formatVersion": 2`, `{}`, maxChecks + 1, "newer than this release"},
	} {
		text := `{"formatVersion": 1, ` + fmt.Sprintf(tc.layout, repeated(tc.entry, tc.n)) + "}"
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := decode(strings.NewReader(text))
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: want %q, got %v", tc.layout, tc.want, err)
		}
		// Reading takes up to about 2.5 times the file's size, and twice that under the race detector.
		if used := after.TotalAlloc - before.TotalAlloc; used > uint64(6*len(text)+1<<20) {
			t.Errorf("%s: refusing %d bytes allocated %d", tc.layout, len(text), used)
		}
	}
}

func TestAFileAtTheLimitsOpensWhole(t *testing.T) {
	want := &Results{FormatVersion: 1}
	for i := range maxChecks {
		want.Checks = append(want.Checks, Check{
			ID: strconv.Itoa(i), Status: Failed, Notes: []string{`], "checks": [{}, \`}, Evidence: []Evidence{{"log", "null, null"}},
		})
	}
	for i := range maxSeries {
		const n = maxTrials / maxSeries
		want.Benchmarks = append(want.Benchmarks, Series{
			ID: strconv.Itoa(i), Labels: Labels{LabelMode: "null", "samples": "1"},
			Samples: make([]float64, n), Groups: make([]int, n), Outcomes: make([]string, n), Model: make([]float64, 101),
		})
	}
	data, err := json.Marshal(want)
	must(t, err)
	// A later release may add fields, which have no limit but the file's size.
	later := `{"later": {"checks": [` + repeated("null", maxChecks+1) + `]}, `
	got, err := decode(strings.NewReader(later + string(data[1:])))
	must(t, err)
	if !reflect.DeepEqual(want, got) {
		t.Errorf("(-saved +loaded):\n%.3000s", cmp.Diff(want, got))
	}
}

func TestEverySliceAndMapOfResultsHasALimit(t *testing.T) {
	var visit func(path string, typ reflect.Type, c *container)
	visit = func(path string, typ reflect.Type, c *container) {
		if c == nil {
			c = &container{}
		}
		switch typ.Kind() {
		case reflect.Pointer:
			visit(path, typ.Elem(), c)
		case reflect.Slice, reflect.Map:
			if c.limit == 0 {
				t.Errorf("%s has no limit in resultsContainers", path)
			}
			visit(path, typ.Elem(), c.element)
		case reflect.Struct:
			for field := range typ.Fields() {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && name != "-" {
					visit(path+"."+field.Name, field.Type, c.fields[name])
				}
			}
		}
	}
	visit("Results", reflect.TypeFor[Results](), resultsContainers())
}
