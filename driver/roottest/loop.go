//go:build linux && !dm

package roottest

// Activation is the one under test. The build tag dm changes it.
const Activation = "loop"
