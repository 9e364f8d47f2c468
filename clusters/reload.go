package clusters

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/kube"
)

// Reload brings a cluster's driver up to date: it loads the images that have changed, applies the manifests, and replaces the driver's pods.
func (c *Cluster) Reload(ctx context.Context, driver Driver) error {
	store, err := c.openStore(ctx)
	if err != nil {
		return err
	}
	return c.Install(ctx, store, driver)
}

// Install is Reload with the images of a given store. The driver may be a further one, if it needs no SpareDevice.
func (c *Cluster) Install(ctx context.Context, store *images.Store, driver Driver) error {
	_, install, err := c.installation(ctx, store, driver)
	if err != nil {
		return err
	}
	limit := c.scaled(5 * time.Minute)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the driver was not ready within %s", limit))
	defer cancel()
	return c.step("reload the driver", func() error {
		if err := c.loadChangedImages(ctx, install.manifests); err != nil {
			return err
		}
		if err := c.applyOrReplace(ctx, install.manifests.Objects); err != nil {
			return err
		}
		selectors, err := PodsOf(ctx, c.Client, driver.Wait)
		if err != nil {
			return err
		}
		outdated, err := c.registrationsOf(ctx, selectors)
		if err != nil {
			return err
		}
		if err := c.replacePods(ctx, selectors); err != nil {
			return err
		}
		return c.awaitDriver(ctx, driver, outdated)
	})
}

// loadedImages has, by name, the file that the nodes got each image from. A file is named for its content.
type loadedImages map[string]string

func (c *Cluster) loadedPath() string { return filepath.Join(c.dir, "images.json") }

func imagesIn(m Manifests) loadedImages {
	loaded := loadedImages{}
	for _, image := range slices.Concat(m.ControlPlaneImages, m.WorkerImages) {
		loaded[image.Name] = filepath.Base(image.File)
	}
	return loaded
}

func (c *Cluster) noteLoaded(loaded loadedImages) error {
	text, _ := json.Marshal(loaded) // Strings always encode.
	return renameio.WriteFile(c.loadedPath(), text, 0o600)
}

func (c *Cluster) loadChangedImages(ctx context.Context, m Manifests) error {
	loaded, wanted := loadedImages{}, imagesIn(m)
	if text, err := os.ReadFile(c.loadedPath()); err == nil {
		_ = json.Unmarshal(text, &loaded) // An image that it does not list is loaded again.
	}
	maps.DeleteFunc(loaded, func(name, file string) bool { return wanted[name] != file })
	changed := func(all []images.Image) []images.Image {
		return slices.DeleteFunc(slices.Clone(all), func(image images.Image) bool { return loaded[image.Name] != "" })
	}
	load, err := c.imageLoader(Manifests{ControlPlaneImages: changed(m.ControlPlaneImages), WorkerImages: changed(m.WorkerImages)})
	if err != nil {
		return err
	}
	// If the load is cut short, the nodes hold some of each version.
	if err := c.noteLoaded(loaded); err != nil {
		return err
	}
	if err := c.onEachNode(ctx, load); err != nil {
		return err
	}
	return c.noteLoaded(wanted)
}

// replacePods deletes the workloads' pods at once, where a rolling update would take one at a time and miss a tag that has moved.
func (c *Cluster) replacePods(ctx context.Context, selectors []kube.PodSelector) error {
	var served []kube.PodSelector
	for _, selector := range selectors {
		pods, err := c.Client.Pods(ctx, selector)
		if err != nil {
			return err
		}
		for _, pod := range pods {
			if err := c.Client.Delete(ctx, &pod, client.GracePeriodSeconds(1)); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
		if len(pods) > 0 {
			served = append(served, selector)
		}
	}
	for _, selector := range served {
		// A workload's status goes on counting a pod that is being deleted as ready.
		if err := c.Await(ctx, func() (string, error) {
			pods, err := c.Client.Pods(ctx, selector)
			if len(pods) == 0 || slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil }) {
				return "the driver's pods have not been replaced", err
			}
			return "", err
		}); err != nil {
			return err
		}
	}
	return nil
}
