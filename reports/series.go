package reports

// Series is the raw samples of one metric of one benchmark.
type Series struct {
	ID      string    `json:"id"`
	Metric  string    `json:"metric"`
	Labels  Labels    `json:"labels"`
	Unit    Unit      `json:"unit"`
	Samples []float64 `json:"samples"`
	// Timeouts counts trials that never finished. They have no entry in Samples.
	Timeouts int     `json:"timeouts"`
	Summary  Summary `json:"summary"`

	// Groups, when set, has one number for each sample. Samples with the same
	// number are correlated, and count as one draw in a confidence interval.
	Groups []int `json:"groups,omitempty"`
	// Outcomes, when set, has one word for each sample: the state that it ended in.
	Outcomes []string `json:"outcomes,omitempty"`
	// Predicted is what a model says of the mean.
	Predicted *float64 `json:"predicted,omitempty"`
	// Model is the predicted distribution, as its quantiles at 0%, 1% … 100%.
	Model []float64 `json:"model,omitempty"`
	// WatchLag is the median delay, in ms, from a write to its watch event during the trials.
	WatchLag float64 `json:"watchLagMs,omitempty"`
	// Invalid says why the figures cannot be trusted.
	Invalid string `json:"invalid,omitempty"`
}

// Label names one way in which the series of a metric differ.
type Label string

// The labels in use.
const (
	LabelMode      Label = "mode"
	LabelClaims    Label = "claims"
	LabelMethod    Label = "method"
	LabelType      Label = "type"
	LabelSize      Label = "size"
	LabelPeriod    Label = "period"
	LabelMedium    Label = "medium"
	LabelWritten   Label = "written"
	LabelLimit     Label = "limit"
	LabelSizeLimit Label = "sizeLimit"
	LabelVolume    Label = "volume"
	LabelCause     Label = "cause"
)

// NodeDisk is the LabelVolume of a series that measures the node's own disk, and no volume.
const NodeDisk = "node-disk"

// Labels tells apart the series of one metric.
type Labels map[Label]string

// Unit is what a sample is measured in.
type Unit string

// The units. A Ratio sample is 0 or 1, and its mean is a rate.
const (
	Milliseconds Unit = "ms"
	Seconds      Unit = "s"
	MiB          Unit = "MiB"
	MiBPerSecond Unit = "MiB/s"
	IOPS         Unit = "IOPS"
	Ratio        Unit = "ratio"
)

// Summary describes a series. A figure that n cannot support is absent.
type Summary struct {
	// N counts the trials: samples and timeouts.
	N    int      `json:"n"`
	Min  *float64 `json:"min,omitempty"`
	Max  *float64 `json:"max,omitempty"`
	Mean *float64 `json:"mean,omitempty"`
	P50  *float64 `json:"p50,omitempty"`
	P90  *float64 `json:"p90,omitempty"`
	P95  *float64 `json:"p95,omitempty"`
	P99  *float64 `json:"p99,omitempty"`
	// CI is the confidence interval of the mean for a Ratio, and of the median otherwise.
	CI *Interval `json:"ci,omitempty"`
}

// Interval is a confidence interval. Few samples support only a low Confidence.
type Interval struct {
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
	Confidence float64 `json:"confidence"`
}
