package clusters

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/clusters/images"
)

// fakeEngine puts a shell script first on the path, under the engine's name.
func fakeEngine(t *testing.T, e engine.Engine, script string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, string(e)), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// wantRefusal fails unless err holds want, or both are empty.
func wantRefusal(t *testing.T, input any, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%+v gave %v, want %q", input, err, want)
	}
}

func TestCacheFinding(t *testing.T) {
	for dir, want := range map[string]string{"/a:b/cache": "has a colon", "/a,b/c d": ""} {
		wantRefusal(t, dir, cacheFinding(dir, nil).err(), want)
	}
	wantRefusal(t, "read-only", cacheFinding("/cache", syscall.EROFS).err(), "read-only file system\nRemedy: set PLIMSOLL_CACHE")
	full := fmt.Errorf("%w: %w", engine.ErrCannotWriteSettings, syscall.ENOSPC)
	wantRefusal(t, "full", detectFinding(full).err(), "no space left on device\nRemedy: set PLIMSOLL_CACHE")
}

func TestABadCacheIsNotBlamedOnTheEngine(t *testing.T) {
	for name, want := range map[string]string{"a:b": "has a colon", "read-only": "cannot write to"} {
		t.Run(name, func(t *testing.T) {
			cache := filepath.Join(t.TempDir(), name)
			if name == "read-only" && os.Geteuid() == 0 {
				t.Skip("root may write to any directory")
			}
			if err := os.MkdirAll(cache, 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.Mkdir(filepath.Join(cache, "images"), 0o555); err != nil {
				t.Fatal(err)
			}
			t.Setenv("PLIMSOLL_CACHE", cache)
			t.Setenv("PATH", t.TempDir())
			_, err := OpenHost(t.Context(), images.Options{}, nil)
			if wantRefusal(t, name, err, want); strings.Contains(fmt.Sprint(err), "engine works") {
				t.Errorf("the engine was blamed: %v", err)
			}
		})
	}
}

func TestSnapReadsOnlyTheVisibleHome(t *testing.T) {
	for cache, readable := range map[string]bool{
		"/users/me/plimsoll-cache": true, "/users/me/work/.cache": true, "/users/me/snap/docker/common/cache": true,
		"/users/me/snapshots": true, "/home/other/cache": true,
		"/users/me/.cache/plimsoll": false, "/home/other/.cache/plimsoll": false, "/users/me/snap/go/cache": false,
		"/users/me2/cache": false, "/tmp/cache": false,
	} {
		if f := snapFinding(cache, "/users/me"); f.Fatal == readable {
			t.Errorf("%s gave %+v", cache, f)
		}
	}
}

func TestSnapIsKnownByItsCommandOrItsStorage(t *testing.T) {
	fakeEngine(t, engine.Docker, "")
	h := &Host{Engine: engine.Docker, Cache: "/home/me/.cache/plimsoll", engineInfo: engine.Info{StorageDir: "/var/lib/docker", Local: true}}
	wantRefusal(t, "a package", h.engineFinding().err(), "")
	h.engineInfo.StorageDir = "/var/snap/docker/common/var-lib-docker"
	wantRefusal(t, "its storage", h.engineFinding().err(), "Docker is a snap")
	if !isSnap("/usr/bin/snap", engine.Info{StorageDir: "/moved"}) {
		t.Error("a snap with its storage moved was missed")
	}
}

func TestEngineStorage(t *testing.T) {
	wantRefusal(t, 5.9, spaceFinding(storageTopic, "/d", 5.9, "move it").err(), "5.9 GiB free in /d\nRemedy: free 6 GiB there, or move it")
	wantRefusal(t, 6, spaceFinding(storageTopic, "/d", 6, "move it").err(), "")

	// Podman creates the directory with its first volume.
	h := &Host{Engine: engine.Podman, engineInfo: engine.Info{StorageDir: filepath.Join(t.TempDir(), "not", "yet"), Local: true}}
	if f := h.storageFinding(); !strings.HasSuffix(f.Seen, "GiB free in "+h.engineInfo.StorageDir) {
		t.Errorf("got %+v", f)
	}

	h = &Host{Engine: engine.Docker, engineInfo: engine.Info{StorageDir: "/d"}}
	for answer, want := range map[string]string{"262144 4096": "1.0 GiB free in the engine's /d", "2621440 4096": "", "": "cannot read"} {
		fakeEngine(t, engine.Docker, "echo "+answer)
		wantRefusal(t, answer, h.checkRemoteStorage(t.Context(), "node"), want)
	}
}

func TestNetworkNeedsDNS(t *testing.T) {
	const with, without, absent = `echo '[{"dns_enabled": true}]'`, `echo '[{"dns_enabled": false}]'`, "exit 125"
	for _, tc := range []struct {
		engine                engine.Engine
		chosen, inspect, want string
	}{
		{engine.Docker, "", absent, ""},
		{engine.Docker, "private", absent, ""},
		{engine.Docker, "bridge", absent, "unset KIND_EXPERIMENTAL_DOCKER_NETWORK"},
		{engine.Docker, "host", absent, "host has no DNS"},
		{engine.Podman, "", absent, ""},
		{engine.Podman, "mine", with, ""},
		{engine.Podman, "", `echo '[{"cniVersion": "0.4.0"}]'`, ""},
		{engine.Podman, "podman", without, "unset KIND_EXPERIMENTAL_PODMAN_NETWORK"},
		{engine.Podman, "bridge:mtu=1400", absent, "has no DNS"},
		{engine.Podman, "", without, "podman network rm kind"},
	} {
		fakeEngine(t, tc.engine, tc.inspect)
		t.Setenv(nodeNetwork{engine: tc.engine}.variable(), tc.chosen)
		wantRefusal(t, tc, (&Host{Engine: tc.engine}).networkFinding(t.Context()).err(), tc.want)
	}
}

func TestPodmanNeedsItsDNSServer(t *testing.T) {
	for _, tc := range []struct {
		backend       engine.NetworkBackend
		helpers, want string
	}{
		{engine.Netavark, "netavark aardvark-dns", ""},
		{engine.Netavark, "netavark dnsname", "install aardvark-dns"},
		{engine.Netavark, "", ""},
		{engine.CNI, "bridge dnsname", ""},
		{engine.CNI, "bridge aardvark-dns", "install the dnsname"},
	} {
		missing := missingDNSPackage(tc.backend, func(name string) bool { return strings.Contains(tc.helpers, name) })
		wantRefusal(t, tc, nodeNetwork{engine: engine.Podman, missingPackage: missing}.finding().err(), tc.want)
	}
}

func TestThinNeedsItsTarget(t *testing.T) {
	type files = map[string]string
	const misc, dep, builtin = "proc/misc", "lib/modules/6.1/modules.dep", "lib/modules/6.1/modules.builtin"
	for _, tc := range []struct {
		files      files
		seen, want string
	}{
		{files{}, "absent", "needs device-mapper, and"},
		{files{misc: "236 device-mapper"}, "present, without the thin-pool target", "modprobe dm-thin-pool"},
		{files{dep: "md/dm-mod.ko.xz:"}, "present, without the thin-pool target", "thin-pool target"},
		{files{dep: "md/dm-thin-pool.ko.zst: md/dm-mod.ko.zst"}, "present", ""},
		{files{misc: "236 device-mapper", builtin: "md/dm-thin-pool.ko"}, "present", ""},
		{files{misc: "236 device-mapper", "sys/module/dm_thin_pool/uevent": ""}, "present", ""},
	} {
		root := fstest.MapFS{"proc/sys/kernel/osrelease": {Data: []byte("6.1\n")}}
		for path, text := range tc.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		k := kernel{root}
		wantRefusal(t, tc.files, k.checkThin(), tc.want)
		if f := k.deviceMapperFinding(); f.Seen != tc.seen || f.Fatal || (f.Remedy == "") != (tc.want == "") {
			t.Errorf("%v gave %+v", tc.files, f)
		}
	}
}
