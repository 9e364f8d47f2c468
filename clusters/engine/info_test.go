package engine

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestParseInfo(t *testing.T) {
	for _, tc := range []struct {
		engine Engine
		text   string
		want   Info
	}{
		{Docker, `{"Name": "here", "DockerRootDir": "/d"}`, Info{"/d", true, ""}},
		{Docker, `{"Name": "docker-desktop", "DockerRootDir": "/d"}`, Info{"/d", false, ""}},
		{Podman, `{"host": {"networkBackend": "cni"}, "store": {"volumePath": "/p"}}`, Info{"/p", true, CNI}},
		{Podman, `{"host": {"networkBackend": "netavark", "serviceIsRemote": true}, "store": {"volumePath": "/p"}}`, Info{"/p", false, Netavark}},
	} {
		if got, err := tc.engine.parseInfo(tc.text, "here"); err != nil || got != tc.want {
			t.Errorf("%s gave %+v, %v", tc.text, got, err)
		}
	}
}

func TestPodmanIsAskedAgainOnlyWhenItsSettingsChange(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("Podman is local only on Linux")
	}
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	write("podman", "#!/bin/sh\n"+`printf '{"store": {"volumePath": "%s"}}' "$ANSWER"`)
	t.Setenv("PATH", dir)
	t.Setenv("CONTAINER_HOST", "")
	t.Setenv("CONTAINERS_STORAGE_CONF", filepath.Join(dir, "storage.conf"))
	for _, step := range []struct{ settings, answer, want string }{{"a", "/1", "/1"}, {"a", "/2", "/1"}, {"b", "/3", "/3"}} {
		write("storage.conf", step.settings)
		t.Setenv("ANSWER", step.answer)
		if info, err := Podman.Info(t.Context(), dir); err != nil || info.StorageDir != step.want {
			t.Errorf("%+v gave %+v, %v", step, info, err)
		}
	}
}
