package params

import (
	"fmt"
	"slices"
)

// Cleanup is how a volume's bytes are destroyed when it is deleted.
type Cleanup string

// The cleanup methods, weakest first.
const (
	None                 Cleanup = ""
	Discard              Cleanup = "Discard"
	RandomFillSinglePass Cleanup = "RandomFillSinglePass"
	RandomFillThreePass  Cleanup = "RandomFillThreePass"
)

var byStrength = []Cleanup{None, Discard, RandomFillSinglePass, RandomFillThreePass}

// ParseCleanup refuses what is not a cleanup method.
func ParseCleanup(s string) (Cleanup, error) {
	if !slices.Contains(byStrength, Cleanup(s)) {
		return None, fmt.Errorf("%q is not one of %q", s, byStrength[1:])
	}
	return Cleanup(s), nil
}

// Stronger returns whichever method is the more thorough.
func Stronger(a, b Cleanup) Cleanup {
	if slices.Index(byStrength, b) > slices.Index(byStrength, a) {
		return b
	}
	return a
}
