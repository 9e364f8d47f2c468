package reports

import (
	"maps"
	"slices"
)

// seriesTitles names, by benchmark and metric, the series that are headlines or that are judged.
var seriesTitles = map[string]string{
	benchBind + " bound":          "Claim to Bound",
	benchBind + " pod-running":    "Claim to running pod",
	benchBurst + " all-bound":     "Burst to Bound",
	benchLifecycle + " expand":    "Time to expand",
	benchLifecycle + " snapshot":  "Time to snapshot",
	benchLifecycle + " restore":   "Time to restore",
	benchLifecycle + " delete":    "Time to delete",
	"bench-csi-calls call":        "The driver's time for a call",
	benchIO + " fdatasync":        "fdatasync latency",
	benchIO + " random-read":      "Random 4 KiB reads",
	benchIO + " random-write":     "Random 4 KiB writes",
	benchIO + " sequential-read":  "Sequential reads",
	benchIO + " sequential-write": "Sequential writes",
	benchFailover + " readable":   "Failover to readable data",
	benchZone + " conflict":       "Zone conflicts",
	benchOOM + " oom-killed":      "Write to OOM kill",
	benchEvict + " event":         "Write to eviction",
	benchWipe + " fill":           "Wipe speed",
	benchWipe + " reclaim":        "Deletion to free space",
	benchWipe + " memory":         "Memory for a wipe",
}

// title reads "Claim to Bound (Immediate)". A series that has no words of its own goes by its name.
func (s Series) title() string {
	title, ok := seriesTitles[s.ID+" "+s.Metric]
	if !ok {
		return brief(s.name())
	}
	var values []string
	for _, label := range slices.Sorted(maps.Keys(s.Labels)) {
		switch value := s.Labels[label]; label {
		case LabelClaims:
			values = append(values, value+" claims")
		case LabelPeriod:
			values = append(values, "stats period "+value)
		default:
			values = append(values, value)
		}
	}
	return brief(title + around(" (", joinSet(", ", values...), ")"))
}
