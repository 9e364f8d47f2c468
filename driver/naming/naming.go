// Package naming makes the host-wide names by which a cluster's kernel devices are told from everyone else's.
package naming

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// Prefix starts the tag of each of owner's loop devices, and the name of each of its device-mapper devices.
func Prefix(owner string) string { return "plimsoll_" + Hash(12, owner) + "_" }

// Tag names one of owner's loop devices by its purpose.
func Tag(owner string, purpose ...string) string { return Prefix(owner) + Hash(32, purpose...) }

var unsafe = regexp.MustCompile(`[^a-zA-Z0-9_.]`)

// VolumeGroup is the real name of the group that a user called name.
func VolumeGroup(owner, node, name string) string {
	readable := unsafe.ReplaceAllString(name, "_")
	return Prefix(owner) + Hash(10, node, name) + "_" + readable[:min(len(readable), 20)]
}

// Hash is a digest of the parts, in so many hexadecimal digits.
func Hash(digits int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])[:digits]
}
