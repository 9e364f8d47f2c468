// Package wire holds the JSON that the driver's maintenance subcommands print.
package wire

// Volume is one element of the array that `inspect` prints.
type Volume struct {
	Name  string `json:"name"`
	Group string `json:"group"`
	Size  int64  `json:"size"`
	// Segments is empty for a thin volume.
	Segments []Segment `json:"segments"`
	Thin     bool      `json:"thin"`
	// Pool is true for a thin pool itself.
	Pool bool     `json:"pool"`
	Tags []string `json:"tags"`
}

// Segment is a run of a volume's bytes in a backing file.
type Segment struct {
	File   string `json:"file"`
	Offset int64  `json:"offset"`
	Size   int64  `json:"size"`
}

// Fill is what `fill` prints.
type Fill struct {
	Method string `json:"method"`
	// Bytes is the size of the device. Three passes write three times as much.
	Bytes   int64   `json:"bytes"`
	Passes  int     `json:"passes"`
	Seconds float64 `json:"seconds"`
	// PeakRSS is in bytes, and 0 for shred.
	PeakRSS int64 `json:"peakRSS"`
}

// The methods of `fill` that are baselines, beside the driver's own cleanups.
const (
	MethodCeiling = "ceiling"
	MethodShred   = "shred"
)

// Messages in the driver's log that checks look for.
const (
	LogWipePass    = "wipe pass synced"
	LogWipeResumed = "wipe resumed"
)
