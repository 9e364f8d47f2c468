package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/google/renameio/v2"
)

// NetworkBackend is what Podman sets up networks with.
type NetworkBackend string

// Podman's network backends.
const (
	Netavark NetworkBackend = "netavark"
	CNI      NetworkBackend = "cni"
)

// Info is what an engine says of itself.
type Info struct {
	// StorageDir holds the engine's volumes, and so each node's /var.
	StorageDir string
	// Local is false for an engine in a virtual machine or on another host, whose paths mean nothing here.
	Local bool
	// NetworkBackend is empty for Docker.
	NetworkBackend NetworkBackend
}

// Info asks the engine about itself. `podman info` takes up to a second, so a local
// Podman's answer is kept in dir until the host reboots or Podman's settings change.
func (e Engine) Info(ctx context.Context, dir string) (Info, error) {
	if !e.isLocalPodman() {
		return e.askInfo(ctx)
	}
	var kept struct {
		Settings string
		Info     Info
	}
	path, settings := filepath.Join(dir, "podman.info"), podmanSettingsHash()
	if text, err := os.ReadFile(path); err == nil && json.Unmarshal(text, &kept) == nil && kept.Settings == settings {
		return kept.Info, nil
	}
	info, err := e.askInfo(ctx)
	if err != nil {
		return info, err
	}
	kept.Settings, kept.Info = settings, info
	if text, err := json.Marshal(kept); err == nil {
		_ = renameio.WriteFile(path, text, 0o644) // Without it, the next run only asks again.
	}
	return info, nil
}

func (e Engine) isLocalPodman() bool {
	return e == Podman && runtime.GOOS == "linux" && os.Getenv("CONTAINER_HOST") == ""
}

func (e Engine) askInfo(ctx context.Context) (Info, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	text, err := e.Run(ctx, "info", "--format", "{{json .}}")
	if err != nil {
		return Info{}, err
	}
	hostname, _ := os.Hostname() // Without one, no daemon counts as local.
	return e.parseInfo(text, hostname)
}

func (e Engine) parseInfo(text, hostname string) (Info, error) {
	var answer struct {
		// These are Docker's.
		Name, DockerRootDir string
		// These are Podman's.
		Store struct{ VolumePath string }
		Host  struct {
			ServiceIsRemote bool
			NetworkBackend  NetworkBackend
		}
	}
	if err := json.Unmarshal([]byte(text), &answer); err != nil {
		return Info{}, fmt.Errorf("cannot read the output of `%s info`: %w", e, err)
	}
	if e == Docker {
		return Info{StorageDir: answer.DockerRootDir, Local: answer.Name == hostname}, nil
	}
	return Info{StorageDir: answer.Store.VolumePath, Local: !answer.Host.ServiceIsRemote, NetworkBackend: answer.Host.NetworkBackend}, nil
}

// podmanSettingsHash changes with each boot, and with any file that can move Podman's storage or change its network backend.
func podmanSettingsHash() string {
	paths := []string{"/proc/sys/kernel/random/boot_id", os.Getenv("CONTAINERS_CONF"), os.Getenv("CONTAINERS_CONF_OVERRIDE"), os.Getenv("CONTAINERS_STORAGE_CONF")}
	for _, pattern := range []string{"/usr/share/containers/*.conf", "/etc/containers/*.conf", "/etc/containers/*.conf.d/*.conf"} {
		matches, _ := filepath.Glob(pattern) // The pattern is valid.
		paths = append(paths, matches...)
	}
	hash := sha256.New()
	for _, path := range paths {
		text, _ := os.ReadFile(path) // Podman needs none of them.
		fmt.Fprintf(hash, "%q\n", text)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
