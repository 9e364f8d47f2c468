package clusters

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/internal/command"
)

func TestOnlyRootsInotifyInstancesAreCounted(t *testing.T) {
	for range 3 {
		fd, err := unix.InotifyInit1(unix.IN_CLOEXEC)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = unix.Close(fd) })
	}
	want := "0\n"
	if os.Geteuid() == 0 {
		want = "3\n"
	}
	// Other processes open and close instances all the time.
	script := strings.Replace(countInotifyScript, "[0-9]*", fmt.Sprint(os.Getpid()), 1)
	if got, err := command.Run(t.Context(), "sh", "-c", script); err != nil || got != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestOnlyALocalEngineIsBoundByThisKernel(t *testing.T) {
	nodes := localInotify().limit + 1
	if nodes == 1 {
		t.Skip("this kernel does not give its limit")
	}
	for local, want := range map[bool]string{true: "too few inotify instances", false: ""} {
		h := &Host{engineInfo: engine.Info{Local: local}}
		wantRefusal(t, local, h.checkInotify(t.Context(), nodes), want)
	}
}
