// Package version says which Plimsoll this is.
package version

import "runtime/debug"

// Release is set when a release archive is linked.
var Release string

// String is the release, or else the module version that Go recorded.
func String() string {
	if Release != "" {
		return Release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
