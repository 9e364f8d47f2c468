// Package plugin is a CSI driver whose volumes are sparse files in a directory that every node sees.
//
// It behaves as a network block store does: a volume is attached, staged and published, and can move between nodes.
// That works because the nodes share one kernel, and so one loop device and one superblock for each volume.
// A volume may be given faults, which break that volume alone.
package plugin
