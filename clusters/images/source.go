package images

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
)

// chooseSource sets the source and the node's recipe, and refuses at once a build that cannot work.
func (s *Store) chooseSource(ctx context.Context, probeRegistry func(context.Context) error) error {
	s.node = nodeRecipe(strings.ToLower(cmp.Or(os.Getenv("PLIMSOLL_NODE"), string(slimNode))))
	if s.node != slimNode && s.node != kindNode {
		return fmt.Errorf("PLIMSOLL_NODE is %q: set it to slim or kind", s.node)
	}
	switch s.Source = Source(strings.ToLower(cmp.Or(os.Getenv("PLIMSOLL_IMAGES"), string(Auto)))); s.Source {
	case Pull:
		return nil
	case Build:
		return s.checkBuild(ctx)
	case Auto:
		return s.pullOrBuild(ctx, probeRegistry)
	}
	return fmt.Errorf("PLIMSOLL_IMAGES is %q: set it to auto, pull or build", s.Source)
}

func (s *Store) pullOrBuild(ctx context.Context, probeRegistry func(context.Context) error) error {
	// A mirror that does not answer is an error to report, not a reason to compile for a quarter of an hour.
	if s.Source = Pull; s.Mirror != "" || s.Cached() {
		return nil
	}
	cause := probeRegistry(ctx)
	if cause == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	s.Source = Build
	if err := s.checkBuild(ctx); err != nil {
		return fmt.Errorf("%w\nThe images cannot be pulled either: %w", err, cause)
	}
	if !s.Cached() {
		s.display.Printf("the images cannot be pulled: %v", cause)
		s.display.Printf("they will be built instead, once, in about %d minutes on 2 cores; to pull them, reach that registry or set images.mirror", s.buildMinutes())
	}
	return nil
}

func (s *Store) checkBuild(ctx context.Context) error {
	if versions := buildableVersions(); s.NodeImage == "" && s.Kubernetes != "" && !slices.Contains(versions, s.Kubernetes) {
		return fmt.Errorf("only Kubernetes %s can be built; %s needs a registry, images.mirror or cluster.nodeImage", strings.Join(versions, ", "), s.Kubernetes)
	}
	switch {
	case s.holds(s.node.tools()):
		return nil
	case s.node == kindNode:
		return checkDebianKeyring()
	}
	return checkHostLVM(ctx)
}

// buildMinutes is roughly how long two cores take to build what the cache lacks.
func (s *Store) buildMinutes() int {
	minutes := 2
	if !s.holds(programs()) {
		minutes += 8
	}
	if r := s.release(); s.NodeImage == "" && r.programs.key != programs().key && !s.holds(r.programs) {
		minutes += 5
	}
	return minutes
}
