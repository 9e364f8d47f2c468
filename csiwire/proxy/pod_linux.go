package proxy

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// process is a directory in /proc. One that has ended reads as empty.
type process string

func (p process) read(file string) string {
	text, _ := os.ReadFile(filepath.Join(string(p), file))
	return string(text)
}

func (p process) id() int {
	id, _ := strconv.Atoi(filepath.Base(string(p))) // The glob matched digits.
	return id
}

// processesOf finds a pod's processes by their cgroup, in whose name systemd has underscores.
func processesOf(uid string) (all []process) {
	directories, _ := filepath.Glob("/proc/[0-9]*") // The pattern is sound.
	for _, directory := range directories {
		if p := process(directory); strings.Contains(strings.ReplaceAll(p.read("cgroup"), "_", "-"), "pod"+uid) {
			all = append(all, p)
		}
	}
	return all
}

// listeners returns the Unix sockets on which the process listens, by paths that the node can use.
func (p process) listeners() (paths []string) {
	const flags, inode, name, listening = 3, 6, 7, "00010000"
	descriptors, _ := filepath.Glob(filepath.Join(string(p), "fd", "*"))
	for i, descriptor := range descriptors {
		descriptors[i], _ = os.Readlink(descriptor)
	}
	for line := range strings.Lines(p.read("net/unix")) {
		f := strings.Fields(line)
		if len(f) <= name || f[flags] != listening || f[name][0] == '@' || !slices.Contains(descriptors, "socket:["+f[inode]+"]") {
			continue
		}
		from := "cwd"
		if filepath.IsAbs(f[name]) {
			from = "root"
		}
		paths = append(paths, filepath.Join(string(p), from, f[name]))
	}
	return paths
}

// sidecars groups by container the processes that keep a connection to the driver. The registrar has no more use for its own.
// A container that listens on a Unix socket is the driver's, whatever its flags.
func sidecars(processes []process) (found [][]process) {
	containers := map[string][]process{}
	for _, p := range processes {
		containers[p.read("cgroup")] = append(containers[p.read("cgroup")], p)
	}
	for _, members := range containers {
		has := func(flag string) bool {
			return slices.ContainsFunc(members, func(p process) bool { return strings.Contains(p.read("cmdline"), flag) })
		}
		if has("csi-address") && !has("kubelet-registration-path") && !slices.ContainsFunc(members, func(p process) bool { return len(p.listeners()) > 0 }) {
			found = append(found, members)
		}
	}
	return found
}
