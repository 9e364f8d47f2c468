//go:build linux && dm

package roottest

// Activation is the one under test.
const Activation = "device-mapper"
