package clusters

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/clusters/engine"
)

// nodeNetwork is the engine's network that kind puts the nodes on. They find the control plane by name, so it needs DNS.
type nodeNetwork struct {
	engine engine.Engine
	// chosen is the name that the user set in place of kind's own.
	chosen string
	// dnsDisabled is known only of a Podman network that exists.
	dnsDisabled bool
	// missingPackage is what Podman needs to serve DNS on any network.
	missingPackage string
}

func (n nodeNetwork) variable() string {
	return "KIND_EXPERIMENTAL_" + strings.ToUpper(string(n.engine)) + "_NETWORK"
}

func (n nodeNetwork) name() string { return cmp.Or(n.chosen, "kind") }

// isBuiltIn reports whether --network takes the name for the default bridge or for a mode, none of which has DNS.
func (n nodeNetwork) isBuiltIn() bool {
	mode, _, _ := strings.Cut(n.chosen, ":")
	modes := []string{"bridge", "default", "host", "none", "container"}
	if n.engine == engine.Podman {
		modes = append(modes, "private", "ns", "slirp4netns", "pasta")
	}
	return slices.Contains(modes, mode)
}

func (n nodeNetwork) finding() Finding {
	noDNS := n.name() + " has no DNS, so the workers could not find the control plane"
	switch {
	case n.missingPackage != "":
		return Finding{"network", noDNS, "install " + n.missingPackage, true}
	case n.isBuiltIn(), n.dnsDisabled && n.chosen != "":
		return Finding{"network", noDNS, fmt.Sprintf("unset %s, or set it to a network from `%s network create`", n.variable(), n.engine), true}
	case n.dnsDisabled:
		return Finding{"network", noDNS, "run `podman network rm kind`, and kind will create it again with DNS", true}
	}
	return Finding{Topic: "network", Seen: n.name()}
}

func (h *Host) networkFinding(ctx context.Context) Finding {
	n := nodeNetwork{engine: h.Engine}
	n.chosen = os.Getenv(n.variable())
	// Every network that a user creates in Docker has DNS.
	if h.Engine == engine.Podman {
		// This fails for a network that is not there yet, which kind then creates.
		if text, err := h.Engine.Run(ctx, "network", "inspect", "--", n.name()); err == nil {
			n.dnsDisabled = isDNSDisabled(text)
		}
		if h.engineInfo.Local {
			n.missingPackage = missingDNSPackage(h.engineInfo.NetworkBackend, hasPodmanHelper)
		}
	}
	return n.finding()
}

// isDNSDisabled reads the output of `podman network inspect`, which has no such field before Podman 4.
func isDNSDisabled(text string) bool {
	var networks []struct {
		DNS *bool `json:"dns_enabled"`
	}
	return json.Unmarshal([]byte(text), &networks) == nil && len(networks) == 1 && networks[0].DNS != nil && !*networks[0].DNS
}

// missingDNSPackage names the package of a backend's DNS server, which distributions only recommend.
// If the backend's own program is not found either, the helpers are somewhere unusual and nothing is known.
func missingDNSPackage(backend engine.NetworkBackend, hasHelper func(name string) bool) string {
	switch {
	case backend == engine.Netavark && hasHelper("netavark") && !hasHelper("aardvark-dns"):
		return "aardvark-dns"
	case backend == engine.CNI && hasHelper("bridge") && !hasHelper("dnsname"):
		return "the dnsname CNI plugin (golang-github-containernetworking-plugin-dnsname or podman-plugins)"
	}
	return ""
}

// hasPodmanHelper looks where Podman does by default.
func hasPodmanHelper(name string) bool {
	dirs := []string{"/opt/cni/bin"}
	for _, prefix := range []string{"/usr/local/libexec", "/usr/local/lib", "/usr/libexec", "/usr/lib"} {
		dirs = append(dirs, prefix+"/podman", prefix+"/cni")
	}
	if dir := os.Getenv("CONTAINERS_HELPER_BINARY_DIR"); dir != "" {
		dirs = append(dirs, dir)
	}
	return slices.ContainsFunc(dirs, func(dir string) bool { return exists(filepath.Join(dir, name)) })
}
