package probe

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/reports"
)

// DriverFile is the findings as a driver file, with the reason beside each capability that was not found.
// With a base, it takes the classes and all else from that file.
func (f Findings) DriverFile(base string) []byte {
	var text bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	line("# Written by `plimsoll probe`. A capability that should work and is false here is a fault: set it to true to see the evidence.")
	if base != "" {
		line("Base: %q", base)
	}
	// A class from a file has no UID, and comes from the base.
	if class := f.driver.Class; class.UID != "" {
		line("StorageClass: {FromExistingClassName: %q}", class.Name)
	}
	switch class := f.driver.SnapshotClass; {
	case !f.found(feature.Snapshots):
	case class.UID != "":
		line("SnapshotClass: {FromExistingClassName: %q}", class.Name)
	case len(class.Parameters) == 0:
		line("SnapshotClass: {FromName: true}")
	}
	if f.found(feature.MountOptions) {
		line("MountOption: %q", f.driver.MountOption)
	}
	line("DriverInfo:\n  Name: %q\n  SupportedSizeRange: {Min: %s}", f.driver.Name, &f.minSize)
	var fsTypes []string
	for _, fsType := range driverfile.FsTypes() {
		if f.found(fsType) {
			fsTypes = append(fsTypes, string(fsType)+": {}")
		}
	}
	if len(fsTypes) > 0 {
		line("  SupportedFsType: {%s}", strings.Join(fsTypes, ", "))
	}
	line("  Capabilities:")
	expands := f.found(feature.OnlineExpansion) || f.found(feature.OfflineExpansion)
	for _, capability := range feature.Capabilities() {
		switch outcome, tried := f.outcomes[capability]; {
		case capability == feature.Expansion:
			line("    %s: %t", driverfile.UpstreamName(capability), expands)
		case !tried:
		case capability == feature.ResizeFromSource:
			// It follows from snapshots and clones, so only a failure speaks against it. A pass overrides the base.
			if outcome.Status == reports.Failed {
				line("    # %s\n    %s: true", comment(answer(outcome)), driverfile.NoResizeFromSource)
			} else if f.found(capability) && base != "" {
				line("    %s: false", driverfile.NoResizeFromSource)
			}
		case f.found(capability) && slices.Contains(driverfile.FsTypes(), capability):
		case f.found(capability):
			line("    %s: %t", driverfile.UpstreamName(capability), capability != feature.NodeExpansion || expands)
		default:
			line("    # %s\n    %s: false", comment(answer(outcome)), driverfile.UpstreamName(capability))
		}
	}
	return text.Bytes()
}

func (f Findings) found(capability feature.Feature) bool {
	return f.outcomes[capability].Status == reports.Passed
}

// comment keeps a cluster's text on one line of a comment.
func comment(text string) string {
	const most = 400
	runes := []rune(strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool { return !unicode.IsGraphic(r) || r == ' ' || r == unicode.ReplacementChar }), " "))
	if len(runes) > most {
		// The cause comes last.
		return string(runes[:most/4]) + " ... " + string(runes[len(runes)-3*most/4:])
	}
	return string(runes)
}
