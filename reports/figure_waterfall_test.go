package reports

import "testing"

func TestTimeIsChargedToWhoeverSpentIt(t *testing.T) {
	metrics := []string{"provisioner-annotated", "node-selected", "volume-created", "bound", "pod-scheduled", "pod-running"}
	for name, tc := range map[string]struct {
		mode string
		at   []float64
		want string
	}{
		"a provisioner selects a node":    {modeImmediate, []float64{10, 6010, 6050, 6070, 6100, 7000}, "“node selected”: 6 s, which the driver's provisioner spent"},
		"Bound is seen before its volume": {modeImmediate, []float64{10, 20, 6020, 6019, 6100, 7000}, "“volume created”: 6 s, which the driver's provisioner spent"},
		"the pod's own claim is slow":     {modeImmediate, []float64{10, 20, 50, 70, 6070, 7000}, "“pod scheduled”: 6 s, which the driver and Kubernetes share"},
		"the pod's own claim is quick":    {modeImmediate, []float64{10, 20, 3000, 3020, 100, 6100}, "“pod running”: 6 s, which the driver and Kubernetes share"},
		"the scheduler selects a node":    {modeLate, []float64{6010, 6000, 6050, 6070, 7000, 8000}, "“node selected”: 6 s, which Kubernetes spent"},
	} {
		t.Run(name, func(t *testing.T) {
			var r Results
			for i, metric := range metrics {
				r.Benchmarks = append(r.Benchmarks, Series{ID: benchBind, Metric: metric, Labels: Labels{LabelMode: tc.mode}, Unit: Milliseconds, Samples: tc.at[i : i+1]})
			}
			f := r.waterfall(tc.mode)
			contains(t, f.Meaning, tc.want)
			contains(t, string(f.SVG), map[string]string{modeImmediate: "node selected (driver)", modeLate: "node selected (Kubernetes)"}[tc.mode])
		})
	}
}
