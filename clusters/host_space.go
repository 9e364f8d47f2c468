package clusters

import (
	"context"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/clusters/engine"
)

// gibibytes is an amount of disk space.
type gibibytes float64

// neededSpace is asked of the cache, for the images, and of the engine's storage, for the nodes and their volumes.
const neededSpace gibibytes = 6

// freeSpace measures the nearest parent of a directory that is not there yet, or that only root may reach.
func freeSpace(dir string) (gibibytes, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	if parent := filepath.Dir(dir); parent != dir && (err == unix.ENOENT || err == unix.EACCES) {
		return freeSpace(parent)
	}
	return gibibytes(stat.Bavail) * gibibytes(stat.Bsize) / (1 << 30), err
}

func spaceFinding(topic, dir string, free gibibytes, otherRemedy string) Finding {
	return lacking(free < neededSpace, Finding{topic, fmt.Sprintf("%.1f GiB free in %s", free, dir),
		fmt.Sprintf("free %g GiB there, or %s", neededSpace, otherRemedy), true})
}

func cacheSpaceFinding(dir string) Finding {
	const remedy = "set PLIMSOLL_CACHE to another directory"
	free, err := freeSpace(dir)
	if err != nil {
		return Finding{"disk", fmt.Sprintf("%s: %v", dir, err), remedy, true}
	}
	return spaceFinding("disk", dir, free, remedy)
}

const storageTopic = "engine storage"

func (h *Host) storageFinding() Finding {
	dir := h.engineInfo.StorageDir
	if !h.engineInfo.Local {
		return Finding{Topic: storageTopic, Seen: "not on this host; measured once the node image is loaded"}
	}
	free, err := freeSpace(dir)
	if err != nil {
		return Finding{Topic: storageTopic, Seen: fmt.Sprintf("not measured: %s: %v", dir, err)}
	}
	remedy := "move Docker's data-root, in daemon.json"
	if h.Engine == engine.Podman {
		remedy = "move Podman's graphroot, in storage.conf"
	}
	return spaceFinding(storageTopic, dir, free, remedy)
}

// checkRemoteStorage refuses an engine in a virtual machine that is short of space. Only
// a container can measure that, so it takes an image that the engine holds.
func (h *Host) checkRemoteStorage(ctx context.Context, image string) error {
	if h.engineInfo.Local {
		return nil
	}
	text, err := h.Engine.Run(ctx, "run", "--rm", "--network", "none", "--volume", "/probe", "--entrypoint", "stat", image, "-f", "-c", "%a %S", "/probe")
	if err != nil {
		return err
	}
	var blocks, blockSize gibibytes
	if _, err := fmt.Sscan(text, &blocks, &blockSize); err != nil {
		return fmt.Errorf("cannot read the engine's free space from %q: %w", text, err)
	}
	return spaceFinding(storageTopic, "the engine's "+h.engineInfo.StorageDir, blocks*blockSize/(1<<30), "give the engine's machine a larger disk").err()
}
