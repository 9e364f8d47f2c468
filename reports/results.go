// Package reports holds the results file and its renderings. It knows nothing
// of Kubernetes.
package reports

import "time"

// FormatVersion is the results format that this release writes.
const FormatVersion = 1

// Results is one run: the content of results.json.
type Results struct {
	FormatVersion int       `json:"formatVersion"`
	Started       time.Time `json:"started,omitzero"`
	Seconds       float64   `json:"seconds,omitempty"`
	// Command repeats the run's target (driver, cluster, configuration) as shell
	// words, so that adding --focus runs one check again.
	Command []string `json:"command,omitempty"`
	// Full is false for the default run, which takes few samples.
	Full bool `json:"full"`
	// Error is why the run could not start, finish or clean up.
	Error       string      `json:"error,omitempty"`
	Environment Environment `json:"environment"`
	// Notes say what the run left out or did not try, beyond any one check.
	Notes []string `json:"notes,omitempty"`
	// Capabilities sets what the driver declares beside what the checks saw.
	Capabilities []Capability `json:"capabilities,omitempty"`
	// Verdicts is worked out from Checks whenever the results are saved.
	Verdicts Verdicts `json:"verdicts,omitzero"`
	// Checks has one entry for each check and each benchmark, run or not.
	Checks     []Check  `json:"checks"`
	Benchmarks []Series `json:"benchmarks"`
	// Thresholds are those of the configuration. One that is not met has failed its benchmark's entry in Checks.
	Thresholds []ThresholdResult `json:"thresholds,omitempty"`

	// Source is the file that Load read.
	Source string `json:"-"`
}

// Environment is what the verdicts and figures depend on.
type Environment struct {
	Plimsoll     string `json:"plimsoll,omitempty"`
	Kubernetes   string `json:"kubernetes"`
	Driver       string `json:"driver"`
	Provisioner  string `json:"provisioner,omitempty"`
	StorageClass string `json:"storageClass,omitempty"`
	Cgroup       string `json:"cgroup"`
	Activation   string `json:"activation"`
	VolumeType   string `json:"volumeType,omitempty"`
	Engine       string `json:"engine,omitempty"`
	Images       string `json:"images,omitempty"`
	Kernel       string `json:"kernel,omitempty"`
	Runtime      string `json:"runtime,omitempty"`
	CPUModel     string `json:"cpuModel,omitempty"`
	CPUs         int    `json:"cpus,omitempty"`
	Nodes        int    `json:"nodes,omitempty"`
	Zones        int    `json:"zones,omitempty"`
	BackingStore string `json:"backingStore,omitempty"`
	ClaimSize    string `json:"claimSize,omitempty"`
	// RateLimits describes the API clients' limits, such as "plimsoll none, controller-manager 2000/4000".
	RateLimits           string `json:"rateLimits,omitempty"`
	VolumeStatsAggPeriod string `json:"volumeStatsAggPeriod,omitempty"`
}

// Capability is one ability of a driver, such as "snapshots".
type Capability struct {
	Name     string      `json:"name"`
	Declared bool        `json:"declared"`
	Observed Observation `json:"observed"`
}

// Observation is what the checks that need a capability showed.
type Observation string

// The observations.
const (
	Works    Observation = "works"
	Broken   Observation = "broken"
	Untested Observation = "untested"
)

// Status is how a check ended.
type Status string

// The statuses.
const (
	Passed      Status = "passed"
	Failed      Status = "failed"
	Unsupported Status = "unsupported"
	Skipped     Status = "skipped"
	Interrupted Status = "interrupted"
)

// Subject is whose behaviour a check tests.
type Subject string

// The subjects, each of which gets a verdict.
const (
	Kubernetes Subject = "kubernetes"
	Driver     Subject = "driver"
)

// Profile is a group of checks with one verdict.
type Profile string

// The profiles. Benchmarks belong to none.
const (
	Core       Profile = "core"
	Expansion  Profile = "expansion"
	Snapshot   Profile = "snapshot"
	Topology   Profile = "topology"
	Ephemeral  Profile = "ephemeral"
	CSI        Profile = "csi"
	Resilience Profile = "resilience"
	LVM        Profile = "lvm"
)

// Profiles lists the profiles in the order that reports show them.
func Profiles() []Profile {
	return []Profile{Core, Expansion, Snapshot, Topology, Ephemeral, CSI, Resilience, LVM}
}

// Check is the outcome of one check, or of one benchmark: an invalid benchmark is a failed one.
type Check struct {
	ID      string  `json:"id"`
	Status  Status  `json:"status"`
	Reason  string  `json:"reason"`
	Seconds float64 `json:"seconds"`

	Description string  `json:"proves,omitempty"`
	Subject     Subject `json:"subject,omitempty"`
	Profile     Profile `json:"profile,omitempty"`
	Expected    string  `json:"expected,omitempty"`
	Seen        string  `json:"seen,omitempty"`
	// KnownFailure is the driver file's reason for expecting this check to fail.
	// A failed check that has one does not fail the run, though its profile is still failed.
	KnownFailure string `json:"knownFailure,omitempty"`
	// BlockedBy is set for a skipped check that met a fault which another check reports. It is that check's id.
	BlockedBy string `json:"blockedBy,omitempty"`
	// Notes are what the check recorded without asserting it.
	Notes    []string   `json:"notes,omitempty"`
	Evidence []Evidence `json:"evidence,omitempty"`
}

// Evidence is text kept from a failure: an object, its events or a log.
type Evidence struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}
