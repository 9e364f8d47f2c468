package clusters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// saveLogs writes the logs of the driver's pods, and the cluster's warnings, for a cluster that did not come up.
// It returns where they are, or "" if the API server never answered.
func (c *Cluster) saveLogs(ctx context.Context, driver Driver, dir string) (string, error) {
	if c.Client == nil || dir == "" {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.scaled(30*time.Second))
	defer cancel()
	var events corev1.EventList
	if err := c.Client.List(ctx, &events, client.MatchingFields{"type": corev1.EventTypeWarning}); err != nil {
		return "", err
	}
	var text strings.Builder
	text.WriteString("== Warning events\n")
	for _, e := range events.Items {
		fmt.Fprintf(&text, "%s %s/%s: %s: %s\n", e.InvolvedObject.Kind, e.InvolvedObject.Namespace, e.InvolvedObject.Name, e.Reason, e.Message)
	}
	selectors, err := PodsOf(ctx, c.Client, driver.Workloads())
	logs, failed := c.Client.Logs(ctx, time.Unix(1, 0), selectors...)
	for _, log := range logs {
		fmt.Fprintf(&text, "\n== %s in %s on %s\n%s", log.Container, log.Pod, log.Node, log.Text)
	}
	file := filepath.Join(dir, "driver.log")
	if err := os.WriteFile(file, []byte(c.Client.Redact(text.String())), 0o644); err != nil {
		return "", err
	}
	return file, errors.Join(err, failed)
}
