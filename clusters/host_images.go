package clusters

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/plimsoll/plimsoll/clusters/images"
)

func imageFinding(ctx context.Context, store *images.Store) Finding {
	switch {
	case store.Cached():
		return Finding{Topic: "images", Seen: fmt.Sprintf("cached (%s)", store.Source)}
	case store.Source == images.Pull:
		return Finding{Topic: "images", Seen: "will be pulled"}
	}
	var missing []string
	for _, tool := range []string{"go", "mmdebstrap", "gcc", "pkg-config"} {
		if _, err := exec.LookPath(tool); err != nil {
			missing = append(missing, tool)
		}
	}
	if exec.CommandContext(ctx, "pkg-config", "--exists", "libseccomp").Run() != nil {
		missing = append(missing, "libseccomp-dev")
	}
	if len(missing) == 0 {
		return Finding{Topic: "images", Seen: "will be built, in about 10 minutes on 2 cores"}
	}
	return Finding{"images", "must be built, but this host lacks " + strings.Join(missing, ", "),
		"on Debian or Ubuntu, install Go and `apt-get install mmdebstrap gcc libc6-dev pkg-config libseccomp-dev`; elsewhere, reach a registry or set images.mirror", true}
}
