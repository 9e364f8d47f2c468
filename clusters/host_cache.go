package clusters

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/clusters/engine"
)

const writableCacheRemedy = "set PLIMSOLL_CACHE to a directory that you can write to; if this one holds exported images, copy them there"

// cacheFinding judges the cache, given what checkWritable said of it.
func cacheFinding(dir string, unwritable error) Finding {
	switch {
	// kind mounts with --volume, which has no way to escape a colon. A comma is special only after the second one.
	case strings.Contains(dir, ":"):
		return Finding{"cache", dir + " has a colon in its path, and so cannot be mounted in a node", "set PLIMSOLL_CACHE to a path without one", true}
	case unwritable != nil:
		return Finding{"cache", unwritable.Error(), writableCacheRemedy, true}
	}
	return Finding{Topic: "cache", Seen: dir}
}

// checkWritable also tries the cache's subdirectories, which a run under sudo may have left to root.
func checkWritable(cache string) error {
	for _, dir := range []string{cache, filepath.Join(cache, "images"), stateDir(cache, "")} {
		if err := unix.Access(dir, unix.W_OK|unix.X_OK); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot write to %s: %w", dir, err)
		}
	}
	return nil
}

// engineFinding refuses an engine that cannot read the cache.
func (h *Host) engineFinding() Finding {
	program, _ := exec.LookPath(string(h.Engine)) // Detect has found it.
	if h.Engine != engine.Docker || !isSnap(resolved(program), h.engineInfo) {
		return Finding{Topic: "engine", Seen: string(h.Engine)}
	}
	home, _ := os.UserHomeDir() // The usual homes count without it.
	return snapFinding(resolved(h.Cache), resolved(home))
}

// isSnap reports whether Docker's client or its daemon is confined. A snap's command is a link to snap itself.
func isSnap(program string, info engine.Info) bool {
	return filepath.Base(program) == "snap" || info.Local && strings.HasPrefix(info.StorageDir, "/var/snap/")
}

// snapFinding follows the rules of snapd's home interface. The rest of the host is hidden from a snap, /tmp included.
func snapFinding(cache, home string) Finding {
	inHome, ok := strings.CutPrefix(cache, home+"/")
	if !ok || home == "" {
		// Under sudo, the cache may be in another user's home.
		userDir, underHomes := strings.CutPrefix(cache, "/home/")
		_, inHome, ok = strings.Cut(userDir, "/")
		ok = ok && underHomes
	}
	inHome += "/"
	ofAnotherSnap := strings.HasPrefix(inHome, "snap/") && !strings.HasPrefix(inHome, "snap/docker/")
	if ok && !strings.HasPrefix(inHome, ".") && !ofAnotherSnap {
		return Finding{Topic: "engine", Seen: "docker, from a snap"}
	}
	return Finding{"engine", "Docker is a snap, which cannot read " + cache + ": it reads only the home's directories that are not hidden",
		"run `export PLIMSOLL_CACHE=$HOME/plimsoll-cache`, or install Docker from a package that is not a snap", true}
}

// resolved follows symbolic links, as confinement goes by the real path.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
