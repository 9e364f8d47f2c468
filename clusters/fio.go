package clusters

import (
	"context"
	"errors"
	"fmt"

	"github.com/plimsoll/plimsoll/clusters/images"
)

// ErrNoFio is for a host that cannot make the image, as in an air gap.
var ErrNoFio = errors.New("this host cannot make an image with fio, so name one as images.fio in the configuration")

// LoadFio puts an image with fio on a worker, and returns its name. With no ref it is Plimsoll's own, which is made at its first use.
func (c *Cluster) LoadFio(ctx context.Context, node, ref string) (string, error) {
	store, err := c.openStore(ctx)
	if err != nil {
		return "", err
	}
	found := make([]images.Image, 1)
	if ref != "" {
		found, err = store.Named(ctx, ref)
	} else {
		if found[0], err = store.Fio(ctx); err != nil {
			return "", fmt.Errorf("%w: %w", ErrNoFio, err)
		}
		ref = found[0].Name
	}
	if err != nil || len(found) == 0 { // The node pulls one that is named by digest.
		return ref, err
	}
	load, err := c.imageLoader(Manifests{WorkerImages: found})
	if err != nil {
		return "", err
	}
	return ref, load(ctx, node)
}
